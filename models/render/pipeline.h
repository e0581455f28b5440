#pragma once

#include <array>
#include <optional>
#include <vector>

#include "models/render/linkage.h"
#include "models/render/record.h"
#include "models/render/surface.h"

namespace dtexl::render {

/// The attachments of a pass.
struct Framebuffer {
  Rect area;
  std::array<std::optional<Surface>, DTEXL_MAX_COLOR_TARGETS> color;
  std::optional<Surface> depth;
};

/// The depth and stencil tests, on the words of a DepthBuffer.
struct DepthStencil {
  bool depth_test = false, depth_write = false, stencil_test = false;
  std::uint8_t compare = DTEXL_COMPARE_ALWAYS;
  std::array<dtexl_stencil_state, 2> stencil{};  ///< For front faces, then back faces.
  int depth_shift = 0, stencil_shift = 0;
  unsigned stencil_word = 0;     ///< How far a pixel's stencil lies past its depth.
  std::uint32_t depth_mask = 0;  ///< Before the shift.
  float scale = 0;               ///< As depth_scale gives it.
  float min = 0, max = 1;        ///< What a fragment's depth is clamped to.

  bool active() const { return depth_test || stencil_test; }
};

/// How one output of the fragment program reaches one colour target.
struct ColorWrite {
  unsigned target = 0, port = 0;
  std::optional<unsigned> second_port;  ///< Of dual-source blending.
  const Format* format = nullptr;
  dtexl_target_blend blend{};
  std::array<float, 4> constant{};
  std::optional<std::uint8_t> logic_op;
  std::optional<float> low;  ///< If set, the sources are clamped to between this and 1.
  bool bytes = false;        ///< The format is four bytes of linear channels, and there is one source.
  TexelBits masked{};        ///< The bits that stay as they are.

  bool reads_target() const { return blend.enable || logic_op; }
};

/// All that follows from a state, the programs and the attachments. Draws share one.
struct Pipeline {
  Pipeline(const dtexl_state& checked_state, const Program& vertex_program, const Program* geometry_program,
           const Program& fragment_program, const Framebuffer& framebuffer);

  bool has(dtexl_raster_flag flag) const { return (state.raster.flags & flag) != 0; }

  const dtexl_state& state;
  const Program& vertex;
  const Program* geometry;  ///< May be null.
  const Program& producer;  ///< Whichever of those two makes the vertices that are drawn.
  const Program& fragment;
  Linkage linkage;

  Rect area;      ///< The whole pass.
  Rect scissor;   ///< Within the pass.
  Rect viewport;  ///< The pixels whose centres it holds.

  std::optional<unsigned> color_port, depth_port, stencil_port;
  bool alpha_test = false;
  bool alpha_in_bytes = false;  ///< The alpha test has the precision of an 8-bit target.
  bool late_z = false;
  DepthStencil tests;
  std::vector<ColorWrite> writes;
  SurfaceUse surfaces;
};

}  // namespace dtexl::render
