#pragma once

namespace dtexl::virgl {

/// What ends a frame. A program that has no window sends nothing when it swaps.
enum class FrameEnd {
  swap,
  finish,  ///< glFinish, or a wait for a fence, after drawing
  read     ///< glReadPixels of the colour target, after drawing
};

/// The latest OpenGL that a program is offered. It comes with OpenGL ES 2.0 or 3.0.
enum class OpenGl { v2_1, v3_3 };

}  // namespace dtexl::virgl
