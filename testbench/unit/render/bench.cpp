#include "testbench/unit/render/bench.h"

#include <numeric>

namespace dtexl::scene {

Bench::Bench(const Scene& scene, const RenderOptions& options, Tamper tamper)
    : width_(scene.width),
      height_(scene.height),
      options_(options),
      tamper_(std::move(tamper)),
      memory_(64U << 20),
      recorder_(options),
      device_(memory_.bytes(), options.tile_px, options.threads),
      driver_(memory_.bytes(), {.parameter_buffer_bytes = 1U << 20}, *this) {
  for (const Step& step : scene.steps) {
    driver_.apply(step);
    // A job for each pass, so that the recorder sees what the passes before it stored.
    if (std::holds_alternative<Pass>(step)) driver_.finish();
  }
}

std::uint64_t Bench::query(BufferSlice slice) {
  std::uint64_t value = 0;
  std::memcpy(&value, driver_.read_buffer(slice.buffer, slice.offset, sizeof value).data(), sizeof value);
  return value;
}

void Bench::run(Address job) {
  MemoryView view;
  view.add(0, memory_.bytes());
  PassRecords& kept = records.emplace_back();
  kept.pass = view.read<dtexl_pass>(view.read<dtexl_job>(job, "the job").passes, "the pass");
  if (tamper_) tamper_(kept.pass, memory_.bytes());
  recorder_.begin_pass(kept.pass, view);
  kept.geometry = recorder_.geometry();
  kept.written = recorder_.written();
  std::vector<std::uint32_t> order(divide_up(kept.pass.width, options_.tile_px) *
                                   divide_up(kept.pass.height, options_.tile_px));
  std::iota(order.begin(), order.end(), 0);
  recorder_.start_tiles(order);
  while (kept.tiles.size() < order.size()) {
    std::unique_ptr<TileRecord> tile = recorder_.next_tile();
    kept.tiles.push_back(*tile);
    recorder_.recycle(std::move(tile));
  }
  recorder_.end_pass();
  device_.run(job);
}

Image<Vec4> draw_floats(Scene& scene, std::vector<Draw> draws) {
  const ResourceId target = scene.target(DTEXL_FORMAT_RGBA32F);
  scene.pass(target, 0, std::move(draws));
  return Bench(scene).read<Vec4>(target);
}

Counts count_fragments(Scene& scene, std::vector<Draw> draws) {
  const ResourceId ones =
      scene.program(fragment_program("IMM[0] FLT32 {1.0, 1.0, 1.0, 1.0}\nMOV OUT[0], IMM[0]"));
  for (Draw& draw : draws) {
    draw = with_blend(draw, DTEXL_FACTOR_ONE, DTEXL_FACTOR_ONE);
    draw.fragment.program = ones;
  }
  const Image<Vec4> image = draw_floats(scene, std::move(draws));
  Counts rows(scene.height);
  for (std::size_t i = 0; i < image.texels.size(); ++i) {
    const auto count = static_cast<char>(image.texels[i][0]);
    rows[i / scene.width] += count == 0 ? '.' : static_cast<char>('0' + count);
  }
  return rows;
}

}  // namespace dtexl::scene
