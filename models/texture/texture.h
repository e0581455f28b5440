#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "models/base/memory_view.h"
#include "models/texture/image.h"
#include "models/texture/lanes.h"
#include "models/texture/texture_state.h"

namespace dtexl {

class DecodeCache;

enum class LodMode {
  implicit,   ///< from the differences across each quad, plus `lod` as a bias if it is given
  given,      ///< `lod`, or 0 if it is null
  gradients,  ///< from `ddx` and `ddy`
  fetch       ///< one texel, unfiltered: the coordinates and `lod` are integers. Outside the view it is 0
};

/// One texture instruction over a batch. An output may be the same array as an input.
struct SampleRequest {
  unsigned quads = 0;
  const QuadMask* active = nullptr;  ///< For each quad, the lanes that run the instruction. Null: all.
  LodMode mode = LodMode::implicit;
  bool normalized = true;               ///< False for rectangle textures, whose coordinates are in texels.
  std::array<const Lanes*, 3> coord{};  ///< Already projected; an array's layer comes last. Null reads as 0.
  const Lanes* lod = nullptr;
  const Lanes* reference = nullptr;  ///< For a depth comparison.
  std::array<const Lanes*, 3> ddx{}, ddy{};
  std::array<int, 3> offset{};
  std::array<Lanes*, 4> out{};  ///< Null where the channel is not wanted. Inactive lanes get any value.
};

/// What one quad's texture instruction asks of the hardware.
struct Footprint {
  static constexpr unsigned density_unit = 32;

  /// Its lines: each one that a tap of an active lane touches, whatever the tap's weight. Distinct and
  /// ascending.
  std::uint32_t first_line = 0;
  std::uint16_t line_count = 0;
  /// Bilinear samples: 1, doubled for two levels and for two slices, times the anisotropic probes. 0 if
  /// inactive.
  std::uint8_t filter_steps = 0;
  /// Texels a pixel along one axis, times `density_unit`, rounded and saturating: the square root of the area
  /// that a pixel covers in the finest level that the quad reads. 0 if inactive.
  std::uint8_t density = 0;
};
static_assert(sizeof(Footprint) == 8);

/// An image and a sampler, checked and ready to read. Threads may share one.
class Texture {
public:
  /// Throws JobFault if the description is malformed or the image lies outside `memory`.
  /// A compressed image is decoded into `cache`, or with none into a copy of the texture's own.
  Texture(const dtexl_texture& description, const MemoryView& memory, DecodeCache* cache = nullptr);

  void sample(const SampleRequest& request) const;

  /// Also fills one footprint for each quad, whose lines are appended to `lines`.
  void sample(const SampleRequest& request, Footprint* footprints, std::vector<Line>& lines) const;

  /// Width, height, and slices or layers of a level of the view, then the view's count of levels.
  /// The sizes are 0 for a level that the view lacks.
  std::array<std::int32_t, 4> size(std::int32_t level) const;

private:
  TextureState state_;
  std::shared_ptr<DecodedImage> decoded_;
};

}  // namespace dtexl
