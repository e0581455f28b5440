#include "models/shader/linker.h"

#include <algorithm>

#include "models/base/units.h"

namespace dtexl::tgsi {
namespace {

bool has_effect(const Node& node) { return node.op.action >= Action::sample; }

/// Returns which values are needed.
std::vector<bool> drop_dead_nodes(Graph& graph) {
  std::vector<std::vector<const Node*>> writers(graph.values.size());
  std::vector<Value> pending = graph.outputs;
  const auto need_sources = [&](const Node& node) {
    pending.insert(pending.end(), node.sources.begin(), node.sources.end());
  };
  for (const Node& node : graph.nodes) {
    if (has_effect(node)) {
      need_sources(node);
    } else {
      writers[node.results[0]].push_back(&node);
    }
  }

  std::vector<bool> needed(graph.values.size());
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    if (needed[value]) continue;
    needed[value] = true;
    for (const Node* writer : writers[value]) need_sources(*writer);
  }
  std::erase_if(graph.nodes, [&](const Node& node) { return !has_effect(node) && !needed[node.results[0]]; });
  return needed;
}

/// For each node, the values whose planes are free once it has read them.
std::vector<std::vector<Value>> find_last_reads(const Graph& graph) {
  const unsigned count = graph.nodes.size();
  std::vector<unsigned> loop_end(count), open;
  for (unsigned i = 0; i < count; ++i) {
    if (graph.nodes[i].op.action == Action::begin_loop) open.push_back(i);
    if (graph.nodes[i].op.action != Action::end_loop) continue;
    loop_end[open.back()] = i;
    open.pop_back();
  }

  const unsigned nowhere = count;
  std::vector<unsigned> born(graph.values.size(), nowhere), last(graph.values.size(), nowhere);
  for (unsigned i = 0; i < count; ++i) {
    const Node& node = graph.nodes[i];
    if (node.op.action == Action::begin_loop) open.push_back(i);
    if (node.op.action == Action::end_loop) open.pop_back();
    for (const Value value : node.sources) {
      if (born[value] == nowhere) continue;
      // A value from before a loop must last through every iteration.
      const auto loop = std::ranges::upper_bound(open, born[value]);
      last[value] = loop == open.end() ? i : loop_end[*loop];
    }
    for (const Value value : node.results) born[value] = std::min(born[value], i);
  }
  for (const Value value : graph.outputs) last[value] = nowhere;

  std::vector<std::vector<Value>> last_reads(count);
  for (Value value = 0; value < graph.values.size(); ++value) {
    const ValueInfo& info = graph.values[value];
    if (last[value] != nowhere && !info.uniform && info.array_length == 0)
      last_reads[last[value]].push_back(value);
  }
  return last_reads;
}

/// With no lane running, the next operation that matters is the one that ends the branch or the loop's body.
void resolve_jumps(std::vector<Op>& ops) {
  std::vector<std::uint32_t> ends;
  for (std::uint32_t i = ops.size(); i-- > 0;) {
    Op& op = ops[i];
    op.skip = ends.empty() ? i + 1 : ends.back();
    if (op.action == Action::end_if || op.action == Action::end_loop) ends.push_back(i);
    if (op.action == Action::begin_else) ends.back() = i;
    if (op.action == Action::begin_loop) ops[ends.back()].detail = i + 1;
    if (op.action == Action::begin_if || op.action == Action::begin_loop) ends.pop_back();
  }
}

class Linker {
public:
  explicit Linker(Graph graph)
      : graph_(std::move(graph)),
        needed_(drop_dead_nodes(graph_)),
        offsets_(graph_.values.size(), unplaced) {}

  Code link() && {
    place_uniforms();
    for (const Value input : graph_.inputs) {
      if (needed_[input]) place(input);
      code_.inputs.push_back(needed_[input] ? plane_of(input) : unread_plane);
    }
    code_.reads = std::move(graph_.reads);
    const auto last_reads = find_last_reads(graph_);
    for (std::size_t i = 0; i < graph_.nodes.size(); ++i) {
      // Every operation allows a result to take the place of a source.
      for (const Value value : last_reads[i]) free_planes_.push_back(plane_of(value));
      append(graph_.nodes[i]);
    }
    for (const Value output : graph_.outputs) code_.outputs.push_back(plane_of(output));
    resolve_jumps(code_.ops);
    return std::move(code_);
  }

private:
  static constexpr std::uint32_t unplaced = ~0U;

  void place_uniforms() {
    offsets_[no_value] = offsets_[zero] = zero_plane * batch_lanes;
    offsets_[one] = one_plane * batch_lanes;
    std::uint32_t end = fixed_planes * batch_lanes;
    for (Value value = one + 1; value < graph_.values.size(); ++value) {
      if (needed_[value] && graph_.values[value].uniform)
        offsets_[value] = std::exchange(end, end + widest_lanes);
    }
    code_.planes = divide_up(end, batch_lanes);
    for (const auto& [bits, value] : graph_.literals) {
      if (needed_[value]) code_.literals.push_back({offsets_[value], bits});
    }
    for (const auto& [where, value] : graph_.constants) {
      if (needed_[value]) code_.constants.push_back({offsets_[value], where.first, where.second});
    }
  }

  void place(Value value) {
    const std::uint32_t length = graph_.values[value].array_length;
    if (length == 0 && !free_planes_.empty()) {
      offsets_[value] = free_planes_.back() * batch_lanes;
      free_planes_.pop_back();
    } else {
      offsets_[value] = code_.planes * batch_lanes;
      code_.planes += std::max(length, 1U);
    }
  }

  std::uint32_t plane_of(Value value) const {
    return value == no_value || !needed_[value] ? no_plane : offsets_[value] / batch_lanes;
  }

  void append(const Node& node) {
    for (const Value value : node.results) {
      if (needed_[value] && offsets_[value] == unplaced) place(value);
    }
    Op op = node.op;
    if (op.action == Action::sample) {
      const auto plane = [this](Value value) { return plane_of(value); };
      std::ranges::transform(node.sources, code_.reads[op.detail].in.begin(), plane);
      std::ranges::transform(node.results, code_.reads[op.detail].out.begin(), plane);
    } else {
      std::ranges::transform(node.sources, op.source.begin(), [this](Value value) {
        return Operand{offsets_[value], graph_.values[value].uniform ? 0 : ~0U};
      });
      if (!node.results.empty()) op.result = offsets_[node.results[0]];
    }
    const bool uniform = !has_effect(node) && graph_.values[node.results[0]].uniform;
    (uniform ? code_.uniform_ops : code_.ops).push_back(op);
  }

  Graph graph_;
  std::vector<bool> needed_;
  std::vector<std::uint32_t> offsets_;
  std::vector<std::uint32_t> free_planes_;
  Code code_;
};

}  // namespace

Code link(Graph graph) { return Linker{std::move(graph)}.link(); }

}  // namespace dtexl::tgsi
