#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "models/texture/texture.h"

namespace dtexl {
namespace tgsi {

/// Functions of up to three scalars. kernels.cpp gives their meanings.
// clang-format off
enum class Alu : std::uint8_t {
  move, negate, absolute, saturate, sign, floor, ceil, truncate, round, fraction,
  add, subtract, multiply, divide, multiply_add, blend, min, max,
  reciprocal, sqrt, inverse_sqrt, exp2, log2, power, sine, cosine, ddx, ddy,
  less, at_least, equal, unequal, set_less, set_at_least, set_equal, set_unequal, select_negative, select,
  float_to_int, float_to_uint, int_to_float, uint_to_float,
  bit_not, bit_and, bit_or, bit_xor, shift_left, int_shift_right, uint_shift_right,
  int_negate, int_absolute, int_sign, int_add, int_multiply, int_min, int_max, uint_min, uint_max,
  int_less, int_at_least, int_equal, int_unequal, uint_less, uint_at_least,
  int_divide, int_remainder, int_multiply_high, uint_divide, uint_remainder, uint_multiply_high,
  count
};
// clang-format on

/// What an operation does with its sources a, b and c.
enum class Action : std::uint8_t {
  compute,         ///< alu(a, b, c)
  select_active,   ///< a in the lanes that are running, b in the others
  load_constant,   ///< a component of register a of buffer b
  load_immediate,  ///< a component of immediate a
  fill_array,      ///< every element = a, which fills a plane
  load_element,    ///< element b of array a
  store_element,   ///< element b = a
  texture_size,    ///< a component of the size of level a
  sample,
  // The rest change which lanes run.
  discard,   ///< where a is not 0
  begin_if,  ///< where a is not 0
  begin_else,
  end_if,
  begin_loop,
  break_loop,
  continue_loop,
  end_loop,
  leave
};

/// Values live in planes, each one `Lanes`. These come first, whatever the program.
enum FixedPlane : std::uint32_t { zero_plane, one_plane, unread_plane, fixed_planes };
inline constexpr std::uint32_t no_plane = ~0U;

/// Lane i of a value is the float at `offset + (i & lane_mask)` from the first plane. So a uniform value,
/// whose mask is 0, fills only one vector.
struct Operand {
  std::uint32_t offset = 0;
  std::uint32_t lane_mask = 0;
};

/// One operation on scalars, across the lanes of a batch.
struct Op {
  Action action = Action::compute;
  Alu alu = Alu::move;
  std::uint8_t component = 0;
  std::uint8_t depth = 0;    ///< The nesting of the IF or loop that it belongs to.
  std::uint32_t result = 0;  ///< An offset, as in Operand.
  std::array<Operand, 3> source{};
  /// An array's length, a texture slot, an index of Code::reads, or the first operation of a loop's body.
  std::uint32_t detail = 0;
  std::uint32_t issued = 0;  ///< Instructions that the running lanes issue before this takes effect.
  std::uint32_t skip = 0;    ///< Where to go on if it leaves no lane running.
};

/// A SampleRequest, with numbers of planes for its pointers.
struct TextureRead {
  enum Argument { coord = 0, lod = 3, reference = 4, ddx = 5, ddy = 8, arguments = 11 };

  unsigned slot = 0;
  LodMode mode = LodMode::implicit;
  bool normalized = true;
  std::array<int, 3> offset{};
  std::array<std::uint32_t, arguments> in{};
  std::array<std::uint32_t, 4> out{};
};

struct Literal {
  std::uint32_t offset;
  std::uint32_t bits;
};

struct Constant {
  std::uint32_t offset;
  std::uint32_t buffer;
  std::uint32_t word;
};

}  // namespace tgsi

/// A program as the interpreter runs it.
struct Code {
  std::uint32_t planes = 0;
  /// The plane of each component of each port. A geometry program's outputs have one for each vertex that it
  /// may emit, and two more follow them: its count of vertices, and for each whether it follows a cut.
  std::vector<std::uint32_t> inputs, outputs;
  std::vector<tgsi::Literal> literals;
  std::vector<tgsi::Constant> constants;
  std::vector<std::array<std::uint32_t, 4>> immediates;
  std::vector<tgsi::Op> uniform_ops;  ///< Run once, on one vector, when the program is bound.
  std::vector<tgsi::Op> ops;
  std::vector<tgsi::TextureRead> reads;
  std::uint32_t issued_last = 0;    ///< Instructions after the last operation that counts any.
  std::uint32_t runs_per_quad = 0;  ///< 0 if quads may differ.
};

}  // namespace dtexl
