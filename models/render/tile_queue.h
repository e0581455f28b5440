#pragma once

#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "models/render/renderer.h"
#include "models/render/tile_renderer.h"

namespace dtexl::render {

/// Renders a pass's tiles on several threads, a bounded distance ahead, and hands them over in order.
/// Only one thread, the caller, uses it.
class TileQueue {
public:
  explicit TileQueue(const RenderOptions& options);
  ~TileQueue();

  void start(const DecodedPass& pass, const Geometry& geometry, std::span<const std::uint32_t> order);

  /// Adds the tile's fragments to `queries`. Throws what rendering the tile threw.
  std::unique_ptr<TileRecord> next(std::vector<QueryResult>& queries);
  void recycle(std::unique_ptr<TileRecord> record);

  /// Returns once no worker is using the pass.
  void stop();

private:
  using Lock = std::unique_lock<std::mutex>;

  struct Slot {
    bool ready = false;
    std::unique_ptr<TileRecord> record;
    std::vector<QueryCount> queries;
    std::exception_ptr failure;
  };

  bool can_claim() const { return claimed_ < order_.size() && claimed_ < taken_ + slots_.size(); }
  void render_one(TileRenderer& renderer, Lock& lock);
  void work(TileRenderer& renderer, const std::stop_token& stop);

  std::vector<std::unique_ptr<TileRenderer>> renderers_;  ///< The caller's comes first.
  std::mutex mutex_;
  std::condition_variable_any has_room_;
  std::condition_variable has_tile_;
  const DecodedPass* pass_ = nullptr;
  const Geometry* geometry_ = nullptr;
  std::vector<std::uint32_t> order_;
  std::size_t claimed_ = 0, taken_ = 0;  ///< Places in the order.
  unsigned rendering_ = 0;
  std::vector<Slot> slots_;  ///< A ring. From its claim until it is ready, a slot belongs to its renderer.
  std::vector<std::unique_ptr<TileRecord>> spare_;
  std::vector<std::jthread> workers_;  ///< Last, so that they are joined before the rest goes.
};

}  // namespace dtexl::render
