#include "models/texture/decode_cache.h"

#include <bit>

#include "models/base/error.h"
#include "models/texture/decoded_image.h"

namespace dtexl {

void DecodeCache::begin_pass() {
  ++pass_;
  pass_bytes_ = 0;
}

std::shared_ptr<DecodedImage> DecodeCache::find(const dtexl_image& image) {
  const auto key = std::bit_cast<Key>(image);
  const auto found = entries_.find(key);
  const auto entry = found != entries_.end() ? found->second : add(key, image);
  if (entry->last_pass == pass_) return entry->image;

  entry->last_pass = pass_;
  entry->image->expire();
  by_age_.splice(by_age_.end(), by_age_, entry);
  while (bytes_ > budget_bytes_ && by_age_.front().last_pass != pass_) {
    bytes_ -= by_age_.front().image->bytes();
    entries_.erase(by_age_.front().key);
    by_age_.pop_front();
  }
  pass_bytes_ += entry->image->bytes();
  if (pass_bytes_ > max_pass_bytes) {
    throw JobFault(
        "the pass's compressed textures take more than {} bytes once decoded; split it into several passes",
        max_pass_bytes);
  }
  return entry->image;
}

std::list<DecodeCache::Entry>::iterator DecodeCache::add(const Key& key, const dtexl_image& image) {
  BlockDecoder& decoder = decoders_[image.format];
  if (!decoder) decoder = make_decoder(image.format);
  const auto entry = by_age_.insert(by_age_.end(), {key, std::make_shared<DecodedImage>(image, decoder)});
  bytes_ += entry->image->bytes();
  return entries_[key] = entry;
}

}  // namespace dtexl
