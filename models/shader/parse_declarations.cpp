#include <algorithm>

#include "models/shader/interpreter.h"
#include "models/shader/limits.h"
#include "models/shader/parser.h"

namespace dtexl::tgsi {
namespace {

template <class T>
struct Named {
  std::string_view name;
  T value;
};

template <class T, std::size_t size>
std::optional<T> look_up(const Named<T> (&table)[size], std::string_view name) {
  const auto row = std::ranges::find(table, name, &Named<T>::name);
  return row == std::end(table) ? std::nullopt : std::optional{row->value};
}

/// In the order of File.
constexpr Named<File> files[] = {{"IN", in_file},         {"SV", system_file},    {"OUT", out_file},
                                 {"TEMP", temp_file},     {"ADDR", address_file}, {"IMM", immediate_file},
                                 {"CONST", constant_file}};

constexpr Named<Semantic> semantics[] = {
    {"POSITION", Semantic::position},
    {"COLOR", Semantic::color},
    {"BCOLOR", Semantic::back_color},
    {"FOG", Semantic::fog},
    {"PSIZE", Semantic::point_size},
    {"GENERIC", Semantic::generic},
    {"PATCH", Semantic::generic},  // what Mesa calls those past the first 32
    {"TEXCOORD", Semantic::texcoord},
    {"PCOORD", Semantic::point_coord},
    {"FACE", Semantic::face},
    {"EDGEFLAG", Semantic::edge_flag},
    {"CLIPVERTEX", Semantic::clip_vertex},
    {"CLIPDIST", Semantic::clip_distance},
    {"STENCIL", Semantic::stencil},
    {"PRIM_ID", Semantic::primitive_id},
    {"LAYER", Semantic::layer},
    {"VERTEXID", Semantic::vertex_id},
    {"INSTANCEID", Semantic::instance_id},
};

constexpr Named<Interpolation> interpolations[] = {{"CONSTANT", Interpolation::constant},
                                                   {"LINEAR", Interpolation::linear},
                                                   {"PERSPECTIVE", Interpolation::perspective},
                                                   {"COLOR", Interpolation::color}};

struct Flag {
  bool Program::* member;
  std::string_view off, on;
};

constexpr Named<Flag> flags[] = {
    {"FS_COORD_ORIGIN", {&Program::coord_origin_lower_left, "UPPER_LEFT", "LOWER_LEFT"}},
    {"FS_COORD_PIXEL_CENTER", {&Program::coord_center_integer, "HALF_INTEGER", "INTEGER"}},
    {"FS_COLOR0_WRITES_ALL_CBUFS", {&Program::color_writes_all_targets, "0", "1"}}};

constexpr Named<unsigned> input_primitives[] = {
    {"POINTS", 1}, {"LINES", 2}, {"TRIANGLES", 3}, {"LINES_ADJACENCY", 4}, {"TRIANGLES_ADJACENCY", 6}};
constexpr Named<unsigned> output_primitives[] = {{"POINTS", 1}, {"LINE_STRIP", 2}, {"TRIANGLE_STRIP", 3}};

/// None of these changes a result: there is one sample to a pixel, and the arithmetic is never reordered.
constexpr std::string_view hint_properties[] = {"NEXT_SHADER", "SEPARABLE_PROGRAM", "FS_DEPTH_LAYOUT",
                                                "NUM_CLIPDIST_ENABLED"};
constexpr std::string_view hint_attributes[] = {"LOCAL", "INVARIANT", "CENTER", "CENTROID", "SAMPLE"};

constexpr std::string_view texel_types[] = {"FLOAT", "UNORM", "SNORM", "UINT", "SINT"};

template <std::size_t size>
bool is_among(const std::string_view (&names)[size], std::string_view name) {
  return std::ranges::find(names, name) != std::end(names);
}

}  // namespace

Assembly parse_assembly(std::string_view text) { return Parser{text}.parse(); }

Assembly Parser::parse() && {
  if (in_.accept_word("FRAG")) {
    assembly_.program.stage = Stage::fragment;
  } else if (in_.accept_word("GEOM")) {
    assembly_.program.stage = Stage::geometry;
  } else if (!in_.accept_word("VERT")) {
    in_.fail_expecting("VERT, GEOM or FRAG");
  }
  while (true) {
    if (in_.at_digit()) {
      in_.integer("an instruction's number", 0, UINT32_MAX);
      in_.expect(":");
    }
    if (in_.accept_word("END")) break;
    if (in_.accept_word("PROPERTY")) {
      property();
    } else if (in_.accept_word("DCL")) {
      declaration();
    } else if (in_.accept_word("IMM")) {
      immediate();
    } else {
      instruction();
    }
  }
  if (!open_.empty())
    in_.fail("END comes before {}", open_.back().last == Action::begin_loop ? "ENDLOOP" : "ENDIF");
  if (!in_.at_end()) in_.fail_expecting("nothing after END");
  if (assembly_.program.stage == Stage::geometry) check_geometry();
  return std::move(assembly_);
}

void Parser::check_geometry() const {
  const GeometryShape& shape = assembly_.program.shape;
  if (shape.input_corners == 0 || shape.output_corners == 0)
    in_.fail("a geometry program needs the properties GS_INPUT_PRIMITIVE and GS_OUTPUT_PRIMITIVE");
  const std::size_t outputs = assembly_.declared[out_file].size();
  if (outputs * shape.max_vertices > max_emitted_vectors)
    in_.fail("{} vertices of {} outputs are too many; a geometry program may emit {} outputs in all",
             shape.max_vertices, outputs, max_emitted_vectors);
}

bool Parser::geometry_property(std::string_view name) {
  GeometryShape& shape = assembly_.program.shape;
  const auto set_corners = [&](unsigned& corners, const auto& primitives) {
    if (corners != 0) in_.fail("{} is given twice", name);
    const std::string_view value = in_.word("a primitive");
    corners = look_up(primitives, value).value_or(0);
    if (corners == 0) in_.fail("{} cannot be {}", name, value);
  };
  if (name == "GS_INPUT_PRIMITIVE") {
    set_corners(shape.input_corners, input_primitives);
  } else if (name == "GS_OUTPUT_PRIMITIVE") {
    set_corners(shape.output_corners, output_primitives);
  } else if (name == "GS_MAX_OUTPUT_VERTICES") {
    shape.max_vertices = in_.integer("a number of vertices", 0, max_emitted_vectors);
  } else if (name == "GS_INVOCATIONS") {
    in_.integer("a number of invocations", 0, 1);
  } else {
    return false;
  }
  return true;
}

void Parser::property() {
  const std::string_view name = in_.word("a property");
  if (assembly_.program.stage == Stage::geometry && geometry_property(name)) return;
  if (name == "REGISTER_BITS") {
    const auto bits = in_.integer("a number of bits", 0, UINT32_MAX);
    if (bits != 16 && bits != 32) in_.fail("REGISTER_BITS is {}, but must be 16 or 32", bits);
    assembly_.register_bits = bits;
    return;
  }
  const auto flag = look_up(flags, name);
  if (!flag && !is_among(hint_properties, name)) in_.fail("the property {} is not supported", name);
  const std::string_view value = in_.word("the property's value");
  if (!flag) return;
  if (value != flag->off && value != flag->on)
    in_.fail("{} is {}, but must be {} or {}", name, value, flag->off, flag->on);
  assembly_.program.*flag->member = value == flag->on;
}

void Parser::immediate() {
  const auto number = static_cast<std::int64_t>(assembly_.immediates.size());
  if (number == max_immediates) in_.fail("a program may have at most {} immediates", max_immediates);
  if (in_.accept("[")) {
    if (in_.integer("an immediate's number", 0, UINT32_MAX) != number)
      in_.fail("immediates are numbered in order, so this one must be IMM[{}]", number);
    in_.expect("]");
  }
  const std::string_view type = in_.word("a type");
  if (type != "FLT32" && type != "UINT32" && type != "INT32")
    in_.fail("the type {} is not supported; use FLT32, UINT32 or INT32", type);
  in_.expect("{");
  for (std::uint32_t& bits : assembly_.immediates.emplace_back()) {
    bits = type == "FLT32" ? in_.float_bits() : in_.integer("an integer", INT32_MIN, UINT32_MAX);
    if (!in_.accept(",")) break;
  }
  in_.expect("}");
}

void Parser::declaration() {
  if (in_.accept_word("SAMP")) {
    const Range slots = range(max_samplers);
    for (unsigned slot = slots.first; slot < slots.end; ++slot) declared_samplers_ |= 1U << slot;
  } else if (in_.accept_word("SVIEW")) {
    view_declaration();
  } else if (in_.accept_word("CONST")) {
    // Only the bound buffer limits what may be read.
    Range vectors = range(INT32_MAX);
    unsigned buffer = 0;
    if (in_.peek("[")) {
      buffer = vectors.end - 1;
      if (buffer >= max_constant_buffers)
        in_.fail("constant buffer {} is past the last, {}", buffer, max_constant_buffers - 1);
      vectors = range(INT32_MAX);
    }
    std::uint32_t& declared = assembly_.program.constant_vectors[buffer];
    declared = std::max(declared, vectors.end);
    port_attributes(constant_file, {});
  } else {
    register_declaration(file());
  }
}

void Parser::view_declaration() {
  range(max_samplers);
  in_.expect(",");
  target();
  while (in_.accept(",")) {
    const std::string_view type = in_.word("a type");
    if (!is_among(texel_types, type))
      in_.fail("textures of {} are not supported; use FLOAT, UINT or SINT", type);
  }
}

void Parser::register_declaration(File file) {
  if (file == immediate_file) in_.fail("IMM takes no DCL");
  // A geometry program has each input once for each corner, in consecutive registers.
  unsigned corners = 1;
  if (file == in_file && assembly_.program.stage == Stage::geometry) {
    corners = assembly_.program.shape.input_corners;
    if (corners == 0) in_.fail("the property GS_INPUT_PRIMITIVE must come before the inputs");
    in_.expect("[");
    in_.expect("]");
  }
  const Range registers = range(file == temp_file ? max_temporaries : max_ports);
  write_mask();  // the instructions show which components are in use
  Port port = port_attributes(file, registers);

  const bool attribute = file == in_file && assembly_.program.stage == Stage::vertex;
  if (attribute && port.semantic == Semantic::none) port.index = registers.first;
  if (!attribute && file <= out_file && port.semantic == Semantic::none)
    in_.fail("{}[{}] needs a semantic, such as GENERIC[0]", name_of(file), registers.first);

  auto& declared = assembly_.declared[file];
  declared.resize(std::max<std::size_t>(declared.size(), registers.end * corners));
  for (port.number = registers.first; port.number < registers.end; ++port.number, ++port.index) {
    // Mesa declares a varying again for each array that is packed into it.
    const auto& earlier = declared[port.number * corners];
    if (earlier && (file > out_file || earlier->semantic != port.semantic || earlier->index != port.index))
      in_.fail("{}[{}] is declared twice", name_of(file), port.number);
    for (port.corner = 0; port.corner < corners; ++port.corner)
      declared[port.number * corners + port.corner] = port;
  }
}

Range Parser::range(unsigned limit) {
  in_.expect("[");
  const auto first = in_.integer("a register's number", 0, limit - 1);
  const auto last = in_.accept("..") ? in_.integer("a register's number", first, limit - 1) : first;
  in_.expect("]");
  return {static_cast<unsigned>(first), static_cast<unsigned>(last + 1)};
}

Port Parser::port_attributes(File file, Range registers) {
  Port port;
  while (in_.accept(",")) {
    const std::string_view name = in_.word("an attribute");
    if (const auto semantic = look_up(semantics, name); semantic && port.semantic == Semantic::none) {
      port.semantic = *semantic;
      if (name == "PATCH") port.index = 32;
      if (!in_.accept("[")) continue;
      port.index += in_.integer("a semantic's index", 0, UINT16_MAX);
      in_.expect("]");
    } else if (const auto interpolation = look_up(interpolations, name)) {
      port.interpolation = *interpolation;
    } else if (name == "ARRAY") {
      in_.expect("(");
      arrays_[{file, array_number()}] = registers;
    } else if (!is_among(hint_attributes, name)) {
      in_.fail("the semantic or attribute {} is not supported", name);
    }
  }
  return port;
}

unsigned Parser::array_number() {
  const unsigned number = in_.integer("an array's number", 0, UINT16_MAX);
  in_.expect(")");
  return number;
}

const TextureTarget* Parser::target() {
  const std::string_view name = in_.word("a texture target");
  const TextureTarget* found = find_target(name);
  if (found == nullptr) in_.fail("the texture target {} is not supported", name);
  return found;
}

File Parser::file() {
  const std::string_view name = in_.word("a register");
  const auto found = look_up(files, name);
  if (!found) in_.fail("the register file {} is not supported here", name);
  return *found;
}

std::string_view Parser::name_of(File file) { return files[file].name; }

}  // namespace dtexl::tgsi
