#pragma once

#include "platform/virgl/blitter.h"
#include "platform/virgl/options.h"

namespace dtexl::virgl {

/// What all of a program's connections share: one GPU.
struct Screen {
  explicit Screen(Backend& backend, FrameEnd end = FrameEnd::swap, OpenGl offered = OpenGl::v3_3)
      : store(backend), frame_end(end), opengl(offered) {}

  Store store;
  Batcher batcher{store};
  Blitter blitter{store, batcher};
  FrameEnd frame_end;
  OpenGl opengl;
};

}  // namespace dtexl::virgl
