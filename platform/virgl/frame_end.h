#pragma once

namespace dtexl::virgl {

/// What ends a frame. A program that has no window sends nothing when it swaps.
enum class FrameEnd {
  swap,
  finish,  ///< glFinish, or a wait for a fence, after drawing
  read     ///< glReadPixels of the colour target, after drawing
};

}  // namespace dtexl::virgl
