#include "models/shader/builder.h"

#include <algorithm>

namespace dtexl::tgsi {

Value Builder::make(const ValueInfo& info) {
  graph.values.push_back(info);
  return graph.values.size() - 1;
}

Value Builder::literal(std::uint32_t bits) {
  if (bits == 0) return zero;
  if (bits == std::bit_cast<std::uint32_t>(1.0F)) return one;
  Value& value = graph.literals[bits];
  if (value == no_value) value = make({.uniform = true});
  return value;
}

Value Builder::constant(std::uint32_t buffer, std::uint32_t word) {
  Value& value = graph.constants[{buffer, word}];
  if (value == no_value) value = make({.uniform = true});
  return value;
}

Value Builder::operator()(Alu alu, Value a, Value b, Value c) {
  if (alu == Alu::move) return a;
  if (alu == Alu::add) {  // TGSI has no subtraction
    if (graph.values[a].negation_of != no_value) std::swap(a, b);
    if (const Value negated = graph.values[b].negation_of; negated != no_value)
      return evaluate({.alu = Alu::subtract}, {a, negated});
  }
  const Value result = evaluate({.alu = alu}, {a, b, c});
  if (alu == Alu::negate && !graph.values[a].variable) graph.values[result].negation_of = a;
  return result;
}

Value Builder::evaluate(const Op& op, std::vector<Value> sources) {
  const bool uniform = std::ranges::all_of(sources, [&](Value v) { return graph.values[v].uniform; });
  const Value result = make({.uniform = uniform});
  emit(op, {result}, std::move(sources));
  return result;
}

void Builder::emit(const Op& op, std::vector<Value> results, std::vector<Value> sources) {
  graph.nodes.push_back({op, std::move(results), std::move(sources)});
}

Value Builder::array(std::uint32_t length, Value fill) {
  const Value result = make({.array_length = length});
  emit({.action = Action::fill_array, .detail = length}, {result}, {fill});
  return result;
}

Value Builder::load(Value array, Value index) {
  return evaluate({.action = Action::load_element, .detail = graph.values[array].array_length},
                  {array, index});
}

void Builder::store(Value array, Value index, Value value) {
  emit({.action = Action::store_element, .detail = graph.values[array].array_length}, {array},
       {value, index});
}

Value Builder::copy(Value value) {
  const Value result = make();
  emit({.alu = Alu::move}, {result}, {value});
  return result;
}

Value Builder::in_plane(Value value) {
  return value > one && graph.values[value].uniform ? copy(value) : value;
}

}  // namespace dtexl::tgsi
