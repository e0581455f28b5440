#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace dtexl {

inline constexpr unsigned max_constant_buffers = 16;

enum class Stage { vertex, fragment, geometry };

std::string_view name_of(Stage stage);

enum class Semantic {
  none,  ///< a vertex attribute
  position,
  color,
  back_color,
  fog,
  point_size,
  generic,
  texcoord,
  point_coord,
  face,
  edge_flag,
  clip_vertex,
  clip_distance,
  stencil,
  primitive_id,
  layer,
  vertex_id,
  instance_id
};

enum class Interpolation {
  constant,
  linear,
  perspective,
  color  ///< constant under flat shading, else perspective
};

/// A four-component input or output of a program.
struct Port {
  Semantic semantic = Semantic::none;
  unsigned index = 0;  ///< The semantic's index; for a vertex attribute, its number.
  Interpolation interpolation = Interpolation::perspective;
  unsigned components = 0;  ///< Bit c is set if the program reads (input) or writes (output) component c.
  unsigned number = 0;      ///< Its register's.
  unsigned corner = 0;      ///< For a geometry program's input, which vertex of the primitive it belongs to.
};

/// What a geometry program takes and makes. One lane runs one primitive.
struct GeometryShape {
  unsigned input_corners = 0;   ///< 1, 2 or 3; 4 or 6 with adjacency.
  unsigned output_corners = 0;  ///< It emits points (1), or strips of lines (2) or of triangles (3).
  unsigned max_vertices = 0;    ///< It drops those that it emits past this.
};

struct Code;

/// A TGSI program, parsed and decoded once. Threads may share one.
struct Program {
  Stage stage = Stage::vertex;
  std::vector<Port> inputs;  ///< IN registers and system values.
  std::vector<Port> outputs;
  unsigned instructions = 0;           ///< Without END.
  unsigned compound_instructions = 0;  ///< Those that hardware builds from several of its own.
  unsigned registers = 0;              ///< Four-component, 32-bit registers that one lane needs at once.
  std::uint32_t samplers = 0;          ///< A bit for each texture slot in use.
  std::array<std::uint32_t, max_constant_buffers> constant_vectors{};  ///< As declared, for each buffer.
  GeometryShape shape;
  bool may_discard = false;
  bool color_writes_all_targets = false;
  bool coord_origin_lower_left = false;
  bool coord_center_integer = false;
  std::shared_ptr<const Code> code;
};

/// Throws JobFault, naming the line, for text that is malformed, unsupported or past a limit.
Program parse_program(std::string_view tgsi);

}  // namespace dtexl
