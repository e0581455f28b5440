#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace dtexl {

struct TilePosition {
  int x, y;
};

using TileWalk = std::vector<TilePosition>;

/// Visits each tile of a grid once.
struct TileOrder {
  std::string_view name;
  TileWalk (*walk)(int columns, int rows);
  std::string_view doc;
};

std::span<const TileOrder> tile_orders();

}  // namespace dtexl
