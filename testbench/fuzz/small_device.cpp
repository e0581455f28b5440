#include "testbench/fuzz/small_device.h"

#include <numeric>

#include "models/render/checks.h"
#include "testbench/fuzz/fuzzer.h"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#endif

namespace dtexl::fuzz {
namespace {

class Fence {
public:
  explicit Fence(Input memory) : memory_(memory) { ASAN_POISON_MEMORY_REGION(memory.data(), memory.size()); }
  ~Fence() { open(memory_); }
  static void open(Input part) { ASAN_UNPOISON_MEMORY_REGION(part.data(), part.size()); }

private:
  Input memory_;
};

/// An endless loop is legal until it reaches its limit. The TGSI fuzzer covers loops.
void skip_if_slow(const dtexl_range& program, const MemoryView& memory) {
  const std::string_view text = as_text(memory.bytes({program.address, program.bytes}, "a program"));
  if (text.find("BGNLOOP") != std::string_view::npos) throw TooLarge();
}

void skip_if_slow(const dtexl_pass& pass, const MemoryView& memory) {
  if (std::max(pass.width, pass.height) <= DTEXL_MAX_IMAGE_SIZE && pass.width * pass.height > 64 * 64)
    throw TooLarge();
  skip_between(pass.draw_count, 64, render::max_pass_draws);
  for (const dtexl_draw& draw : memory.read_array<dtexl_draw>(pass.draws, pass.draw_count, "the draws")) {
    skip_between(std::uint64_t{draw.assembly.count} * draw.assembly.instances, 300,
                 render::max_pass_vertices);
    skip_if_slow(draw.vertex.program, memory);
    skip_if_slow(draw.fragment.program, memory);
    if (draw.extras != 0)
      skip_if_slow(memory.read<dtexl_extras>(draw.extras, "the extras").geometry.program, memory);
  }
}

}  // namespace

void SmallDevice::run(Address job) {
  MemoryView everything, used;
  everything.add(0, memory());
  const auto header = everything.read<dtexl_job>(job, "the job");
  const auto ranges = everything.read_array<dtexl_range>(header.used, header.used_count, "the used list");

  const Fence fence(memory());
  Fence::open(everything.bytes({job, sizeof header}, "the job"));
  Fence::open(everything.bytes({header.used, ranges.size() * sizeof(dtexl_range)}, "the used list"));
  for (const auto& [address, bytes] : ranges) {
    const Input part = everything.bytes({address, bytes}, "a used range");
    Fence::open(part);
    used.add(address, part);
  }

  const auto passes = used.read_array<dtexl_pass>(header.passes, header.pass_count, "the passes");
  for (const dtexl_pass& pass : passes) skip_if_slow(pass, used);
  for (const dtexl_pass& pass : passes) {
    if (records_) make_records(pass, used);
  }
  device_.run(job);
}

void SmallDevice::make_records(const dtexl_pass& pass, const MemoryView& memory) {
  Renderer renderer({.tile_px = 2 * tile_px});
  renderer.begin_pass(pass, memory);
  std::vector<std::uint32_t> order(divide_up(pass.width, 2 * tile_px) * divide_up(pass.height, 2 * tile_px));
  std::iota(order.rbegin(), order.rend(), 0);
  renderer.start_tiles(order);
  renderer.pause();  // as when DMI is revoked
  renderer.resume(memory);
  for (std::size_t i = 0; i < order.size(); ++i) renderer.recycle(renderer.next_tile());
  renderer.end_pass();
}

}  // namespace dtexl::fuzz
