#include "testbench/unit/texture/reference.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "models/texture/compression.h"

namespace dtexl::test {
namespace {

using Point = std::array<double, 3>;
using Index = std::array<int, 3>;

double decode(Encoding encoding, Channel channel, const std::uint8_t* texel) {
  std::uint32_t code = 0;
  for (unsigned i = 0; i < channel.bits; ++i) {
    const unsigned bit = channel.shift + i;
    code |= (texel[bit / 8] >> bit % 8 & 1U) << i;
  }
  if (encoding == Encoding::floating) {
    if (channel.bits == 32) return std::bit_cast<float>(code);
    const int places = channel.bits == 16 ? 10 : channel.bits - 5;
    const int exponent = code >> places & 31;
    const double mantissa = std::ldexp(code % (1 << places), -places);
    const double sign = code >> 15 != 0 ? -1 : 1;
    if (exponent == 31) return mantissa == 0 ? sign * INFINITY : NAN;
    return sign * (exponent == 0 ? std::ldexp(mantissa, -14) : std::ldexp(1 + mantissa, exponent - 15));
  }
  const double half = std::ldexp(1, channel.bits - 1), number = code < half ? code : code - 2 * half;
  if (encoding == Encoding::uint) return code;
  if (encoding == Encoding::sint) return number;
  if (encoding == Encoding::snorm) return std::max(number / (half - 1), -1.0);
  if (encoding == Encoding::shared_exponent) return std::ldexp(code, texel[3] / 8 - 24);
  const double value = code / (std::ldexp(1, channel.bits) - 1);
  if (encoding == Encoding::unorm) return value;
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

/// For each face, the directions in which sc, tc and |ma| grow.
constexpr Point face_axes[6][3] = {{{0, 0, -1}, {0, -1, 0}, {1, 0, 0}}, {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}},
                                   {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},   {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
                                   {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},  {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};

double dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Point moved(const Point& from, const Point& way, double by) {
  return {from[0] + way[0] * by, from[1] + way[1] * by, from[2] + way[2] * by};
}

int face_of(const Point& direction) {
  int best = 0;
  for (int face = 1; face < 6; ++face) {
    if (dot(direction, face_axes[face][2]) >= dot(direction, face_axes[best][2])) best = face;
  }
  return best;
}

Point project(int face, const Point& direction) {
  const auto& [s, t, major] = face_axes[face];
  return {(dot(direction, s) / dot(direction, major) + 1) / 2,
          (dot(direction, t) / dot(direction, major) + 1) / 2, 0};
}

Point point_at(const std::array<Lanes, 3>& lanes, unsigned lane) {
  return {lanes[0].lane[lane], lanes[1].lane[lane], lanes[2].lane[lane]};
}

void add(Color& sum, const Color& color, double weight) {
  for (unsigned c = 0; c < 4; ++c) sum[c] += weight * color[c];
}

int mirror(int index) { return index >= 0 ? index : -(1 + index); }
int modulo(int index, int size) { return (index % size + size) % size; }

int wrap(int mode, int index, int size, bool linear) {
  if (mode == DTEXL_WRAP_REPEAT) return modulo(index, size);
  if (mode == DTEXL_WRAP_MIRROR_REPEAT) return size - 1 - mirror(modulo(index, 2 * size) - size);
  if (mode >= DTEXL_WRAP_MIRROR_CLAMP) return wrap(mode - 4, mirror(index), size, linear);
  const bool border = mode == DTEXL_WRAP_CLAMP_TO_BORDER || (mode == DTEXL_WRAP_CLAMP && linear);
  return border ? std::clamp(index, -1, size) : std::clamp(index, 0, size - 1);
}

class Lane {
public:
  Lane(const StoredTexture& texture, const Batch& batch, unsigned lane)
      : texture_(texture), batch_(batch), lane_(lane) {}

  ReferenceSample sample() {
    const Color color = request_.mode == LodMode::fetch ? fetch() : filter();
    const std::array<double, 6> choices{color[0], color[1], color[2], color[3], 0, 1};
    for (unsigned c = 0; c < 4; ++c) result_.color[c] = choices[view_.swizzle[c]];
    return result_;
  }

private:
  Index size(int level) const {
    const dtexl_image& image = texture_.image;
    const int shift = view_.first_level + level;
    const int layers = axes_ == 3 ? image.layers >> shift : view_.last_layer - view_.first_layer + 1;
    return {std::max<int>(image.width >> shift, 1), std::max<int>(image.height >> shift, 1),
            std::max(layers, 1)};
  }

  bool inside(int level, const Index& index, unsigned axis) const {
    return index[axis] >= 0 && index[axis] < size(level)[axis];
  }

  bool inside(int level, const Index& index) const {
    return inside(level, index, 0) && inside(level, index, 1) && inside(level, index, 2);
  }

  /// floor(value), noting if it could as well be its neighbour.
  int whole_part(double value, double margin) {
    if (std::abs(value - std::round(value)) < margin) result_.on_a_threshold = true;
    return static_cast<int>(std::floor(value));
  }

  double in_range(float lane, unsigned c = 0) const {
    const double value = number_in(format_, lane), codes = std::ldexp(1, format_.rgba[c].bits);
    switch (format_.encoding) {
      case Encoding::uint: return std::min(value, codes - 1);
      case Encoding::sint: return std::clamp(value, -codes / 2, codes / 2 - 1);
      case Encoding::snorm: return std::clamp(value, -1.0, 1.0);
      case Encoding::unorm:
      case Encoding::srgb: return std::clamp(value, 0.0, 1.0);
      default: return format_.name == "R11G11B10F" || format_.name == "RGB9E5" ? std::max(value, 0.0) : value;
    }
  }

  bool filters(int filter) const { return filter == DTEXL_FILTER_LINEAR && !format_.is_integer(); }

  Color border(const float* rgba) const {
    if (format_.depth.bits != 0) return {in_range(rgba[0]), in_range(rgba[0]), in_range(rgba[0]), 1};
    Color color{0, 0, 0, 1};
    for (unsigned c = 0; c < 4; ++c) {
      const bool luminance = format_.name.starts_with('L') && c < 3;
      if (format_.rgba[c].bits != 0) color[c] = in_range(rgba[luminance ? 0 : c], c);
    }
    return color;
  }

  Address block_address(int level, const Index& index) const {
    const unsigned side = dtexl_block_texels(block_format(texture_.image), 0);
    const dtexl_level blocks = block_level(texture_.image, view_.first_level + level);
    return texture_.address(0, 0, view_.first_layer + index[2], view_.first_level + level) +
           dtexl_row_offset(&blocks, index[1] / side) + dtexl_column_offset(&blocks, index[0] / side);
  }

  Color read(int level, const Index& index) {
    const Address address =
        texture_.address(index[0], index[1], view_.first_layer + index[2], view_.first_level + level);
    result_.lines.insert(line_of(is_compressed(texture_.image) ? block_address(level, index) : address));
    return reference_texel(format_, texture_.at(address));
  }

  Color fetch() {
    const auto integer = [&](const Lanes& lanes) { return std::bit_cast<int>(lanes.lane[lane_]); };
    Index index{0, 0, has_layers_ ? integer(batch_.coord[axes_]) : 0};
    for (unsigned axis = 0; axis < axes_; ++axis)
      index[axis] = integer(batch_.coord[axis]) + request_.offset[axis];
    const int level = integer(batch_.lod);
    const float black[4] = {};
    result_.steps = 1;
    return level >= 0 && level <= last_level_ && inside(level, index) ? read(level, index) : border(black);
  }

  Color tap(int level, Index index) {
    if (seamless_ && !inside(level, index)) {
      const double side = size(level)[0];
      const auto& [s, t, major] = face_axes[index[2]];
      const Point direction =
          moved(moved(major, s, (2 * index[0] + 1) / side - 1), t, (2 * index[1] + 1) / side - 1);
      const int face = face_of(direction);
      const Point there = project(face, direction);
      index = {static_cast<int>(there[0] * side), static_cast<int>(there[1] * side), face};
    }
    const Color color = inside(level, index) ? read(level, index) : border(sampler_.border);
    if (sampler_.compare_enable == 0 || format_.depth.bits == 0) return color;
    const double r = in_range(batch_.reference.lane[lane_]), d = color[0];
    const bool outcomes[] = {false, (r < d), r == d, r <= d, (r > d), r != d, r >= d, true};
    const double passed = outcomes[sampler_.compare] ? 1 : 0;
    return {passed, passed, passed, 1};
  }

  Color tap_or_corner(int level, const Index& index) {
    if (!seamless_ || inside(level, index, 0) || inside(level, index, 1)) return tap(level, index);
    const int x = std::clamp(index[0], 0, size(level)[0] - 1),
              y = std::clamp(index[1], 0, size(level)[1] - 1);
    Color mean{};
    for (const Index& each : {Index{x, y, index[2]}, {index[0], y, index[2]}, {x, index[1], index[2]}}) {
      add(mean, tap(level, each), 1.0 / 3);
    }
    return mean;
  }

  Color sample_level(int level, const Point& coord, int layer, bool linear) {
    result_.steps += linear && axes_ == 3 ? 2 : 1;
    Color color{};
    for (unsigned corner = 0; corner < (linear ? 1U << axes_ : 1); ++corner) {
      Index index{0, 0, layer};
      double weight = 1;
      for (unsigned axis = 0; axis < axes_; ++axis) {
        const int length = size(level)[axis], far = corner >> axis & 1;
        const int mode = seamless_ ? int{DTEXL_WRAP_CLAMP} : sampler_.wrap[axis];
        double u = coord[axis] * (request_.normalized ? length : 1) + request_.offset[axis];
        if (mode == DTEXL_WRAP_CLAMP) u = std::clamp<double>(u, 0, length);
        if (mode == DTEXL_WRAP_MIRROR_CLAMP) u = std::clamp<double>(u, -length, length);
        if (linear) u -= 0.5;
        const int first = whole_part(u, linear ? 0.0025 : 0.0005);
        if (linear) weight *= far != 0 ? u - first : 1 - (u - first);
        index[axis] = wrap(mode, first + far, length, linear);
      }
      add(color, tap_or_corner(level, index), weight);
    }
    return color;
  }

  /// Of the coordinates, or of their projection on a cube's face, along x (1) or y (2).
  Point gradient(unsigned along) const {
    const bool implicit = request_.mode == LodMode::implicit;
    const unsigned lane = implicit ? lane_ / 4 * 4 : lane_;
    const Point here = point_at(batch_.coord, lane);
    const Point change = implicit ? moved(point_at(batch_.coord, lane + along), here, -1)
                                  : point_at(along == 1 ? batch_.ddx : batch_.ddy, lane);
    if (!cube_) return change;
    const int face = face_of(here);
    return moved({}, moved(project(face, moved(here, change, 1e-7)), project(face, here), -1), 1e7);
  }

  double texels_along(const Point& gradient) const {
    Point texels{};
    for (unsigned axis = 0; axis < axes_; ++axis)
      texels[axis] = gradient[axis] * (request_.normalized ? size(0)[axis] : 1);
    return std::sqrt(dot(texels, texels));
  }

  /// Also replaces the one probe by several, if the filter is anisotropic.
  double lod_from_gradients(std::vector<Point>& probes) {
    Point major = gradient(1), minor = gradient(2);
    if (texels_along(major) < texels_along(minor)) std::swap(major, minor);
    double rho = texels_along(major);
    if (sampler_.max_anisotropy > 1 && axes_ == 2 && !cube_ && filters(sampler_.min_filter)) {
      rho = std::max(texels_along(minor), rho / sampler_.max_anisotropy);
      const double ratio = texels_along(major) / std::max(rho, 1.0);
      const int count = 1 + whole_part(ratio - 1.0 / 16, 1e-4);
      const Point centre = probes[0];
      if (count > 1) probes.clear();
      for (int i = 0; count > 1 && i < count; ++i) {
        probes.push_back(moved(centre, major, (i / (count - 1.0) - 0.5) * (1 - 1 / ratio)));
      }
    }
    int exponent = 0;
    const double mantissa = std::frexp(rho * rho, &exponent);
    return rho == 0 ? -63 : (exponent - 2 + 2 * mantissa) / 2;
  }

  Color filter() {
    const Point coord = point_at(batch_.coord, lane_);
    int layer = 0;
    if (has_layers_)
      layer = cube_ ? face_of(coord) : std::clamp(whole_part(coord[axes_] + 0.5, 1e-5), 0, size(0)[2] - 1);
    std::vector<Point> probes{cube_ ? project(layer, coord) : coord};

    double lod = sampler_.lod_bias + batch_.lod.lane[lane_];
    if (request_.mode != LodMode::given) lod += lod_from_gradients(probes);
    lod = std::clamp<double>(lod, sampler_.min_lod, sampler_.max_lod);
    whole_part(2 * lod, 0.005);
    const bool linear = filters(lod > 0 ? sampler_.min_filter : sampler_.mag_filter);
    double level = sampler_.mip_filter == DTEXL_MIP_NONE ? 0 : std::clamp<double>(lod, 0, last_level_);
    if (sampler_.mip_filter == DTEXL_MIP_NEAREST || format_.is_integer()) level = std::ceil(level + 0.5) - 1;
    const int first = static_cast<int>(level);
    const double fraction = level - first;

    Color color{};
    for (const Point& probe : probes) {
      add(color, sample_level(first, probe, layer, linear), (1 - fraction) / probes.size());
      if (fraction > 0) add(color, sample_level(first + 1, probe, layer, linear), fraction / probes.size());
    }
    return color;
  }

  const StoredTexture& texture_;
  const Batch& batch_;
  unsigned lane_;
  const SampleRequest& request_ = batch_.request;
  const dtexl_sampler& sampler_ = texture_.sampler;
  const dtexl_view& view_ = texture_.view;
  const Format& format_ = format_of(texture_.image.format);
  int kind_ = texture_.image.kind;
  int last_level_ = view_.last_level - view_.first_level;
  unsigned axes_ = std::array{2, 1, 3, 2, 1, 2}[kind_];
  bool cube_ = kind_ == DTEXL_IMAGE_CUBE;
  bool seamless_ = cube_ && sampler_.seamless_cube != 0;
  bool has_layers_ = cube_ || kind_ == DTEXL_IMAGE_1D_ARRAY || kind_ == DTEXL_IMAGE_2D_ARRAY;
  ReferenceSample result_;
};

}  // namespace

double number_in(const Format& format, float lane) {
  if (format.encoding == Encoding::uint) return std::bit_cast<std::uint32_t>(lane);
  if (format.encoding == Encoding::sint) return std::bit_cast<std::int32_t>(lane);
  return lane;
}

Color reference_texel(const Format& format, const std::uint8_t* texel) {
  if (format.depth.bits != 0) {
    const double depth = decode(format.encoding, format.depth, texel);
    return {depth, depth, depth, 1};
  }
  Color color{0, 0, 0, 1};
  for (unsigned c = 0; c < 4; ++c) {
    const bool linear_alpha = c == 3 && format.encoding == Encoding::srgb;
    if (format.rgba[c].bits != 0)
      color[c] = decode(linear_alpha ? Encoding::unorm : format.encoding, format.rgba[c], texel);
  }
  return color;
}

ReferenceSample reference_sample(const StoredTexture& texture, const Batch& batch, unsigned lane) {
  return Lane(texture, batch, lane).sample();
}

}  // namespace dtexl::test
