#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "models/base/memory_view.h"
#include "models/render/job.h"
#include "models/render/record.h"

namespace dtexl {

/// Calls `write(address, bytes)` for all that a pass writes once its tiles are stored.
void for_each_final_write(const GeometryRecord& geometry, std::span<const QueryResult> queries,
                          const auto& write) {
  const std::uint8_t* next = geometry.streamed_bytes.data();
  for (const AddressRange& range : geometry.streamed) {
    write(range.address, std::span(next, range.bytes));
    next += range.bytes;
  }
  for (const QueryResult& query : queries)
    write(query.address, std::span(reinterpret_cast<const std::uint8_t*>(&query.value), sizeof query.value));
}

/// Gives the timed units the work records of a pass. It never writes simulated memory: its caller applies
/// the stores. Anything malformed throws JobFault.
class RecordSource {
public:
  virtual ~RecordSource() = default;

  /// Runs the pass's geometry and bins it. The bytes behind `memory` must stay until end_pass,
  /// and only this pass's stores may change them. A pass that samples its target sees it as it is now.
  virtual void begin_pass(const dtexl_pass& pass, const MemoryView& memory) = 0;

  virtual const GeometryRecord& geometry() const = 0;

  /// The attachments that the pass stores to.
  virtual std::vector<AddressRange> written() const = 0;

  /// Gives the order in which next_tile is to yield the tiles.
  virtual void start_tiles(std::span<const std::uint32_t> order) = 0;

  /// The next tile of the order. Hand it back to reuse its memory.
  virtual std::unique_ptr<TileRecord> next_tile() = 0;
  virtual void recycle(std::unique_ptr<TileRecord> record) = 0;

  /// Stops reading memory until `resume`, which gives a new view of the same addresses. The tiles then go on
  /// from the next. Outside a pass, `pause` does nothing.
  virtual void pause() = 0;
  virtual void resume(const MemoryView& memory) = 0;

  /// Stops reading memory, even with tiles left. If all were taken, it gives the new values of the queries.
  virtual std::vector<QueryResult> end_pass() = 0;
};

}  // namespace dtexl
