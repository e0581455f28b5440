#pragma once

#include <bit>
#include <map>
#include <utility>
#include <vector>

#include "models/shader/code.h"

namespace dtexl::tgsi {

/// A scalar in every lane, or an array of them. It indexes Graph::values.
using Value = std::uint32_t;
inline constexpr Value no_value = 0, zero = 1, one = 2;

struct ValueInfo {
  bool uniform = false;
  bool variable = false;  ///< Later operations may still write it.
  std::uint32_t array_length = 0;
  Value negation_of = no_value;
};

/// An operation whose values have no places yet.
struct Node {
  Op op;
  std::vector<Value> results;
  std::vector<Value> sources;
};

/// A program as scalar operations on values, before the dead ones are dropped.
struct Graph {
  std::vector<ValueInfo> values{{.uniform = true}, {.uniform = true}, {.uniform = true}};
  std::vector<Node> nodes;
  std::vector<TextureRead> reads;
  std::map<std::uint32_t, Value> literals;                             ///< By bits.
  std::map<std::pair<std::uint32_t, std::uint32_t>, Value> constants;  ///< By buffer and word.
  std::vector<Value> inputs, outputs;                                  ///< Four for each port.
};

/// Appends to a graph.
class Builder {
public:
  Graph graph;

  Value make(const ValueInfo& info = {});
  Value literal(std::uint32_t bits);
  Value number(float value) { return literal(std::bit_cast<std::uint32_t>(value)); }
  Value constant(std::uint32_t buffer, std::uint32_t word);

  Value operator()(Alu alu, Value a, Value b = no_value, Value c = no_value);

  /// An operation with one new result, which is uniform if all the sources are.
  Value evaluate(const Op& op, std::vector<Value> sources);
  void emit(const Op& op, std::vector<Value> results, std::vector<Value> sources);

  /// An array of each lane's own, filled with zero or one, and its elements.
  Value array(std::uint32_t length, Value fill);
  Value load(Value array, Value index);
  void store(Value array, Value index, Value value);

  /// A copy in a plane of its own.
  Value copy(Value value);
  /// The value, or a copy if it does not fill a plane.
  Value in_plane(Value value);
  /// The value, or a copy if it may change.
  Value snapshot(Value value) { return graph.values[value].variable ? copy(value) : value; }
};

}  // namespace dtexl::tgsi
