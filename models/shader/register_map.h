#pragma once

#include <span>

#include "models/shader/assembly.h"

namespace dtexl::tgsi {

/// Tracks, during decoding, which value each component of each register holds.
///
/// A write only renames, so copies cost nothing. Where lanes may diverge, a component also has a *home*,
/// which each write updates in the running lanes. Reads turn to the home only once paths have joined, so a
/// value that stays within its branch is never masked. Registers that are indexed indirectly live in arrays.
class RegisterMap {
public:
  /// A register whose indirect indices have been evaluated.
  struct Place {
    File file;
    int index;
    int buffer;
    Value element = no_value;  ///< Unless it is a direct access outside any array.
    Value buffer_value = no_value;
  };

  /// Appends the inputs to the builder's graph.
  RegisterMap(const Assembly& assembly, Builder& builder);

  Place locate(const Register& r);
  /// An index as an integer, counted from register `first`.
  Value evaluate(const Index& index, unsigned first);
  Value read(const Place& place, unsigned component);
  /// The value must not be a variable.
  void write(const Place& place, unsigned component, Value value);

  /// Gives a home to all that `region` writes.
  void diverge(std::span<const Instruction> region);
  /// Lanes that did and did not run `instructions` now run together.
  void join(std::span<const Instruction> instructions);
  /// All lanes run again.
  void converge();
  bool divergent() const { return divergent_; }

private:
  struct Slot {
    Value value = zero;
    Value home = no_value;
  };
  struct Array {
    Range range;
    std::array<Value, 4> columns;  ///< One for each component.
  };

  void add_inputs(File file);
  void add_arrays(File file);
  const Array* array_at(File file, int index) const;
  template <class Visit>
  void for_each_written(std::span<const Instruction> instructions, const Visit& visit);

  const Assembly& assembly_;
  Builder& b_;
  std::array<std::vector<std::array<Slot, 4>>, lane_files> slots_;
  std::array<std::vector<Array>, lane_files> arrays_;
  std::vector<Slot*> housed_;
  bool divergent_ = false;
};

}  // namespace dtexl::tgsi
