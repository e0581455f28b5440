#pragma once

#include "platform/virgl/blitter.h"
#include "platform/virgl/frame_end.h"

namespace dtexl::virgl {

/// What all of a program's connections share: one GPU.
struct Screen {
  explicit Screen(Backend& backend, FrameEnd end = FrameEnd::swap) : store(backend), frame_end(end) {}

  Store store;
  Batcher batcher{store};
  Blitter blitter{store, batcher};
  FrameEnd frame_end;
};

}  // namespace dtexl::virgl
