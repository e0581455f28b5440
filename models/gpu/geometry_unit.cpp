#include "models/gpu/geometry_unit.h"

namespace dtexl {

GeometryUnit::GeometryUnit(const sc_core::sc_module_name& name, Clock& clock, const GpuConfig& config,
                           CounterRegistry& counters)
    : sc_module(name),
      Clocked(clock),
      to_vertex_cache("to_vertex_cache", clock, *this),
      lines_(config.geometry.groups_in_flight),
      group_{counters, "geometry"} {
  Clocked& unit = *this;
  for (unsigned core = 0; core < config.gpu.cores; ++core) {
    to_cores.emplace_back(fmt::format("to_core{}", core), unit);
    from_cores.emplace_back(fmt::format("from_core{}", core), unit, config.geometry.groups_in_flight);
  }
}

void GeometryUnit::step(Cycle now) {
  const PassItem* pass = from_command_processor.peek(now);
  if (pass == nullptr) return;
  const GeometryRecord& geometry = *pass->geometry;

  for (; from_cores[at_.shaded % from_cores.size()].peek(now) != nullptr; ++at_.shaded) {
    vertices_ += from_cores[at_.shaded % from_cores.size()].take(now).group->vertices;
  }
  if (pass->control->stopped) return give_up(now);
  assemble(*pass, now);
  fetch(geometry, now);
  dispatch(geometry, now);

  if (at_.assembled == geometry.assembled.size() && at_.shaded == geometry.groups.size()) end_pass(now);
}

/// Waits only for the lines that it has asked for, and for the groups that the cores have.
void GeometryUnit::give_up(Cycle now) {
  const auto arrived = [&](const Answers& lines) { return reached(lines.complete(), now); };
  if (at_.shaded == at_.dispatched && std::ranges::all_of(lines_, arrived)) end_pass(now);
}

void GeometryUnit::end_pass(Cycle now) {
  if (!to_tiler.has_room(now)) return;
  const PassItem pass = from_command_processor.take(now);
  to_tiler.send({pass, static_cast<std::uint32_t>(pass.geometry->binned.size())}, now);
  at_ = {};
}

void GeometryUnit::fetch(const GeometryRecord& geometry, Cycle now) {
  while (at_.fetched < geometry.groups.size() &&
         at_.fetched < std::min(at_.shaded, at_.needed) + lines_.size()) {
    const VertexGroup& group = geometry.groups[at_.fetched];
    if (at_.fetched_lines == group.fetch_count) {
      ++at_.fetched;
      at_.fetched_lines = 0;
      continue;
    }
    if (!to_vertex_cache.ready() || !fetch_rate_.take(now)) return;
    const std::size_t place = at_.fetched % lines_.size();
    lines_[place].expect(
        to_vertex_cache.read_line(geometry.fetches[group.first_fetch + at_.fetched_lines++], place));
  }
}

void GeometryUnit::dispatch(const GeometryRecord& geometry, Cycle now) {
  for (; at_.dispatched < at_.fetched; ++at_.dispatched) {
    StreamOutput<VertexItem>& core = to_cores[at_.dispatched % to_cores.size()];
    if (geometry.groups[at_.dispatched].after > at_.shaded) return;
    if (!reached(lines_[at_.dispatched % lines_.size()].complete(), now)) return;
    if (!core.has_room(now) || !dispatch_rate_.take(now)) return;
    core.send({&geometry, &geometry.groups[at_.dispatched]}, now);
  }
}

void GeometryUnit::assemble(const PassItem& pass, Cycle now) {
  while (at_.assembled < pass.geometry->assembled.size()) {
    const AssembledPrimitive& primitive = pass.geometry->assembled[at_.assembled];
    at_.needed = std::max(at_.needed, primitive.last_group);
    if (primitive.last_group >= at_.shaded) return;
    if ((primitive.survivors != 0 && !to_tiler.has_room(now)) || !assembly_rate_.take(now)) return;

    if (primitive.survivors == 0) {
      ++culled_;
    } else {
      to_tiler.send({pass, at_.binned++}, now);
      if (++at_.sent_survivors < primitive.survivors) continue;
    }
    ++primitives_;
    ++at_.assembled;
    at_.sent_survivors = 0;
  }
  at_.needed = pass.geometry->groups.size();
}

void GeometryUnit::answered(std::uintptr_t tag, Cycle cycle) {
  lines_[tag].arrive(cycle);
  wake(lines_[tag].complete());
}

}  // namespace dtexl
