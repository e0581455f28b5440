#include "models/shader/opcodes.h"

#include <algorithm>

namespace dtexl::tgsi {
namespace {

using enum Alu;

template <unsigned length>
Value dot(Builder& b, const Sources& s, unsigned /*channel*/) {
  Value sum = b(multiply, s(0, x), s(1, x));
  for (unsigned c = y; c < length; ++c) sum = b(multiply_add, s(0, c), s(1, c), sum);
  return sum;
}

template <Alu alu>
Value swapped(Builder& b, const Sources& s, unsigned c) {
  return b(alu, s(1, c), s(0, c));
}

template <Alu rounding>
Value address(Builder& b, const Sources& s, unsigned c) {
  return b(float_to_int, b(rounding, s(0, c)));
}

Value integer_multiply_add(Builder& b, const Sources& s, unsigned c) {
  return b(int_add, b(int_multiply, s(0, c), s(1, c)), s(2, c));
}

Value reversed_bits(Builder& b, const Sources& s, unsigned c) {
  Value bits = s(0, c);
  for (std::uint32_t width = 16, mask = 0xffff; width != 0; width /= 2, mask ^= mask << width) {
    const Value low = b(bit_and, bits, b.literal(mask));
    bits = b(bit_or, b(shift_left, low, b.literal(width)),
             b(uint_shift_right, b(bit_xor, bits, low), b.literal(width)));
  }
  return bits;
}

Value lighting(Builder& b, const Sources& s, unsigned c) {
  if (c == x || c == w) return one;
  if (c == y) return b(max, s(0, x), zero);
  const Value shininess = b(min, b(max, s(0, w), b.number(-128)), b.number(128));
  return b(select, b(less, zero, s(0, x)), b(power, b(max, s(0, y), zero), shininess), zero);
}

Value distance_vector(Builder& b, const Sources& s, unsigned c) {
  if (c == x) return one;
  if (c == y) return b(multiply, s(0, y), s(1, y));
  return c == z ? s(0, z) : s(1, w);
}

Value exponential_parts(Builder& b, const Sources& s, unsigned c) {
  if (c == x) return b(exp2, b(floor, s(0, x)));
  if (c == y) return b(fraction, s(0, x));
  return c == z ? b(exp2, s(0, x)) : one;
}

Value logarithm_parts(Builder& b, const Sources& s, unsigned c) {
  if (c == w) return one;
  const Value magnitude = b(absolute, s(0, x));
  if (c == z) return b(log2, magnitude);
  // From the exponent's bits, since the logarithm may round up to a whole number.
  const Value power_of_two = b(bit_and, magnitude, b.literal(0x7f800000));
  return c == x ? b(log2, power_of_two) : b(divide, magnitude, power_of_two);
}

Value always(Builder& b, const Sources& /*s*/, unsigned /*channel*/) { return b.literal(~0U); }
Value any_bit(Builder& /*b*/, const Sources& s, unsigned /*channel*/) { return s(0, x); }
Value nonzero(Builder& b, const Sources& s, unsigned /*channel*/) { return b(unequal, s(0, x), zero); }

Value any_negative(Builder& b, const Sources& s, unsigned /*channel*/) {
  Value least = s(0, x);
  for (unsigned c = y; c <= w; ++c) {
    if (s(0, c) != s(0, c - 1)) least = b(min, least, s(0, c));
  }
  return b(less, least, zero);
}

constexpr unsigned integers = 0b111;

constexpr Opcode each(std::string_view name, unsigned sources, Alu alu, unsigned types = 0) {
  return {.name = name, .sources = sources, .integers = types, .alu = alu};
}
constexpr Opcode each(std::string_view name, unsigned sources, Formula formula, unsigned types = 0) {
  return {.name = name, .sources = sources, .integers = types, .formula = formula};
}
template <class Meaning>
constexpr Opcode replicated(std::string_view name, unsigned sources, Meaning meaning) {
  Opcode opcode = each(name, sources, meaning);
  opcode.form = Form::replicated;
  return opcode;
}
constexpr Opcode texture(std::string_view name, unsigned sources, LodMode mode, Extra extra = Extra::none) {
  return {name,           Form::texture, sources, mode == LodMode::fetch ? integers : 0, move, nullptr,
          Action::sample, mode,          extra};
}
constexpr Opcode control(std::string_view name, Action action, unsigned sources = 0,
                         Formula condition = nullptr, unsigned types = 0) {
  return {name, Form::control, sources, types, move, condition, action};
}

constexpr Opcode compound(Opcode opcode) {
  opcode.compound = true;
  return opcode;
}

constexpr auto opcodes = std::array{
    each("MOV", 1, move),
    each("ADD", 2, add),
    each("MUL", 2, multiply),
    each("MAD", 3, multiply_add),
    each("FMA", 3, multiply_add),
    compound(each("DIV", 2, divide)),
    each("LRP", 3, blend),
    each("MIN", 2, min),
    each("MAX", 2, max),
    each("SSG", 1, sign),
    each("FRC", 1, fraction),
    each("FLR", 1, floor),
    each("CEIL", 1, ceil),
    each("TRUNC", 1, truncate),
    each("ROUND", 1, round),
    each("DDX", 1, ddx),
    each("DDY", 1, ddy),
    each("DDX_FINE", 1, ddx),
    each("DDY_FINE", 1, ddy),
    compound(each("LIT", 1, lighting)),
    each("DST", 2, distance_vector),
    compound(each("EXP", 1, exponential_parts)),
    compound(each("LOG", 1, logarithm_parts)),
    replicated("DP2", 2, dot<2>),
    replicated("DP3", 2, dot<3>),
    replicated("DP4", 2, dot<4>),
    replicated("RCP", 1, reciprocal),
    replicated("RSQ", 1, inverse_sqrt),
    compound(replicated("SQRT", 1, sqrt)),
    replicated("EX2", 1, exp2),
    replicated("LG2", 1, log2),
    compound(replicated("POW", 2, power)),
    replicated("SIN", 1, sine),
    replicated("COS", 1, cosine),

    each("SLT", 2, set_less),
    each("SGE", 2, set_at_least),
    each("SGT", 2, swapped<set_less>),
    each("SLE", 2, swapped<set_at_least>),
    each("SEQ", 2, set_equal),
    each("SNE", 2, set_unequal),
    each("FSLT", 2, less),
    each("FSGE", 2, at_least),
    each("FSEQ", 2, equal),
    each("FSNE", 2, unequal),
    each("CMP", 3, select_negative),
    each("UCMP", 3, select, 0b001),

    each("ARL", 1, address<floor>),
    each("ARR", 1, address<round>),
    each("UARL", 1, move, integers),
    each("F2I", 1, float_to_int),
    each("F2U", 1, float_to_uint),
    each("I2F", 1, int_to_float, integers),
    each("U2F", 1, uint_to_float, integers),

    each("NOT", 1, bit_not, integers),
    each("AND", 2, bit_and, integers),
    each("OR", 2, bit_or, integers),
    each("XOR", 2, bit_xor, integers),
    each("SHL", 2, shift_left, integers),
    each("ISHR", 2, int_shift_right, integers),
    each("USHR", 2, uint_shift_right, integers),
    each("BREV", 1, reversed_bits, integers),
    each("INEG", 1, int_negate, integers),
    each("IABS", 1, int_absolute, integers),
    each("ISSG", 1, int_sign, integers),
    each("UADD", 2, int_add, integers),
    each("UMUL", 2, int_multiply, integers),
    each("UMAD", 3, integer_multiply_add, integers),
    each("IMUL_HI", 2, int_multiply_high, integers),
    each("UMUL_HI", 2, uint_multiply_high, integers),
    compound(each("IDIV", 2, int_divide, integers)),
    compound(each("UDIV", 2, uint_divide, integers)),
    compound(each("MOD", 2, int_remainder, integers)),
    compound(each("UMOD", 2, uint_remainder, integers)),
    each("IMIN", 2, int_min, integers),
    each("IMAX", 2, int_max, integers),
    each("UMIN", 2, uint_min, integers),
    each("UMAX", 2, uint_max, integers),
    each("ISLT", 2, int_less, integers),
    each("ISGE", 2, int_at_least, integers),
    each("USLT", 2, uint_less, integers),
    each("USGE", 2, uint_at_least, integers),
    each("USEQ", 2, int_equal, integers),
    each("USNE", 2, int_unequal, integers),

    texture("TEX", 1, LodMode::implicit),
    texture("TEX2", 2, LodMode::implicit),
    texture("TXP", 1, LodMode::implicit, Extra::divisor_in_w),
    texture("TXB", 1, LodMode::implicit, Extra::lod_in_w),
    texture("TXB2", 2, LodMode::implicit, Extra::lod_in_second),
    texture("TEX_LZ", 1, LodMode::given),
    texture("TXL", 1, LodMode::given, Extra::lod_in_w),
    texture("TXL2", 2, LodMode::given, Extra::lod_in_second),
    texture("TXD", 3, LodMode::gradients),
    texture("TXF", 1, LodMode::fetch, Extra::lod_in_w),
    texture("TXF_LZ", 1, LodMode::fetch),
    Opcode{"TXQ", Form::texture_size, 1, integers},

    control("IF", Action::begin_if, 1, nonzero),
    control("UIF", Action::begin_if, 1, any_bit, integers),
    control("ELSE", Action::begin_else),
    control("ENDIF", Action::end_if),
    control("BGNLOOP", Action::begin_loop),
    control("BRK", Action::break_loop),
    control("CONT", Action::continue_loop),
    control("ENDLOOP", Action::end_loop),
    control("RET", Action::leave),
    control("KILL", Action::discard, 0, always),
    control("DEMOTE", Action::discard, 0, always),
    control("KILL_IF", Action::discard, 1, any_negative),
    Opcode{"EMIT", Form::emit, 1},
    Opcode{"ENDPRIM", Form::cut, 1},
    Opcode{"NOP", Form::nothing},
};

constexpr auto targets = std::to_array<TextureTarget>({
    {.name = "1D", .dimensions = 1},
    {.name = "2D"},
    {.name = "3D", .dimensions = 3},
    {.name = "CUBE", .dimensions = 3},
    {.name = "RECT", .normalized = false},
    {.name = "1D_ARRAY", .dimensions = 1, .layered = true},
    {.name = "2D_ARRAY", .layered = true},
    {.name = "BUFFER", .dimensions = 1, .normalized = false},
    {.name = "2D_MSAA", .normalized = false},  // of one sample
    {.name = "2D_ARRAY_MSAA", .layered = true, .normalized = false},
    {.name = "SHADOW1D", .dimensions = 1, .reference = z},
    {.name = "SHADOW2D", .reference = z},
    {.name = "SHADOWCUBE", .dimensions = 3, .reference = w},
    {.name = "SHADOWRECT", .reference = z, .normalized = false},
    {.name = "SHADOW1D_ARRAY", .dimensions = 1, .layered = true, .reference = z},
    {.name = "SHADOW2D_ARRAY", .layered = true, .reference = w},
});

template <class Row, std::size_t size>
const Row* find_row(const std::array<Row, size>& table, std::string_view name) {
  const auto row = std::ranges::find(table, name, &Row::name);
  return row == table.end() ? nullptr : &*row;
}

}  // namespace

std::span<const Opcode> all_opcodes() { return opcodes; }
std::span<const TextureTarget> all_targets() { return targets; }

const Opcode* find_opcode(std::string_view name) { return find_row(opcodes, name); }
const TextureTarget* find_target(std::string_view name) { return find_row(targets, name); }

}  // namespace dtexl::tgsi
