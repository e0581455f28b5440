#include "models/render/tile_renderer.h"

#include <bit>
#include <cstring>

#include "models/base/error.h"
#include "models/render/checks.h"

namespace dtexl::render {
namespace {

std::uint8_t* bytes_of(std::vector<std::uint32_t>& buffer) {
  return reinterpret_cast<std::uint8_t*>(buffer.data());
}

/// A tile's primitives are scattered over an array that is too large for the host's caches.
void prefetch(const Primitive& primitive) {
  for (std::size_t offset = 0; offset < sizeof primitive; offset += 64) {
    __builtin_prefetch(reinterpret_cast<const char*>(&primitive) + offset);
  }
}

}  // namespace

TileRenderer::TileRenderer(unsigned tile_px, bool record)
    : batch_{},
      faded_alpha_{},
      recording_(record),
      tile_{.size_px = static_cast<int>(tile_px)},
      depth_(tile_px),
      blocks_(tile_px * tile_px / block_lanes),
      claimed_(tile_px * tile_px / 4) {
  for (unsigned pixel = 0; pixel < tile_px * tile_px; ++pixel) {
    tile_.x.push_back(morton_x(pixel));
    tile_.y.push_back(morton_x(pixel >> 1));
  }
}

void TileRenderer::render(const DecodedPass& pass, const Geometry& geometry, std::uint32_t tile,
                          TileRecord& record, std::vector<QueryCount>& queries) {
  const auto clear = [](auto&... vectors) { (vectors.clear(), ...); };
  clear(record.primitives, record.log.runs, record.log.lines, record.shaded, queries);
  for (SurfaceTraffic* traffic : {&record.color, &record.depth}) {
    clear(traffic->loads, traffic->stores, traffic->bytes);
  }
  record.tile = tile;
  geometry_ = &geometry;
  record_ = &record;
  queries_ = &queries;
  draw_ = bound_ = nullptr;
  batch_.quads = batch_.segment_count = quad_count_ = 0;
  const int x = static_cast<int>(tile % geometry.columns) * tile_.size_px;
  const int y = static_cast<int>(tile / geometry.columns) * tile_.size_px;
  tile_.area = pass.framebuffer.area & Rect{x, y, x + tile_.size_px, y + tile_.size_px};

  load(pass.framebuffer);
  try {
    const std::uint32_t end = geometry.list_starts[tile + 1];
    for (std::uint32_t i = geometry.list_starts[tile]; i < end; ++i) {
      prefetch(geometry.primitives[geometry.lists[std::min(i + 4, end - 1)]]);
      const Primitive& primitive = geometry.primitives[geometry.lists[i]];
      if (draw_ != &pass.draws[primitive.draw]) {
        shade();
        draw_ = &pass.draws[primitive.draw];
      }
      const std::uint32_t quads = quad_count_;
      rasterize(primitive);
      if (recording_) record.primitives.push_back({geometry.lists[i], quad_count_ - quads});
    }
    shade();
  } catch (const JobFault& fault) {
    throw JobFault("draw {}: {}", draw_ - pass.draws.data(), fault.what());
  }
  record.quads.assign(quads_.begin(), quads_.begin() + quad_count_);
  store(pass.framebuffer);
}

void TileRenderer::load(const Framebuffer& framebuffer) {
  for (unsigned target = 0; target < DTEXL_MAX_COLOR_TARGETS; ++target) {
    const std::optional<Surface>& surface = framebuffer.color[target];
    if (!surface) continue;
    color_[target].resize(tile_.x.size() * surface->texel_bytes() / sizeof(std::uint32_t));
    surface->load(tile_.area, tile_.size_px, bytes_of(color_[target]),
                  recording_ ? &record_->color : nullptr);
  }
  if (framebuffer.depth) depth_.load(*framebuffer.depth, tile_.area, recording_ ? &record_->depth : nullptr);
}

void TileRenderer::store(const Framebuffer& framebuffer) {
  for (unsigned target = 0; target < DTEXL_MAX_COLOR_TARGETS; ++target) {
    const std::optional<Surface>& surface = framebuffer.color[target];
    if (surface) surface->store(tile_.area, tile_.size_px, bytes_of(color_[target]), record_->color);
  }
  if (framebuffer.depth) depth_.store(*framebuffer.depth, tile_.area, record_->depth);
}

void TileRenderer::rasterize(const Primitive& primitive) {
  const Pipeline& pipeline = *draw_->pipeline;
  const std::span blocks(blocks_.data(), cover(primitive, tile_, blocks_.data()));
  if (blocks.empty()) return;
  if (primitive.polygon_stipple || primitive.stroke != Primitive::no_stroke)
    apply_patterns(primitive, blocks);
  if (pipeline.tests.active() && !pipeline.late_z) {
    test_early(pipeline.tests, primitive, tile_, blocks, depth_.words());
  }
  if (const std::size_t most = quad_count_ + 4 * blocks.size(); most > quads_.size()) quads_.resize(most);
  for (const Block& block : blocks) {
    if (batch_.quads + 4 > batch_quads) {
      end_segment(primitive);
      shade();
    }
    add_quads(block);
  }
  end_segment(primitive);
  if (quad_count_ + record_->log.runs.size() + record_->log.lines.size() > max_record_entries) {
    refuse_large_pass(max_record_entries, "quads, instruction runs and texture lines in one tile");
  }
}

void TileRenderer::apply_patterns(const Primitive& primitive, std::span<Block> blocks) const {
  const auto& stipple = draw_->pipeline->state.raster.polygon_stipple;
  for (Block& block : blocks) {
    for (unsigned lane = 0; lane < block_lanes; ++lane) {
      const int x = tile_.area.x0 + static_cast<int>(tile_.x[block.first + lane]);
      const int y = tile_.area.y0 + static_cast<int>(tile_.y[block.first + lane]);
      const bool kept = primitive.polygon_stipple ? (stipple[y % 32] >> (31 - x % 32) & 1) != 0
                                                  : geometry_->strokes[primitive.stroke].coverage(x, y) > 0;
      if (!kept) block.covered &= ~(1U << lane);
    }
    block.shaded = block.covered;
  }
}

// Every quad is written to the batch, but only a shaded one advances it: no branch depends on coverage.
inline void TileRenderer::add_quads(const Block& block) {
  const auto [first, covered, shaded] = block;
  if (recording_) {
    QuadRecord* const records = quads_.data();
    const unsigned x = morton_x(first >> 2);
    const unsigned y = morton_x(first >> 3);
    unsigned slot = batch_.quads, count = quad_count_;
#pragma GCC unroll 4
    for (unsigned q = 0; q < 4; ++q) {
      const QuadMask live = shaded >> 4 * q & 0xf;
      records[count] = {static_cast<std::uint8_t>(x + q % 2), static_cast<std::uint8_t>(y + q / 2), live};
      quad_records_[slot] = count;
      count += (covered >> 4 * q & 0xf) != 0;
      slot += live != 0;
    }
    quad_count_ = count;
  }
  if (shaded == 0) return;
  const float* x = &tile_.x[first];
  const float* y = &tile_.y[first];
  unsigned slot = batch_.quads;
#pragma GCC unroll 4
  for (unsigned lane = 0; lane < block_lanes; lane += 4) {
    const QuadMask live = shaded >> lane & 0xf;
    std::memcpy(batch_.x.lane + 4 * slot, x + lane, 4 * sizeof(float));
    std::memcpy(batch_.y.lane + 4 * slot, y + lane, 4 * sizeof(float));
    batch_.pixel[slot] = first + lane;
    batch_.live[slot] = live;
    slot += live != 0;
  }
  batch_.quads = slot;
}

void TileRenderer::end_segment(const Primitive& primitive) {
  const unsigned first = batch_.segment_count == 0 ? 0 : batch_.segments().back().end;
  if (batch_.quads > first) batch_.segment_array[batch_.segment_count++] = {&primitive, first, batch_.quads};
}

void TileRenderer::shade() {
  if (batch_.quads == 0) return;
  const Pipeline& pipeline = *draw_->pipeline;
  if (bound_ != draw_) interpreter_.bind(pipeline.fragment, draw_->fragment);
  bound_ = draw_;
  interpolate(pipeline, tile_, geometry_->varyings.data(), batch_, interpreter_);
  const std::span live(batch_.live.data(), batch_.quads);
  if (recording_) {
    interpreter_.run(live, record_->log, work_.data());
  } else {
    interpreter_.run(live);
    record_->shaded.push_back({batch_.segments().front().primitive->draw, batch_.quads});
  }

  if (pipeline.alpha_test) test_alpha(pipeline, *color_output(*pipeline.color_port)[3], batch_);
  if (pipeline.late_z && pipeline.tests.active()) {
    test_late(pipeline.tests,
              pipeline.depth_port ? interpreter_.output(*pipeline.depth_port, 2) : batch_.depth,
              pipeline.stencil_port ? &interpreter_.output(*pipeline.stencil_port, 1) : nullptr, batch_,
              depth_.words());
  }
  for (const ColorWrite& write : pipeline.writes) write_target(write);

  if (recording_) {
    QuadRecord* records = quads_.data();
    for (unsigned q = 0; q < live.size(); ++q) {
      QuadRecord& quad = records[quad_records_[q]];
      quad.work = work_[q];
      quad.passed = live[q];
    }
  }
  if (draw_->query) {
    if (queries_->empty() || queries_->back().query != *draw_->query) queries_->push_back({*draw_->query});
    for (const QuadMask passed : live) queries_->back().fragments += std::popcount(passed);
  }
  batch_.quads = batch_.segment_count = 0;
}

ColorLanes TileRenderer::output(unsigned port) {
  ColorLanes lanes;
  for (unsigned c = 0; c < 4; ++c) lanes[c] = &interpreter_.output(port, c);
  return lanes;
}

/// Smooth points and lines scale alpha by their coverage.
ColorLanes TileRenderer::color_output(unsigned port) {
  ColorLanes color = output(port);
  if (geometry_->strokes.empty()) return color;
  for (const Segment& segment : batch_.segments()) {
    if (segment.primitive->stroke == Primitive::no_stroke) continue;
    const Stroke& stroke = geometry_->strokes[segment.primitive->stroke];
    if (!stroke.smooth) continue;
    if (color[3] != &faded_alpha_) faded_alpha_ = *color[3];
    color[3] = &faded_alpha_;
    for (unsigned i = 4 * segment.first; i < 4 * segment.end; ++i) {
      faded_alpha_.lane[i] = saturate(faded_alpha_.lane[i]) *
                             stroke.coverage(tile_.area.x0 + static_cast<int>(batch_.x.lane[i]),
                                             tile_.area.y0 + static_cast<int>(batch_.y.lane[i]));
    }
  }
  return color;
}

/// Blends in stretches within which no pixel comes twice, which keeps API order.
void TileRenderer::write_target(const ColorWrite& write) {
  const ColorLanes color = write.format->is_integer() ? output(write.port) : color_output(write.port);
  const ColorSources sources{color, write.second_port ? output(*write.second_port) : color};
  std::uint8_t* buffer = bytes_of(color_[write.target]);
  const unsigned quads = batch_.quads;
  if (batch_.segment_count == 1 || !write.reads_target()) {
    return write_color(write, sources, batch_, 0, quads, buffer);
  }
  QuadMask* claimed = claimed_.data();
  for (unsigned first = 0, end = 0; first < quads; first = end) {
    for (; end < quads && (claimed[batch_.pixel[end] / 4] & batch_.live[end]) == 0; ++end) {
      claimed[batch_.pixel[end] / 4] |= batch_.live[end];
    }
    for (unsigned q = first; q < end; ++q) claimed[batch_.pixel[q] / 4] = 0;
    write_color(write, sources, batch_, first, end, buffer);
  }
}

}  // namespace dtexl::render
