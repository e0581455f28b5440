#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "models/base/parameters.h"
#include "models/scheduling/assignment.h"
#include "models/scheduling/tile_order.h"

namespace dtexl {

enum class Dispatch { subtiles, tiles };

struct SchedulerConfig {
  std::string grouping = "fg-xshift2";
  std::string tile_order = "z-order";
  std::string assignment = "const";
  Dispatch dispatch = Dispatch::subtiles;

  void describe(ParameterVisitor& v);
};

/// One step of a pass's walk over its tiles.
struct TileVisit {
  std::uint32_t tile = 0;                      ///< row * columns + column
  std::array<std::uint8_t, max_cores> core{};  ///< For each subtile.
};

/// Decides which core shades each quad, by joining a grouping, a tile order and an assignment.
class Scheduler {
public:
  /// Throws ConfigConflict if a policy has no form for this many cores, or for a tile this small.
  Scheduler(const SchedulerConfig& config, unsigned cores, unsigned tile_px);

  /// x and y count quads within the tile.
  unsigned subtile(unsigned x, unsigned y) const { return subtiles_[y * tile_quads_ + x]; }

  std::vector<TileVisit> visits(unsigned columns, unsigned rows) const;

private:
  unsigned tile_quads_;
  std::vector<std::uint8_t> subtiles_;
  SubtileShapes shapes_;
  const TileOrder* order_;
  const Assignment* assignment_;
};

}  // namespace dtexl
