#include "platform/study/coverage.h"

#include <algorithm>
#include <utility>

namespace dtexl {
namespace {

bool reads_texture(const TileRecord& tile, const Work& work) {
  return std::ranges::any_of(std::span(tile.log.runs).subspan(work.first_run, work.run_count),
                             [](const Run& run) { return run.texture.filter_steps != 0; });
}

}  // namespace

CoverageMeter::CoverageMeter(const Config& config, unsigned threads)
    : tile_px_(config.gpu.tile.size_px),
      memory_(std::uint64_t{config.dram.size_mib} << 20),
      unwatched_(memory_.bytes(), tile_px_, threads),
      watched_(memory_.bytes(), tile_px_, threads,
               [this](const GeometryRecord& geometry, const TileRecord& tile) { take(geometry, tile); }),
      driver_(memory_.bytes(),
              {.parameter_buffer_bytes = std::uint64_t{config.gpu.tile.parameter_buffer_mib} << 20},
              unwatched_) {}

void CoverageMeter::prepare(const Step& step) {
  driver_.apply(step);
  if (const auto* image = std::get_if<CreateImage>(&step))
    targets_[image->id] = {image->width, image->height};
}

void CoverageMeter::play(const Step& step) {
  const auto* pass = std::get_if<Pass>(&step);
  if (pass == nullptr) return prepare(step);
  driver_.switch_to(watched_);
  driver_.apply(step);
  columns_ = divide_up(pass->width, tile_px_);
  attached_.clear();
  for (const Attachment& color : pass->color) {
    const bool followed = color.image != 0 && color.use.level == 0 && color.use.layer == 0;
    Target* target = attached_.emplace_back(followed ? &targets_.at(color.image) : nullptr);
    if (target == nullptr) continue;
    target->pixels.resize(target->width * target->height);
    for (std::size_t y = 0; color.use.load != DTEXL_LOAD_KEEP && y < pass->height; ++y)
      std::ranges::fill(std::span(target->pixels).subspan(y * target->width, pass->width), Pixel::clear);
  }
  driver_.finish();
}

void CoverageMeter::take(const GeometryRecord& geometry, const TileRecord& tile) {
  const QuadRecord* next = tile.quads.data();
  for (const TilePrimitive& primitive : tile.primitives) {
    const DrawRecord& draw = geometry.draws[geometry.binned[primitive.binned].draw];
    for (const QuadRecord& quad :
         std::span(std::exchange(next, next + primitive.quad_count), primitive.quad_count)) {
      if (quad.passed == 0) continue;
      const Pixel value = reads_texture(tile, quad.work) ? Pixel::textured
                          : draw.utility                 ? Pixel::clear
                                                         : Pixel::plain;
      for (std::size_t i = 0; i < attached_.size(); ++i) {
        if (attached_[i] != nullptr && (draw.surfaces.written_colors >> i & 1) != 0)
          mark(*attached_[i], tile.tile, quad, value, (draw.surfaces.read_colors >> i & 1) != 0);
      }
    }
  }
}

void CoverageMeter::mark(Target& target, std::uint32_t tile, const QuadRecord& quad, Pixel value,
                         bool blends) const {
  const std::size_t x = tile % columns_ * tile_px_ + 2 * quad.x, y = tile / columns_ * tile_px_ + 2 * quad.y;
  for (unsigned lane = 0; lane < 4; ++lane) {
    if ((quad.passed >> lane & 1) == 0) continue;
    Pixel& pixel = target.pixels[(y + lane / 2) * target.width + x + lane % 2];
    pixel = blends ? std::max(pixel, value) : value;
  }
}

ScreenCoverage CoverageMeter::read(ResourceId screen) {
  driver_.finish();
  const auto found = targets_.find(screen);
  if (found == targets_.end()) throw JobFault("a frame ends in image {}, which does not exist", screen);
  const Target& target = found->second;
  const auto count = [&](Pixel value) {
    return static_cast<std::uint64_t>(std::ranges::count(target.pixels, value));
  };
  const std::uint64_t textured = count(Pixel::textured);
  return {target.width * target.height, count(Pixel::plain) + textured, textured};
}

}  // namespace dtexl
