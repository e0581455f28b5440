#include "platform/workload/step_hash.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <limits>

#include "platform/workload/step_fields.h"

namespace dtexl {
namespace {

class Mixer : public FieldWalker<Mixer> {
public:
  explicit Mixer(std::uint64_t& hash) : hash_(hash) {}

  /// Every field counts, whichever version of the capture format brought it.
  static std::uint32_t version() { return std::numeric_limits<std::uint32_t>::max(); }

  void list(const auto& elements, std::size_t /*limit*/, std::string_view /*what*/) {
    scalar(std::uint64_t{elements.size()});
    for (const auto& element : elements) (*this)(element);
  }

  void scalar(auto value) { mix(&value, sizeof value); }
  void scalar(const std::string& text) { mix(text.data(), text.size()); }

  void scalar(const SharedBytes& data) {
    if (data) mix(data->data(), data->size());
  }

private:
  void mix(const void* data, std::size_t size) { hash_ = XXH3_64bits_withSeed(data, size, hash_); }

  std::uint64_t& hash_;
};

}  // namespace

void StepHash::add(const Step& step) {
  Mixer mixer(value_);
  mixer.scalar(std::uint64_t{step.index()});
  std::visit(mixer, step);
}

std::string StepHash::hex() const { return fmt::format("{:016x}", value_); }

}  // namespace dtexl
