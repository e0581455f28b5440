#pragma once

#include <memory>
#include <optional>

#include "platform/virgl/batcher.h"

namespace dtexl::virgl {

/// A query whose result the program may come to read.
struct QueryAnswer {
  Held counter;            ///< Null if the query saw no draw, or is a timer.
  bool predicate = false;  ///< Whether any fragment passed, instead of how many.
  std::uint32_t offset = 0;
};

/// A program's buffer. Its bytes stay here, and go to the backend when a draw first reads them.
class Buffer {
public:
  Buffer(std::uint64_t bytes, Batcher& batcher);
  ~Buffer();

  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Null until a draw first reads it.
  [[nodiscard]] const Held& id() const { return id_; }

  /// Each throws InputError for a range that is not within the buffer.
  void check(std::uint64_t offset, std::uint64_t bytes) const;
  void write(std::uint64_t offset, ByteSpan data);
  ByteSpan read(std::uint64_t offset, std::uint64_t bytes);

  /// Returns a buffer of the backend in which these bytes are up to date, for a draw of `pass` to read.
  /// It is a new one if they replace bytes that an earlier draw of the pass reads.
  ResourceId upload(std::uint64_t begin, std::uint64_t end, Store& store, OpenPass& pass);

  /// The same, for a draw that may write these bytes.
  ResourceId stream_into(std::uint64_t begin, std::uint64_t end, Store& store, OpenPass& pass);

  /// Takes back what draws have written, which may end the open pass. It must precede `upload`.
  void settle();

  std::optional<QueryAnswer> answer;
  bool is_fence = false;

private:
  struct Ranges;

  Batcher& batcher_;
  std::uint64_t size_;
  Bytes bytes_;  ///< Ends at the last byte used so far.
  Held id_;
  std::unique_ptr<Ranges> ranges_;
};

}  // namespace dtexl::virgl
