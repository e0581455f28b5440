#include "models/render/renderer.h"

#include <bit>
#include <stdexcept>

#include "models/base/error.h"
#include "models/render/geometry_stage.h"
#include "models/render/tile_queue.h"
#include "models/texture/decode_cache.h"

namespace dtexl {
namespace {

constexpr unsigned max_threads = 1024;
constexpr std::uint32_t max_ranges = 1 << 20;

RenderOptions checked(const RenderOptions& options) {
  if (!std::has_single_bit(options.tile_px) || options.tile_px < 8 || options.tile_px > render::max_tile_px) {
    throw InputError("the tile size is {} pixels; it must be a power of two from 8 to 128", options.tile_px);
  }
  if (options.threads < 1 || options.threads > max_threads) {
    throw InputError("the renderer was given {} threads; it takes from 1 to {}", options.threads,
                     max_threads);
  }
  return options;
}

}  // namespace

void check_job(const dtexl_job& job) {
  if (job.magic != DTEXL_JOB_MAGIC) {
    throw JobFault("the job's magic is {:#x}, not {:#x}; check the job's address", job.magic,
                   unsigned{DTEXL_JOB_MAGIC});
  }
  if (job.version != DTEXL_JOB_VERSION) {
    throw JobFault("the job's version is {}; this GPU runs version {}", job.version,
                   unsigned{DTEXL_JOB_VERSION});
  }
  if (const std::uint32_t count = std::max(job.used_count, job.changed_count); count > max_ranges)
    throw JobFault("the job lists {} ranges; the limit is {}", count, max_ranges);
  const dtexl_range& scratch = job.parameter_buffer;
  if (scratch.address % line_bytes != 0 || scratch.address > address_limit ||
      scratch.bytes > address_limit - scratch.address) {
    throw JobFault("the parameter buffer ({} bytes at {:#x}) must start on a line and end by {:#x}",
                   scratch.bytes, scratch.address, address_limit);
  }
}

struct Renderer::State {
  explicit State(const RenderOptions& checked_options) : options(checked_options), tiles(options) {}

  RenderOptions options;
  render::ProgramCache programs;
  DecodeCache decoded_images;
  render::GeometryStage geometry_stage;
  render::Geometry geometry;
  dtexl_pass description{};
  std::unique_ptr<render::DecodedPass> pass;  ///< Null unless a pass has begun.
  std::vector<std::uint32_t> order;
  std::size_t taken = 0;
  std::vector<AddressRange> written;
  std::vector<QueryResult> queries;
  render::TileQueue tiles;  ///< Last, so that its workers stop before what they read goes.
};

Renderer::Renderer(const RenderOptions& options) : state_(std::make_unique<State>(checked(options))) {}

Renderer::~Renderer() = default;

void Renderer::begin_pass(const dtexl_pass& pass, const MemoryView& memory) {
  end_pass();
  State& state = *state_;
  state.written.clear();
  state.programs.trim();
  auto decoded = std::make_unique<render::DecodedPass>(pass, memory, state.programs, state.decoded_images);
  std::vector<QueryResult> queries = decoded->queries;
  state.geometry_stage.run(*decoded, state.options.tile_px, state.options.record, state.geometry, queries);
  state.written = decoded->written;
  state.queries = std::move(queries);
  state.description = pass;
  state.pass = std::move(decoded);
}

void Renderer::copy_attachments() {
  render::Framebuffer& framebuffer = state_->pass->framebuffer;
  for (std::optional<render::Surface>& surface : framebuffer.color) {
    if (surface) surface->copy_memory();
  }
  if (framebuffer.depth) framebuffer.depth->copy_memory();
}

const GeometryRecord& Renderer::geometry() const { return state_->geometry.record; }

std::vector<AddressRange> Renderer::written() const { return state_->written; }

void Renderer::start_tiles(std::span<const std::uint32_t> order) {
  if (!state_->pass) throw std::logic_error("start_tiles was called outside a pass");
  const std::size_t tiles = state_->geometry.list_starts.size() - 1;
  if (!order.empty() && std::ranges::max(order) >= tiles) {
    throw std::logic_error("start_tiles was given a tile that the pass does not have");
  }
  state_->order.assign(order.begin(), order.end());
  state_->taken = 0;
  state_->tiles.start(*state_->pass, state_->geometry, order);
}

std::unique_ptr<TileRecord> Renderer::next_tile() {
  ++state_->taken;
  return state_->tiles.next(state_->queries);
}

void Renderer::pause() { state_->tiles.stop(); }

void Renderer::resume(const MemoryView& memory) {
  State& state = *state_;
  if (!state.pass) throw std::logic_error("resume was called outside a pass");
  state.pass = std::make_unique<render::DecodedPass>(state.description, memory, state.programs, *state.pass);
  state.tiles.start(*state.pass, state.geometry, std::span(state.order).subspan(state.taken));
}

void Renderer::recycle(std::unique_ptr<TileRecord> record) { state_->tiles.recycle(std::move(record)); }

std::vector<QueryResult> Renderer::end_pass() {
  state_->tiles.stop();
  state_->pass.reset();
  return std::exchange(state_->queries, {});
}

}  // namespace dtexl
