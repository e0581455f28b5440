#include "models/scheduling/scheduler.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "models/scheduling/grouping.h"

namespace dtexl {
namespace {

template <class Policy>
const Policy& find_policy(std::span<const Policy> table, const std::string& name, const std::string& key) {
  std::string names;
  for (const Policy& policy : table) {
    if (policy.name == name) return policy;
    names.append(names.empty() ? "" : ", ").append(policy.name);
  }
  throw ConfigConflict({key}, fmt::format("{} is \"{}\"; choose from {}", key, name, names));
}

std::vector<std::uint8_t> group_quads(const Grouping& grouping, unsigned cores, unsigned side) {
  if (!std::has_single_bit(cores) || cores > grouping.most_cores) {
    throw ConfigConflict(
        {"scheduler.grouping", "gpu.cores"},
        fmt::format(
            "scheduler.grouping \"{}\" has no form for {} cores; set gpu.cores to a power of two up to {}",
            grouping.name, cores, grouping.most_cores));
  }
  std::vector<std::uint8_t> subtiles;
  for (unsigned y = 0; y < side; ++y) {
    for (unsigned x = 0; x < side; ++x) subtiles.push_back(grouping.subtile({x, y, side}, cores));
  }
  for (unsigned subtile = 0; subtile < cores; ++subtile) {
    if (std::ranges::count(subtiles, subtile) * cores == std::ssize(subtiles)) continue;
    throw ConfigConflict({"scheduler.grouping", "gpu.cores", "tile.size_px"},
                         fmt::format("scheduler.grouping \"{}\" cannot share a tile of {} pixels evenly "
                                     "among {} cores; raise tile.size_px or lower gpu.cores",
                                     grouping.name, 2 * side, cores));
  }
  return subtiles;
}

}  // namespace

void SchedulerConfig::describe(ParameterVisitor& v) {
  v.policy(grouping, {.name = "grouping", .doc = "How a tile's quads are split into subtiles."}, groupings());
  v.policy(tile_order, {.name = "tile_order", .doc = "The order in which tiles are drawn."}, tile_orders());
  v.policy(assignment, {.name = "assignment", .doc = "Which core takes each subtile, from tile to tile."},
           assignments());
  v.choice(dispatch, {.name = "dispatch", .source = Source::published, .doc = "What a core is given."},
           {{"subtiles", "Its share of every tile, by the grouping and the assignment."},
            {"tiles", "Whole tiles, as it has room, through a tile fetcher and rasterizer of its own."}});
}

Scheduler::Scheduler(const SchedulerConfig& config, unsigned cores, unsigned tile_px)
    : tile_quads_(tile_px / 2),
      order_(&find_policy(tile_orders(), config.tile_order, "scheduler.tile_order")),
      assignment_(&find_policy(assignments(), config.assignment, "scheduler.assignment")) {
  if (!std::has_single_bit(tile_px) || tile_px < 8) {
    throw ConfigConflict({"tile.size_px"},
                         fmt::format("tile.size_px is {}; set it to a power of two, 8 or more", tile_px));
  }
  subtiles_ =
      group_quads(find_policy(groupings(), config.grouping, "scheduler.grouping"), cores, tile_quads_);
  shapes_ = subtile_shapes(subtiles_, tile_quads_);
}

std::vector<TileVisit> Scheduler::visits(unsigned columns, unsigned rows) const {
  const TileWalk walk = order_->walk(static_cast<int>(columns), static_cast<int>(rows));
  std::vector<TileVisit> result(walk.size());
  SubtileMap cores;
  std::iota(cores.begin(), cores.end(), 0);
  for (std::size_t i = 0; i < walk.size(); ++i) {
    if (i != 0) {
      cores = assignment_->next(cores, {walk[i].x - walk[i - 1].x, walk[i].y - walk[i - 1].y, i}, shapes_);
    }
    result[i] = {walk[i].y * columns + walk[i].x, cores};
  }
  return result;
}

}  // namespace dtexl
