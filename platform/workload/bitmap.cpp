#include "platform/workload/bitmap.h"

#include <algorithm>
#include <array>

#include "models/texture/format.h"

namespace dtexl {
namespace {

/// How much source texels 2i, 2i + 1 and 2i + 2 add to texel i. Only an odd size reaches the third.
std::array<float, 3> box_weights(unsigned source_size, unsigned i) {
  if (source_size == 1) return {1, 0, 0};
  if (source_size % 2 == 0) return {0.5F, 0.5F, 0};
  const unsigned half = source_size / 2;
  const auto size = static_cast<float>(source_size);
  return {static_cast<float>(half - i) / size, static_cast<float>(half) / size,
          static_cast<float>(i + 1) / size};
}

/// A row as four planes of linear values, each followed by zeros for the taps that have no weight.
class PlanarRow {
public:
  explicit PlanarRow(unsigned width) : stride_(width + 2), values_(4 * stride_) {}
  float* operator[](unsigned channel) { return &values_[channel * stride_]; }
  void clear() { std::ranges::fill(values_, 0.0F); }

private:
  std::size_t stride_;
  std::vector<float> values_;
};

}  // namespace

Bitmap halve(const Bitmap& source, dtexl_format format) {
  const Format& layout = format_of(format);
  Bitmap half{dtexl_minify(source.width, 1), dtexl_minify(source.height, 1)};
  half.rgba.resize(std::size_t{4} * half.width * half.height);
  std::vector<std::array<float, 3>> across(half.width);
  for (unsigned x = 0; x < half.width; ++x) across[x] = box_weights(source.width, x);

  PlanarRow in(source.width), out(half.width);
  for (std::size_t y = 0; y < half.height; ++y) {
    out.clear();
    const std::array<float, 3> down = box_weights(source.height, y);
    for (unsigned tap = 0; tap < 3 && down[tap] != 0; ++tap) {
      unpack_texels(layout, &source.rgba[4 * (2 * y + tap) * source.width], source.width,
                    {in[0], in[1], in[2], in[3]});
      for (unsigned channel = 0; channel < 4; ++channel) {
        const float* from = in[channel];
        float* to = out[channel];
        for (const auto& weights : across) {
          *to++ += down[tap] * (weights[0] * from[0] + weights[1] * from[1] + weights[2] * from[2]);
          from += 2;
        }
      }
    }
    pack_texels(layout, {out[0], out[1], out[2], out[3]}, half.width, &half.rgba[4 * y * half.width]);
  }
  return half;
}

ResourceId add_texture(Assets& assets, Bitmap bitmap, dtexl_format format) {
  CreateImage image{.format = format, .width = bitmap.width, .height = bitmap.height};
  std::vector<SharedBytes> levels;
  while (!bitmap.rgba.empty()) {
    Bitmap next = bitmap.width * bitmap.height > 1 ? halve(bitmap, format) : Bitmap{};
    levels.push_back(std::make_shared<const Bytes>(std::move(bitmap.rgba)));
    bitmap = std::move(next);
  }
  image.levels = static_cast<std::uint32_t>(levels.size());
  return assets.add_image(image, levels);
}

}  // namespace dtexl
