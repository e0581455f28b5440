#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "models/shader/builder.h"

namespace dtexl::tgsi {

enum Component : unsigned { x, y, z, w };

/// Gives one channel of one source of an instruction, with its swizzle and modifiers applied.
using Sources = std::function<Value(unsigned source, unsigned channel)>;
using Formula = Value (*)(Builder& b, const Sources& s, unsigned channel);

enum class Form {
  each,        ///< every channel has a result of its own
  replicated,  ///< the result for x goes to every channel
  texture,
  texture_size,
  control,  ///< its formula, if it has one, gives the condition
  emit,
  cut,
  nothing
};

/// What a texture instruction takes besides its coordinates.
enum class Extra { none, divisor_in_w, lod_in_w, lod_in_second };

struct Opcode {
  std::string_view name;
  Form form = Form::each;
  unsigned sources = 0;   ///< Not counting a sampler.
  unsigned integers = 0;  ///< Bit i is set if source i is negated, or made absolute, as an integer.
  Alu alu = Alu::move;    ///< Applied to the sources, unless there is a formula.
  Formula formula = nullptr;
  Action action = Action::compute;
  LodMode mode = LodMode::implicit;
  Extra extra = Extra::none;
  bool compound = false;  ///< Hardware builds it from several instructions of its own.

  bool has_sampler() const { return form == Form::texture || form == Form::texture_size; }
  bool has_destination() const { return form < Form::control; }
  bool needs_geometry() const { return form == Form::emit || form == Form::cut; }
  bool needs_fragments() const { return action == Action::discard || alu == Alu::ddx || alu == Alu::ddy; }
};

struct TextureTarget {
  std::string_view name;
  unsigned dimensions = 2;
  bool layered = false;    ///< The layer follows the coordinates.
  unsigned reference = 0;  ///< The channel that holds a depth to compare with, or 0.
  bool normalized = true;  ///< If not, it also has one level.
};

std::span<const Opcode> all_opcodes();
std::span<const TextureTarget> all_targets();

/// Both give null for a name that is not supported.
const Opcode* find_opcode(std::string_view name);
const TextureTarget* find_target(std::string_view name);

}  // namespace dtexl::tgsi
