#pragma once

#include <map>
#include <vector>

#include "models/base/memory_image.h"
#include "platform/driver/driver.h"
#include "platform/system/config.h"

namespace dtexl {

/// Pixels of one frame.
struct ScreenCoverage {
  std::uint64_t pixels = 0;
  std::uint64_t covered = 0;   ///< A draw wrote their colour, and no clear came after.
  std::uint64_t textured = 0;  ///< Such a draw read a texture, and any later ones only blended with it.
};

/// Draws a frame, and follows from the renderer's records what becomes of each pixel.
/// Throws InputError or JobFault for a step that cannot be drawn.
class CoverageMeter {
public:
  CoverageMeter(const Config& config, unsigned threads);

  /// First the steps that come before the frame, then its own.
  void prepare(const Step& step);
  void play(const Step& step);

  /// `screen` is the image that holds the frame.
  ScreenCoverage read(ResourceId screen);

private:
  enum class Pixel : std::uint8_t { clear, plain, textured };
  struct Target {
    std::size_t width = 0, height = 0;
    std::vector<Pixel> pixels;  ///< Of its first level and layer. Empty until it is drawn to.
  };

  void take(const GeometryRecord& geometry, const TileRecord& tile);
  void mark(Target& target, std::uint32_t tile, const QuadRecord& quad, Pixel value, bool blends) const;

  unsigned tile_px_;
  MemoryImage memory_;
  RenderDevice unwatched_, watched_;
  Driver driver_;
  std::map<ResourceId, Target> targets_;
  std::vector<Target*> attached_;  ///< To the pass being drawn; null where we do not follow it.
  unsigned columns_ = 0;           ///< Of its tiles.
};

}  // namespace dtexl
