#include <algorithm>

#include "models/shader/interpreter.h"
#include "models/shader/limits.h"
#include "models/shader/parser.h"

namespace dtexl::tgsi {
namespace {

constexpr std::string_view component_names = "xyzw";

bool remove_suffix(std::string_view& word, std::string_view suffix) {
  if (!word.ends_with(suffix)) return false;
  word.remove_suffix(suffix.size());
  return true;
}

}  // namespace

void Parser::instruction() {
  std::string_view name = in_.word("an instruction or END");
  if (assembly_.instructions.size() == max_instructions)
    in_.fail("a program may have at most {} instructions", max_instructions);

  Instruction parsed;
  remove_suffix(name, "_PRECISE");  // all arithmetic is
  parsed.saturate = remove_suffix(name, "_SAT");
  parsed.opcode = find_opcode(name);
  if (parsed.opcode == nullptr) in_.fail("the opcode {} is not supported", name);
  const Opcode& opcode = *parsed.opcode;
  if (opcode.needs_fragments() && assembly_.program.stage != Stage::fragment)
    in_.fail("{} works only in a fragment program", name);

  if (opcode.needs_geometry() && assembly_.program.stage != Stage::geometry)
    in_.fail("{} works only in a geometry program", name);

  if (opcode.has_destination()) {
    parsed.destination = register_operand();
    const File written = parsed.destination.file;
    if (written != out_file && written != temp_file && written != address_file)
      in_.fail("{} cannot be written; use OUT, TEMP or ADDR", name_of(written));
    parsed.write_mask = write_mask();
  }
  for (unsigned i = 0; i < opcode.sources; ++i) {
    if (i > 0 || opcode.has_destination()) in_.expect(",");
    parsed.sources.push_back(source());
  }
  if (opcode.has_sampler()) texture_operands(parsed);
  if (opcode.form == Form::control) {
    nest(parsed);
    if (in_.accept(":")) in_.integer("a label", 0, UINT32_MAX);  // the nesting says where it leads
  }
  assembly_.instructions.push_back(std::move(parsed));
}

void Parser::sampler(Instruction& instruction) {
  if (!in_.accept_word("SAMP")) in_.fail_expecting("SAMP");
  instruction.sampler = index();
  const auto& [first, indirect] = instruction.sampler;
  if (static_cast<unsigned>(first) >= max_samplers)
    in_.fail("a sampler's number is {}, but must be from 0 to {}", first, max_samplers - 1);
  instruction.slots = 1U << first;
  if (!indirect) return;
  if (indirect->file != address_file)
    in_.fail("a sampler's index cannot come from {}; use ADDR", name_of(indirect->file));
  // TGSI does not say where an array of samplers ends.
  instruction.slots |= declared_samplers_ >> first << first;
  instruction.depth = next_depth();
}

unsigned Parser::next_depth() const {
  if (open_.size() == max_nesting) in_.fail("IF and BGNLOOP may nest at most {} deep", max_nesting);
  return open_.size();
}

void Parser::texture_operands(Instruction& instruction) {
  in_.expect(",");
  sampler(instruction);
  in_.expect(",");
  instruction.target = target();
  const Extra extra = instruction.opcode->extra;
  if (instruction.target->reference == w && (extra == Extra::divisor_in_w || extra == Extra::lod_in_w))
    in_.fail("{} and {} both need w; use TEX, TXB2 or TXL2", instruction.opcode->name,
             instruction.target->name);

  if (!in_.accept(",")) return;
  const SourceRegister offsets = source();
  if (offsets.file != immediate_file || offsets.index.indirect || offsets.negate || offsets.absolute)
    in_.fail("a texel offset must be a plain IMM");
  for (unsigned c = 0; c < instruction.target->dimensions; ++c) {
    const auto offset = static_cast<int>(assembly_.immediates[offsets.index.offset][offsets.swizzle[c]]);
    if (offset < -max_texel_offset || offset > max_texel_offset)
      in_.fail("a texel offset is {0}, but must be an integer from -{1} to {1}", offset, max_texel_offset);
    instruction.texel_offset[c] = offset;
  }
}

void Parser::nest(Instruction& instruction) {
  const unsigned here = assembly_.instructions.size();
  const Action action = instruction.opcode->action;
  const auto require = [&](bool matched, std::string_view opener) {
    if (!matched) in_.fail("{} has no matching {}", instruction.opcode->name, opener);
  };

  if (action == Action::begin_if || action == Action::begin_loop) {
    instruction.depth = next_depth();
    open_.push_back({here, action});
  } else if (action == Action::break_loop || action == Action::continue_loop) {
    const auto loop = std::ranges::find(open_.rbegin(), open_.rend(), Action::begin_loop, &Open::last);
    require(loop != open_.rend(), "BGNLOOP");
    instruction.depth = open_.rend() - loop - 1;
  } else if (action == Action::begin_else || action == Action::end_if || action == Action::end_loop) {
    const Action last = open_.empty() ? Action::compute : open_.back().last;
    if (action == Action::end_loop) {
      require(last == Action::begin_loop, "BGNLOOP");
    } else {
      require(last == Action::begin_if || (last == Action::begin_else && action == Action::end_if), "IF");
    }
    instruction.depth = open_.size() - 1;
    instruction.partner = open_.back().instruction;
    assembly_.instructions[instruction.partner].partner = here;
    open_.back().last = action;
    if (action != Action::begin_else) open_.pop_back();
  }
}

Register Parser::register_operand() {
  Register r;
  r.file = file();
  r.index = index();
  if (r.file == in_file && assembly_.program.stage == Stage::geometry) {
    choose_corner(r);
    return r;
  }
  std::optional<unsigned> array;
  if (in_.accept("(")) array = array_number();

  if (r.file == constant_file) {
    if (!in_.peek("[")) return r;
    r.buffer = std::exchange(r.index, index());
    if (in_.accept("(")) array_number();
    if (!r.buffer.indirect && static_cast<unsigned>(r.buffer.offset) >= max_constant_buffers)
      in_.fail("the constant buffer is {}, but must be from 0 to {}", r.buffer.offset,
               max_constant_buffers - 1);
  } else if (!r.index.indirect) {
    check_declared(r.file, r.index.offset);
  } else if (r.file != immediate_file) {
    // Mesa names arrays of varyings that it declares one register at a time.
    const auto declared = array ? arrays_.find({r.file, *array}) : arrays_.end();
    const unsigned size = assembly_.declared[r.file].size();
    if (size == 0) in_.fail("no {} is declared", name_of(r.file));
    r.reach = declared != arrays_.end() ? declared->second : Range{0, size};
  }
  return r;
}

/// Turns IN[corner][number] into the register that holds it.
void Parser::choose_corner(Register& r) {
  if (in_.accept("(")) array_number();
  const unsigned corners = assembly_.program.shape.input_corners;
  // The primitive's number belongs to no corner, and has one index.
  const Index number = in_.peek("[") ? index() : std::exchange(r.index, {});
  if (number.indirect || static_cast<unsigned>(number.offset) >= max_ports)
    in_.fail("the second index of a geometry program's input must be a number below {}", max_ports);
  const unsigned first = number.offset * corners;
  if (first >= assembly_.declared[in_file].size() || !assembly_.declared[in_file][first])
    in_.fail("IN[][{}] is not declared", number.offset);
  const auto corner = static_cast<unsigned>(r.index.offset);
  if (!r.index.indirect && corner >= corners)
    in_.fail("the vertex is {}, but the primitive has {}", r.index.offset, corners);
  r.index.offset = static_cast<int>(first + corner);
  r.reach = {first, first + corners};
}

SourceRegister Parser::source() {
  const bool negate = in_.accept("-");
  const bool absolute = in_.accept("|");
  SourceRegister r{register_operand()};
  r.negate = negate;
  r.absolute = absolute;
  if (in_.accept(".")) r.swizzle = swizzle();
  if (absolute) in_.expect("|");
  return r;
}

Index Parser::index() {
  Index result;
  in_.expect("[");
  if (!in_.at_digit() && !in_.peek_word().empty()) {
    Indirect& indirect = result.indirect.emplace();
    indirect.file = file();
    if (indirect.file >= lane_files)
      in_.fail("an index cannot come from {}; use ADDR", name_of(indirect.file));
    in_.expect("[");
    indirect.index = in_.integer("a register's number", 0, INT32_MAX);
    check_declared(indirect.file, static_cast<int>(indirect.index));
    in_.expect("]");
    if (in_.accept(".")) indirect.component = swizzle()[0];
  }
  if (!result.indirect || in_.accept("+") || in_.peek("-"))
    result.offset = in_.integer("a register's number", INT32_MIN, INT32_MAX);
  in_.expect("]");
  return result;
}

void Parser::check_declared(File file, int index) const {
  const auto i = static_cast<unsigned>(index);
  const bool declared = file == immediate_file
                            ? i < assembly_.immediates.size()
                            : i < assembly_.declared[file].size() && assembly_.declared[file][i];
  if (!declared) in_.fail("{}[{}] is not declared", name_of(file), index);
}

/// A short swizzle repeats its last letter.
std::array<std::uint8_t, 4> Parser::swizzle() {
  const std::string_view letters = in_.word("a swizzle");
  if (letters.size() > 4 || letters.find_first_not_of(component_names) != std::string_view::npos)
    in_.fail("the swizzle is {}, but must be up to four of x, y, z and w", letters);
  std::array<std::uint8_t, 4> components{};
  for (std::size_t c = 0; c < 4; ++c)
    components[c] = component_names.find(letters[std::min(c, letters.size() - 1)]);
  return components;
}

unsigned Parser::write_mask() {
  if (!in_.accept(".")) return 0xf;
  if (in_.peek(",")) return 0;  // how Mesa prints an empty mask
  const std::string_view letters = in_.word("a write mask");
  unsigned mask = 0;
  for (const char letter : letters) {
    const std::size_t component = component_names.find(letter);
    if (component == std::string_view::npos || mask >> component != 0)
      in_.fail("the write mask is {}, but must be some of x, y, z and w, in that order", letters);
    mask |= 1U << component;
  }
  return mask;
}

}  // namespace dtexl::tgsi
