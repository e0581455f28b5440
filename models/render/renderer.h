#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "models/base/memory_view.h"
#include "models/render/job.h"
#include "models/render/record.h"

namespace dtexl {

struct RenderOptions {
  unsigned tile_px = 32;  ///< A power of two from 8 to 128.
  unsigned threads = 1;   ///< Host threads, the caller's included. Results do not depend on it.
  bool record = true;     ///< If false, records hold only the stores.
};

/// Throws JobFault unless the header is one that this version can run.
void check_job(const dtexl_job& job);

/// Turns passes into pixels and work records. It never writes simulated memory: its caller applies the
/// stores. Anything malformed throws JobFault, after which the next pass can begin.
class Renderer {
public:
  explicit Renderer(const RenderOptions& options);
  ~Renderer();

  /// Runs the pass's geometry and bins it. The bytes behind `memory` must stay until end_pass,
  /// and only this pass's stores may change them. A pass that samples its target sees it as it is now.
  void begin_pass(const dtexl_pass& pass, const MemoryView& memory);

  const GeometryRecord& geometry() const;

  /// The attachments that the pass stores to.
  std::vector<AddressRange> written() const;

  /// Starts rendering the tiles in this order, a bounded distance ahead of next_tile.
  void start_tiles(std::span<const std::uint32_t> order);

  /// The next tile of the order. Hand it back to reuse its memory.
  std::unique_ptr<TileRecord> next_tile();
  void recycle(std::unique_ptr<TileRecord> record);

  /// Stops the workers, even with tiles left, and gives the queries over the tiles that were taken.
  std::vector<QueryResult> end_pass();

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace dtexl
