#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>

#include "models/texture/codecs/codecs.h"

namespace dtexl {

class DecodedImage;

/// Keeps the decoded copies of compressed images from one pass to the next. It changes no result.
class DecodeCache {
public:
  static constexpr std::uint64_t max_pass_bytes = std::uint64_t{8} << 30;

  /// Past `budget_bytes`, the copies that were used longest ago go, but never those of the present pass.
  explicit DecodeCache(std::uint64_t budget_bytes = std::uint64_t{2} << 30) : budget_bytes_(budget_bytes) {}

  /// Memory may have changed. No thread may be sampling.
  void begin_pass();

  /// For a checked image of a compressed format. Throws JobFault if the pass's copies exceed
  /// `max_pass_bytes`.
  std::shared_ptr<DecodedImage> find(const dtexl_image& image);

  /// A copy counts in full, however little of it has been read.
  std::uint64_t bytes() const { return bytes_; }

private:
  using Key = std::array<std::uint64_t, sizeof(dtexl_image) / sizeof(std::uint64_t)>;
  struct Entry {
    Key key;
    std::shared_ptr<DecodedImage> image;
    std::uint64_t last_pass = 0;
  };

  std::list<Entry>::iterator add(const Key& key, const dtexl_image& image);

  std::uint64_t budget_bytes_;
  std::uint64_t pass_ = 1, bytes_ = 0, pass_bytes_ = 0;
  std::list<Entry> by_age_;  ///< The oldest first.
  std::map<Key, std::list<Entry>::iterator> entries_;
  std::map<unsigned, BlockDecoder> decoders_;
};

}  // namespace dtexl
