#include "models/shader/register_map.h"

#include <algorithm>

namespace dtexl::tgsi {
namespace {

Value unwritten(File file, unsigned component) { return file == out_file && component == w ? one : zero; }

}  // namespace

RegisterMap::RegisterMap(const Assembly& assembly, Builder& builder) : assembly_(assembly), b_(builder) {
  for (const File file : {in_file, system_file, out_file, temp_file, address_file}) {
    slots_[file].assign(assembly.declared[file].size(), {{{}, {}, {}, {unwritten(file, w)}}});
    add_arrays(file);
  }
  add_inputs(in_file);
  add_inputs(system_file);
}

void RegisterMap::add_arrays(File file) {
  for (const Range range : indexed_ranges(assembly_, file)) {
    Array& array = arrays_[file].emplace_back(Array{range, {}});
    for (unsigned c = x; c <= w; ++c)
      array.columns[c] = b_.array(range.end - range.first, unwritten(file, c));
  }
}

void RegisterMap::add_inputs(File file) {
  for (unsigned i = 0; i < assembly_.declared[file].size(); ++i) {
    const auto& port = assembly_.declared[file][i];
    if (!port) continue;
    std::array<Value, 4> values{b_.make(), b_.make(), b_.make(), b_.make()};
    b_.graph.inputs.insert(b_.graph.inputs.end(), values.begin(), values.end());

    const Semantic semantic = port->semantic;
    if (semantic == Semantic::face) {
      // As a system value it is a Boolean.
      values = {file == system_file ? b_(Alu::less, zero, values[x]) : values[x], zero, zero, one};
    } else if (semantic == Semantic::vertex_id || semantic == Semantic::instance_id ||
               semantic == Semantic::primitive_id) {
      values.fill(Value{values[x]});
    }
    const Place place = locate(direct(file, i));
    for (unsigned c = x; c <= w; ++c) write(place, c, values[c]);
  }
}

const RegisterMap::Array* RegisterMap::array_at(File file, int index) const {
  const auto i = static_cast<unsigned>(index);
  const auto array =
      std::ranges::upper_bound(arrays_[file], i, {}, [](const Array& a) { return a.range.end; });
  return array != arrays_[file].end() && array->range.first <= i ? &*array : nullptr;
}

Value RegisterMap::evaluate(const Index& index, unsigned first) {
  const Value offset = b_.literal(static_cast<unsigned>(index.offset) - first);
  if (!index.indirect) return offset;
  const Indirect& indirect = *index.indirect;
  const Value address = read(locate(direct(indirect.file, indirect.index)), indirect.component);
  return offset == zero ? b_.snapshot(address) : b_(Alu::int_add, address, offset);
}

RegisterMap::Place RegisterMap::locate(const Register& r) {
  Place place{r.file, r.index.offset, r.buffer.offset};
  if (r.file < lane_files) {
    if (r.index.indirect) place.index = static_cast<int>(r.reach.first);
    if (const Array* array = array_at(r.file, place.index))
      place.element = evaluate(r.index, array->range.first);
  } else if (r.index.indirect || r.buffer.indirect) {
    place.element = evaluate(r.index, 0);
    place.buffer_value = r.file == constant_file ? evaluate(r.buffer, 0) : no_value;
  }
  return place;
}

Value RegisterMap::read(const Place& place, unsigned component) {
  if (place.file < lane_files) {
    if (place.element == no_value) return slots_[place.file][place.index][component].value;
    return b_.load(array_at(place.file, place.index)->columns[component], place.element);
  }
  if (place.element != no_value) {
    const Action action = place.file == constant_file ? Action::load_constant : Action::load_immediate;
    return b_.evaluate({.action = action, .component = static_cast<std::uint8_t>(component)},
                       {place.element, place.buffer_value});
  }
  if (place.file == immediate_file) return b_.literal(assembly_.immediates[place.index][component]);
  const auto index = static_cast<std::uint32_t>(place.index);
  return index <= UINT32_MAX / 4 ? b_.constant(place.buffer, 4 * index + component) : zero;
}

void RegisterMap::write(const Place& place, unsigned component, Value value) {
  if (place.element != no_value)
    return b_.store(array_at(place.file, place.index)->columns[component], place.element, value);
  Slot& slot = slots_[place.file][place.index][component];
  slot.value = value;
  if (slot.home != no_value) b_.emit({.action = Action::select_active}, {slot.home}, {value, slot.home});
}

template <class Visit>
void RegisterMap::for_each_written(std::span<const Instruction> instructions, const Visit& visit) {
  for (const Instruction& instruction : instructions) {
    const Register& r = instruction.destination;
    if (instruction.write_mask == 0 || r.index.indirect || array_at(r.file, r.index.offset) != nullptr)
      continue;
    for (unsigned c = x; c <= w; ++c) {
      if (instruction.writes(c)) visit(slots_[r.file][r.index.offset][c]);
    }
  }
}

void RegisterMap::diverge(std::span<const Instruction> region) {
  divergent_ = true;
  for_each_written(region, [&](Slot& slot) {
    if (slot.home != no_value) return;
    slot.home = b_.copy(slot.value);
    b_.graph.values[slot.home].variable = true;
    housed_.push_back(&slot);
  });
}

void RegisterMap::join(std::span<const Instruction> instructions) {
  for_each_written(instructions, [](Slot& slot) { slot.value = slot.home; });
}

void RegisterMap::converge() {
  divergent_ = false;
  for (Slot* slot : housed_) {
    b_.graph.values[slot->home].variable = false;
    *slot = {.value = slot->home};
  }
  housed_.clear();
}

}  // namespace dtexl::tgsi
