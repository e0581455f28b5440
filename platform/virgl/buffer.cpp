#include "platform/virgl/buffer.h"

#include <algorithm>
#include <boost/icl/interval_set.hpp>
#include <utility>

namespace dtexl::virgl {
namespace {

using Range = boost::icl::right_open_interval<std::uint64_t>;
using RangeSet = boost::icl::interval_set<std::uint64_t, std::less, Range>;

RangeSet part_of(const RangeSet& set, const Range& range) {
  RangeSet part;
  add_intersection(part, set, range);
  return part;
}

}  // namespace

struct Buffer::Ranges {
  RangeSet stale;     ///< Where the backend's buffer differs from ours.
  RangeSet read;      ///< By the last pass to hold the backend's buffer.
  RangeSet streamed;  ///< Where draws may have made the backend's buffer newer than ours.
};

Buffer::Buffer(std::uint64_t bytes, Batcher& batcher)
    : batcher_(batcher), size_(bytes), ranges_(std::make_unique<Ranges>()) {}
Buffer::~Buffer() = default;

void Buffer::check(std::uint64_t offset, std::uint64_t bytes) const {
  if (offset + bytes > size_)
    throw InputError("{} bytes at offset {} do not lie within a buffer of {} bytes", bytes, offset, size_);
}

ByteSpan Buffer::read(std::uint64_t offset, std::uint64_t bytes) {
  check(offset, bytes);
  settle();
  if (bytes_.size() < offset + bytes) bytes_.resize(offset + bytes);
  return ByteSpan(bytes_).subspan(offset, bytes);
}

void Buffer::write(std::uint64_t offset, ByteSpan data) {
  read(offset, data.size());
  std::ranges::copy(data, bytes_.data() + offset);
  ranges_->stale += Range(offset, offset + data.size());
}

ResourceId Buffer::upload(std::uint64_t begin, std::uint64_t end, Store& store, OpenPass& pass) {
  auto& [stale, read, streamed] = *ranges_;
  const Range range(begin, std::min(end, size_));
  if (!id_ || !pass.holds(*id_)) read.clear();

  const bool rename = intersects(read, part_of(stale, range));
  if (rename) {
    pass.add_retained(size_);
    stale = RangeSet(Range(0, bytes_.size()));
    read.clear();
  }
  if (rename || !id_) id_ = store.create(CreateBuffer{.bytes = size_});

  for (const Range& part : part_of(stale, range))
    store.backend().apply(
        WriteBuffer{*id_, part.lower(), share_bytes(ByteSpan(bytes_).subspan(part.lower(), length(part)))});
  stale -= range;
  read += range;
  return pass.hold(id_);
}

ResourceId Buffer::stream_into(std::uint64_t begin, std::uint64_t end, Store& store, OpenPass& pass) {
  // With nothing left stale, no later draw can rename the buffer before it has settled.
  const ResourceId id = upload(0, size_, store, pass);
  ranges_->streamed += Range(begin, end);
  return id;
}

void Buffer::settle() {
  if (ranges_->streamed.empty()) return;
  for (const Range& part : std::exchange(ranges_->streamed, {})) {
    bytes_.resize(std::max<std::size_t>(bytes_.size(), part.upper()));
    std::ranges::copy(batcher_.read(*id_, part.lower(), length(part)), &bytes_[part.lower()]);
  }
}

}  // namespace dtexl::virgl
