#include "models/render/recorded_pass.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <type_traits>

// The bytes are a word that says where the trailer starts, the tiles, and the trailer: the geometry, what the
// pass writes, its queries and each tile's offset. An array is its length and its elements, padded to a word.

namespace dtexl {
namespace {

using Word = std::uint64_t;

// Structured bindings name every member, so a record that gains one fails to compile here.
void log_arrays(auto& log, auto& visit) {
  auto& [runs, lines] = log;
  visit(runs, lines);
}

void traffic_arrays(auto& traffic, auto& visit) {
  auto& [loads, stores, bytes] = traffic;
  visit(loads, stores, bytes);
}

void tile_arrays(auto& record, auto& visit) {
  auto& [tile, primitives, quads, log, color, depth, shaded] = record;
  visit(primitives, quads, shaded);
  log_arrays(log, visit);
  traffic_arrays(color, visit);
  traffic_arrays(depth, visit);
}

void geometry_arrays(auto& record, auto& visit) {
  auto& [draws, groups, fetches, log, assembled, binned, tiles, streamed, streamed_bytes] = record;
  visit(draws, groups, fetches, assembled, binned, tiles, streamed, streamed_bytes);
  log_arrays(log, visit);
}

struct ArrayWriter {
  std::span<std::uint8_t> bytes;
  Word offset = sizeof(Word);

  bool fits() const { return offset <= bytes.size(); }
  void operator()(const auto&... arrays) { (put(arrays), ...); }

  template <class T>
  void put(const std::vector<T>& array) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= sizeof(Word));
    const Word length = array.size(), start = offset;
    offset += sizeof length + round_up(length * sizeof(T), sizeof(Word));
    if (!fits()) return;
    std::memcpy(&bytes[start], &length, sizeof length);
    std::ranges::copy(array, reinterpret_cast<T*>(&bytes[start] + sizeof length));
  }
};

struct ArrayReader {
  const std::uint8_t* next;

  Word word() {
    Word value = 0;
    std::memcpy(&value, next, sizeof value);
    next += sizeof value;
    return value;
  }

  void operator()(auto&... arrays) { (get(arrays), ...); }

  template <class T>
  void get(std::vector<T>& array) {
    const Word length = word();
    const T* first = reinterpret_cast<const T*>(next);
    array.assign(first, first + length);
    next += round_up(length * sizeof(T), sizeof(Word));
  }
};

}  // namespace

bool record_pass(RecordSource& source, std::uint32_t tiles, std::span<std::uint8_t> bytes) {
  std::vector<std::uint32_t> order(tiles);
  std::iota(order.begin(), order.end(), 0);
  source.start_tiles(order);
  ArrayWriter writer{bytes};
  std::vector<Word> tile_offsets;
  while (tile_offsets.size() < tiles && writer.fits()) {
    tile_offsets.push_back(writer.offset);
    std::unique_ptr<TileRecord> record = source.next_tile();
    tile_arrays(*record, writer);
    source.recycle(std::move(record));
  }
  const Word trailer = writer.offset;
  geometry_arrays(source.geometry(), writer);
  writer(source.written());
  writer(source.end_pass(), tile_offsets);
  if (writer.fits()) std::memcpy(bytes.data(), &trailer, sizeof trailer);
  return writer.fits();
}

void RecordedPass::begin_pass(const dtexl_pass&, const MemoryView&) {
  ArrayReader reader{&bytes_[ArrayReader{bytes_.data()}.word()]};
  geometry_arrays(geometry_, reader);
  reader(written_, queries_, tile_offsets_);
}

void RecordedPass::start_tiles(std::span<const std::uint32_t> order) {
  order_.assign(order.begin(), order.end());
  taken_ = 0;
}

std::unique_ptr<TileRecord> RecordedPass::next_tile() {
  if (spare_.empty()) spare_.push_back(std::make_unique<TileRecord>());
  std::unique_ptr<TileRecord> record = std::move(spare_.back());
  spare_.pop_back();
  record->tile = order_.at(taken_++);
  ArrayReader reader{&bytes_[tile_offsets_.at(record->tile)]};
  tile_arrays(*record, reader);
  return record;
}

}  // namespace dtexl
