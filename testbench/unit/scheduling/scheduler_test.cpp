#include "models/scheduling/scheduler.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "models/scheduling/grouping.h"

namespace dtexl {
namespace {

using testing::ElementsAre;

Scheduler grouped(std::string_view grouping, unsigned cores = 4, unsigned tile_px = 32) {
  return {{.grouping = std::string(grouping)}, cores, tile_px};
}

/// The 4x4 quads of an 8-pixel tile, a word for each row.
std::string pattern(std::string_view grouping, unsigned cores = 4) {
  const Scheduler scheduler = grouped(grouping, cores, 8);
  std::string text;
  for (unsigned i = 0; i < 16; ++i) {
    text += fmt::format("{}{:x}", i != 0 && i % 4 == 0 ? " " : "", scheduler.subtile(i % 4, i / 4));
  }
  return text;
}

TEST(Grouping, FourCorePatterns) {
  EXPECT_EQ(pattern("fg-xshift2"), "0123 2301 0123 2301");
  EXPECT_EQ(pattern("fg-checker"), "0101 2323 0101 2323");
  EXPECT_EQ(pattern("fg-diagonal"), "0123 1230 2301 3012");
  EXPECT_EQ(pattern("fg-antidiagonal"), "0123 3012 2301 1230");
  EXPECT_EQ(pattern("fg-columns"), "0123 0123 0123 0123");
  EXPECT_EQ(pattern("fg-rows"), "0000 1111 2222 3333");
  EXPECT_EQ(pattern("cg-square"), "0011 0011 2233 2233");
  EXPECT_EQ(pattern("cg-triangle"), "0000 1122 1122 3333");
}

TEST(Grouping, OtherCoreCounts) {
  EXPECT_EQ(pattern("fg-xshift2", 2), "0101 1010 0101 1010");
  EXPECT_EQ(pattern("fg-xshift2", 8), "0123 2345 4567 6701");
  EXPECT_EQ(pattern("fg-checker", 2), "0101 1010 0101 1010");
  EXPECT_EQ(pattern("cg-square", 2), "0011 0011 0011 0011");
  EXPECT_EQ(pattern("cg-square", 8), "0123 0123 4567 4567");
  EXPECT_EQ(pattern("cg-columns", 2), "0011 0011 0011 0011");
  EXPECT_EQ(pattern("cg-rows", 2), "0000 0000 1111 1111");
  EXPECT_EQ(pattern("cg-triangle", 2), "0000 1100 1100 1111");
  EXPECT_EQ(pattern("cg-triangle", 8), "0011 2244 3355 6677");
}

/// Which of its eight neighbours share the core of any quad, as (dx, dy).
std::set<std::pair<int, int>> sharing_neighbours(std::string_view grouping, unsigned cores = 4) {
  const Scheduler scheduler = grouped(grouping, cores);
  std::set<std::pair<int, int>> found;
  for (int i = 0; i < 14 * 14 * 9; ++i) {
    const int x = 1 + i / 9 % 14, y = 1 + i / 9 / 14, dx = i % 3 - 1, dy = i / 3 % 3 - 1;
    if (scheduler.subtile(x, y) == scheduler.subtile(x + dx, y + dy)) found.emplace(dx, dy);
  }
  found.erase({0, 0});
  return found;
}

TEST(Grouping, FineGroupsFollowThePublishedNeighbourRules) {
  using testing::Pair;
  for (const unsigned cores : {4, 8, 16}) {
    EXPECT_THAT(sharing_neighbours("fg-xshift2", cores), ElementsAre());
    EXPECT_THAT(sharing_neighbours("fg-checker", cores), ElementsAre());
    EXPECT_THAT(sharing_neighbours("fg-diagonal", cores), ElementsAre(Pair(-1, 1), Pair(1, -1)));
    EXPECT_THAT(sharing_neighbours("fg-antidiagonal", cores), ElementsAre(Pair(-1, -1), Pair(1, 1)));
    EXPECT_THAT(sharing_neighbours("fg-columns", cores), ElementsAre(Pair(0, -1), Pair(0, 1)));
    EXPECT_THAT(sharing_neighbours("fg-rows", cores), ElementsAre(Pair(-1, 0), Pair(1, 0)));
  }
}

bool has_form(std::string_view name, unsigned cores, unsigned tile_px) {
  if (name == "cg-triangle") return cores <= 8;
  return name == "fg-xshift2" || name == "fg-checker" || name == "cg-square" || cores <= tile_px / 2;
}

TEST(Grouping, SharesEveryTileEvenlyOrIsRefused) {
  for (const Grouping& grouping : groupings()) {
    for (unsigned cores = 1; cores <= 16; cores *= 2) {
      for (unsigned side = 4; side <= 64; side *= 2) {
        SCOPED_TRACE(fmt::format("{}, {} cores, {} quads", grouping.name, cores, side));
        if (!has_form(grouping.name, cores, 2 * side)) {
          EXPECT_THROW(grouped(grouping.name, cores, 2 * side), ConfigConflict);
          continue;
        }
        const Scheduler scheduler = grouped(grouping.name, cores, 2 * side);
        std::vector<unsigned> quads(cores);
        for (unsigned i = 0; i < side * side; ++i) ++quads.at(scheduler.subtile(i % side, i / side));
        EXPECT_THAT(quads, testing::Each(side * side / cores));
      }
    }
  }
}

std::vector<std::string> refused_keys(const SchedulerConfig& config, unsigned cores, unsigned tile_px) {
  try {
    const Scheduler scheduler(config, cores, tile_px);
  } catch (const ConfigConflict& conflict) {
    for (const std::string& key : conflict.keys()) EXPECT_THAT(conflict.what(), testing::HasSubstr(key));
    return conflict.keys();
  }
  return {};
}

TEST(Scheduler, RefusalsNameTheirKeys) {
  EXPECT_THAT(refused_keys({"cg-triangle"}, 16, 32), ElementsAre("scheduler.grouping", "gpu.cores"));
  EXPECT_THAT(refused_keys({}, 3, 32), ElementsAre("scheduler.grouping", "gpu.cores"));
  EXPECT_THAT(refused_keys({"cg-rows"}, 8, 8),
              ElementsAre("scheduler.grouping", "gpu.cores", "tile.size_px"));
  EXPECT_THAT(refused_keys({}, 4, 24), ElementsAre("tile.size_px"));
  EXPECT_THAT(refused_keys({.tile_order = "spiral"}, 4, 32), ElementsAre("scheduler.tile_order"));
}

std::vector<unsigned> order(std::string_view name, unsigned columns, unsigned rows) {
  std::vector<unsigned> tiles;
  for (const TileVisit& visit : Scheduler({.tile_order = std::string(name)}, 4, 8).visits(columns, rows)) {
    tiles.push_back(visit.tile);
  }
  return tiles;
}

std::pair<int, int> step_between(unsigned from, unsigned to, unsigned columns) {
  return {static_cast<int>(to % columns - from % columns), static_cast<int>(to / columns - from / columns)};
}

unsigned hilbert_jumps(unsigned columns, unsigned rows) {
  const std::vector<unsigned> tiles = order("hilbert", columns, rows);
  unsigned jumps = 0;
  for (std::size_t i = 1; i < tiles.size(); ++i) {
    const auto [dx, dy] = step_between(tiles[i - 1], tiles[i], columns);
    jumps += std::abs(dx) + std::abs(dy) != 1;
  }
  return jumps;
}

TEST(TileOrder, SmallGrids) {
  EXPECT_THAT(order("scanline", 3, 3), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8));
  EXPECT_THAT(order("s-order", 3, 3), ElementsAre(0, 1, 2, 5, 4, 3, 6, 7, 8));
  EXPECT_THAT(order("z-order", 3, 3), ElementsAre(0, 1, 3, 4, 2, 5, 6, 7, 8));
  EXPECT_THAT(order("hilbert", 4, 4), ElementsAre(0, 4, 5, 1, 2, 3, 7, 6, 10, 11, 15, 14, 13, 9, 8, 12));
}

TEST(TileOrder, VisitsEachTileOnce) {
  for (const TileOrder& policy : tile_orders()) {
    for (const unsigned columns : {0, 1, 2, 7, 8, 9, 23, 2048}) {
      for (const unsigned rows : {1, 3, 8, 17}) {
        std::vector<unsigned> seen(columns * rows);
        for (const unsigned tile : order(policy.name, columns, rows)) ++seen.at(tile);
        EXPECT_EQ(std::ranges::count(seen, 1), columns * rows) << policy.name << columns << "x" << rows;
      }
    }
  }
}

TEST(TileOrder, HilbertFinishesEachAlignedSquareAndTakesBlocksInAnS) {
  const std::vector<unsigned> tiles = order("hilbert", 24, 16);
  for (const unsigned side : {2, 4, 8}) {
    const auto square = [&](unsigned tile) { return std::pair{tile % 24 / side, tile / 24 / side}; };
    for (std::size_t i = 0; i < tiles.size(); ++i) {
      ASSERT_EQ(square(tiles[i]), square(tiles[i - i % (side * side)]));
    }
  }
  std::vector<unsigned> blocks;
  for (std::size_t i = 0; i < tiles.size(); i += 64)
    blocks.push_back(tiles[i] % 24 / 8 + tiles[i] / 24 / 8 * 3);
  EXPECT_THAT(blocks, ElementsAre(0, 1, 2, 5, 4, 3));
}

TEST(TileOrder, HilbertNeverJumpsOnWholeBlocksOrOnALine) {
  for (const unsigned columns : {8, 16, 24, 64}) {
    for (const unsigned rows : {8, 16, 24, 40}) EXPECT_EQ(hilbert_jumps(columns, rows), 0);
  }
  EXPECT_EQ(hilbert_jumps(37, 1), 0);
  EXPECT_EQ(hilbert_jumps(1, 37), 0);
}

TEST(TileOrder, HilbertJumpsAtMostOnceForEachPartialBlockOfTheDefaultScreen) {
  EXPECT_LE(hilbert_jumps(62, 24), 3);
}

/// The cores of the four quadrants of each tile in a row, a word for each tile.
std::string along_a_row(const std::string& assignment, unsigned first, unsigned count) {
  const auto visits = Scheduler({"cg-square", "scanline", assignment}, 4, 32).visits(first + count, 1);
  std::string text;
  for (const auto& [tile, core] : std::span(visits).subspan(first)) {
    text += fmt::format("{}{}{}{}{}", text.empty() ? "" : " ", core[0], core[1], core[2], core[3]);
  }
  return text;
}

TEST(Assignment, AlongARow) {
  EXPECT_EQ(along_a_row("const", 0, 3), "0123 0123 0123");
  EXPECT_EQ(along_a_row("flip", 0, 3), "0123 1032 0123");
  EXPECT_EQ(along_a_row("flip-swap", 0, 5), "0123 1032 0321 3012 0123");
  EXPECT_EQ(along_a_row("flip-rotate", 14, 4), "0123 1032 3210 2301");
}

TEST(Assignment, FlipMirrorsInEachAxisOfAnOddStep) {
  const auto top_left_cores = [](unsigned columns) {
    std::vector<unsigned> cores;
    for (const TileVisit& visit : Scheduler({"cg-square", "scanline", "flip"}, 4, 32).visits(columns, 2)) {
      cores.push_back(visit.core[0]);
    }
    return cores;
  };
  EXPECT_THAT(top_left_cores(2), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(top_left_cores(3), ElementsAre(0, 1, 0, 2, 3, 2));
}

TEST(Assignment, IsAlwaysAPermutation) {
  for (const Grouping& grouping : groupings()) {
    for (const Assignment& assignment : assignments()) {
      for (unsigned cores = 1; cores <= grouping.most_cores; cores *= 2) {
        for (const char* tile_order : {"z-order", "hilbert"}) {
          const Scheduler scheduler({std::string(grouping.name), tile_order, std::string(assignment.name)},
                                    cores, 32);
          for (const TileVisit& visit : scheduler.visits(9, 5)) {
            unsigned seen = 0;
            for (unsigned subtile = 0; subtile < cores; ++subtile) seen |= 1U << visit.core[subtile];
            ASSERT_EQ(seen, (1U << cores) - 1) << grouping.name << " " << assignment.name << " " << cores;
          }
        }
      }
    }
  }
}

struct Edges {
  std::vector<unsigned> kept;  ///< For each core, the edges that it has on both sides.
  unsigned broken = 0;         ///< Pairs of quads that face each other with different cores.
};

/// Looks at the edge between each tile and the next.
Edges shared_edges(const SchedulerConfig& config, unsigned cores = 4, unsigned columns = 62,
                   unsigned rows = 24) {
  const Scheduler scheduler(config, cores, 32);
  const std::vector<TileVisit> visits = scheduler.visits(columns, rows);
  Edges edges{std::vector<unsigned>(cores)};
  for (std::size_t i = 1; i < visits.size(); ++i) {
    const auto [dx, dy] = step_between(visits[i - 1].tile, visits[i].tile, columns);
    if (std::abs(dx) + std::abs(dy) != 1) continue;
    std::set<unsigned> kept;
    for (unsigned along = 0; along < 16; ++along) {
      const unsigned x = dx == 0 ? along : dx > 0 ? 15 : 0;
      const unsigned y = dy == 0 ? along : dy > 0 ? 15 : 0;
      const unsigned core = visits[i - 1].core[scheduler.subtile(x, y)];
      if (core == visits[i].core[scheduler.subtile((x + dx) % 16, (y + dy) % 16)]) {
        kept.insert(core);
      } else {
        ++edges.broken;
      }
    }
    for (const unsigned core : kept) ++edges.kept[core];
  }
  return edges;
}

double unfairness(const Edges& edges) {
  const auto [least, most] = std::ranges::minmax(edges.kept);
  return static_cast<double>(most - least) / most;
}

TEST(Assignment, ConstKeepsNoSharedEdge) {
  for (const char* tile_order : {"z-order", "hilbert", "s-order"}) {
    EXPECT_THAT(shared_edges({"cg-square", tile_order, "const"}).kept, ElementsAre(0, 0, 0, 0));
  }
}

TEST(Assignment, FlipAndFlipSwapKeepEveryEdgeOfASymmetricPattern) {
  for (const char* grouping : {"cg-square", "cg-columns", "cg-rows", "cg-triangle", "fg-checker"}) {
    for (const char* assignment : {"flip", "flip-swap"}) {
      for (const unsigned cores : {4, 8}) {
        EXPECT_EQ(shared_edges({grouping, "hilbert", assignment}, cores, 11, 9).broken, 0) << grouping;
      }
    }
  }
}

TEST(Assignment, FlipFavoursSomeCores) {
  EXPECT_GT(unfairness(shared_edges({"cg-square", "z-order", "flip"})), 0.5);
  EXPECT_GT(unfairness(shared_edges({"cg-square", "hilbert", "flip"})), 0.5);
}

TEST(Assignment, FlipSwapAndFlipRotateShareEdgesFairly) {
  EXPECT_LT(unfairness(shared_edges({"cg-square", "hilbert", "flip-swap"})), 0.02);
  EXPECT_LT(unfairness(shared_edges({"cg-square", "hilbert", "flip-rotate"})), 0.02);
  EXPECT_LT(unfairness(shared_edges({"cg-square", "s-order", "flip-swap"})), 0.02);
}

}  // namespace
}  // namespace dtexl
