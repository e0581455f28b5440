// What `dtexl validate` checks. Every expectation comes from the parameters alone.
#include <algorithm>
#include <sstream>

#include "models/base/units.h"
#include "platform/study/validation.h"

namespace dtexl::validation {
namespace {

constexpr double peak_tolerance = 0.03;

// Sets of overrides. Each takes one kind of bottleneck out of the way.
constexpr std::string_view plain_textures = "texture.layout=morton texture.compression=none";
/// The screen is one tile, shared evenly, so that no core waits at a barrier.
constexpr std::string_view one_tile =
    "tile.size_px=128 scheduler.grouping=fg-xshift2 raster.traversal=morton";
constexpr std::string_view wide_pipelines =
    "pipeline.queue_quads=256 pipeline.core_queue_quads=64 pipeline.early_z_quads_per_cycle=64 "
    "pipeline.blend_quads_per_cycle=64";
constexpr std::string_view roomy_cores =
    "raster.quads_per_cycle=64 core.resident_quads=64 core.registers=512";
constexpr std::string_view quick_reads = "texture.latency_cycles=16 l1.latency_cycles=1";
constexpr std::string_view eager_l1s =
    "gpu.cores=16 texture.filter_cycles=1 l1.size_kib=16 l1.ways=256 l1.misses_in_flight=256 "
    "l2.latency_cycles=12 l2.queue_requests=32";
constexpr std::string_view large_l2 = "l2.size_kib=4096 l2.ways=8";
constexpr std::string_view wide_l2 = "l2.banks=16 l2.interval_cycles=1 l2.misses_in_flight=256";
constexpr std::string_view one_read_at_a_time =
    "core.resident_quads=1 instruction_cache.size_kib=16 instruction_cache.ways=4";

class CheckList {
public:
  explicit CheckList(const Settings& machine)
      : machine_(machine), parameters_(list_parameters(resolve(machine))) {}

  /// Sets the machine of the checks that follow: the user's, with these overrides.
  const Config& isolate(std::initializer_list<std::string_view> overrides) {
    Settings settings = machine_;
    for (const std::string_view set : overrides) {
      std::istringstream words{std::string(set)};
      for (std::string word; words >> word;) settings.push_back(parse_setting(word));
    }
    config_ = resolve(settings);
    return config_;
  }

  void add(Check check) {
    check.config = config_;
    for (auto original = parameters_.begin(); const ParameterEntry& entry : list_parameters(config_)) {
      if (entry.value != original++->value) check.overrides.push_back(entry.key + "=" + entry.value_text());
    }
    checks.push_back(std::move(check));
  }

  void add_latency(const std::string& name, const std::string& formula, double expected, const Scene& scene) {
    add({name + ", cycles a read", formula, expected, 0, scene, Chase::reads, Quantity::cost});
  }

  std::vector<Check> checks;

private:
  const Settings& machine_;
  std::vector<ParameterEntry> parameters_;
  Config config_;
};

void add_core_peaks(CheckList& list) {
  const Layers hidden{.count = 16, .rejected = true};
  GpuConfig c =
      list.isolate({one_tile, wide_pipelines, "tile_cache.latency_cycles=1 tile.queue_primitives=32"}).gpu;
  list.add({"raster peak, quads a cycle",
            "raster.quads_per_cycle",
            1.0 * c.raster.quads_per_cycle,
            peak_tolerance,
            {hidden},
            hidden.quads()});

  const Layers arithmetic{.alu_ops = 128};
  c = list.isolate({one_tile, wide_pipelines, roomy_cores}).gpu;
  list.add({"ALU peak, instructions a cycle",
            "gpu.cores * core.instructions_per_cycle",
            1.0 * c.gpu.cores * c.core.instructions_per_cycle,
            peak_tolerance,
            {arithmetic},
            arithmetic.quads() * arithmetic.alu_ops});

  const Layers reads{.count = 4, .texture_ops = 4};
  c = list.isolate({one_tile, wide_pipelines, roomy_cores, quick_reads, "core.instructions_per_cycle=4"}).gpu;
  list.add({"filter peak, quads a cycle",
            "gpu.cores / texture.filter_cycles",
            1.0 * c.gpu.cores / c.texture.filter_cycles,
            peak_tolerance,
            {reads},
            reads.quads() * reads.texture_ops});
}

void add_memory_peaks(CheckList& list) {
  const Layers stream{.texture_ops = 1, .texels_per_pixel = 4};  // each pixel has a line to itself
  const double lines = 4 * stream.quads();
  const CachePort port =
      list.isolate({one_tile, wide_pipelines, roomy_cores, quick_reads, plain_textures, eager_l1s, large_l2})
          .gpu.l2.port;
  list.add({"L2 peak, lines a cycle",
            "l2.banks / l2.interval_cycles",
            1.0 * port.banks / port.interval_cycles,
            peak_tolerance,
            {stream},
            lines});

  const DramConfig dram =
      list.isolate(
              {one_tile, wide_pipelines, roomy_cores, quick_reads, plain_textures, eager_l1s, large_l2,
               wide_l2,
               "dram.model=simple dram.queue_requests=4096 dram.row_hit_cycles=50 dram.row_miss_cycles=100"})
          .dram;
  list.add({"DRAM peak, bytes a cycle",
            "dram.bytes_per_cycle",
            dram.bytes_per_cycle,
            peak_tolerance,
            {stream, true},
            lines * line_bytes});
}

/// From the issue of a read that hits in the L1 to the issue of the next, which depends on it.
double hit_cycles(const GpuConfig& c) {
  return 1 + std::max(c.texture.filter_cycles, c.l1.latency_cycles) + c.texture.latency_cycles;
}

void add_latencies(CheckList& list) {
  const Chase one_line{1}, ring{2 * Chase::reads};
  GpuConfig c = list.isolate({plain_textures, one_read_at_a_time, "l1.latency_cycles=1"}).gpu;
  list.add_latency("texture pipeline", "1 + texture.filter_cycles + texture.latency_cycles",
                   1 + c.texture.filter_cycles + c.texture.latency_cycles, {one_line});

  constexpr std::string_view quick_filter = "texture.filter_cycles=1";
  c = list.isolate({plain_textures, one_read_at_a_time, quick_filter}).gpu;
  const double l1_hit = 1 + c.l1.latency_cycles + c.texture.latency_cycles;
  list.add_latency("L1 hit", "1 + l1.latency_cycles + texture.latency_cycles", l1_hit, {one_line});

  constexpr std::string_view idle_l2 = "l2.interval_cycles=1";
  list.isolate(
      {plain_textures, one_read_at_a_time, quick_filter, idle_l2, large_l2, "l1.size_kib=1 l1.ways=1"});
  const double l2_hit = l1_hit + c.l2.cache.latency_cycles;
  list.add_latency("L2 hit", "L1 hit + l2.latency_cycles", l2_hit, {ring});

  const auto with_rows = [&](std::string_view size) {
    return list
        .isolate({plain_textures, one_read_at_a_time, quick_filter, idle_l2, large_l2,
                  "dram.model=simple dram.bytes_per_cycle=64 dram.banks=1", size})
        .dram;
  };
  list.add_latency("DRAM open row", "L2 hit + dram.row_hit_cycles",
                   l2_hit + with_rows("dram.row_bytes=65536").row_hit_cycles, {ring, true});
  list.add_latency("DRAM closed row", "L2 hit + dram.row_miss_cycles",
                   l2_hit + with_rows("dram.row_bytes=64").row_miss_cycles, {ring, true});
}

void add_littles_law(CheckList& list) {
  const Layers reads{.count = 2, .texture_ops = 4};
  for (const unsigned quads : {1, 2, 4, 8, 16, 64}) {
    const GpuConfig c =
        list.isolate({one_tile, wide_pipelines, roomy_cores, fmt::format("core.resident_quads={}", quads)})
            .gpu;
    list.add({fmt::format("{} resident, reads a cycle", quads),
              fmt::format("gpu.cores * min({} / read time, 1 / texture.filter_cycles)", quads),
              c.gpu.cores * std::min(quads / hit_cycles(c), 1.0 / c.texture.filter_cycles),
              peak_tolerance,
              {reads},
              reads.quads() * reads.texture_ops});
  }
}

void add_traffic(CheckList& list) {
  const Layers plane{.side_px = 256, .texture_ops = 1, .texels_per_pixel = 1};
  const auto add = [&](const char* format, const char* compression, unsigned texel_bits) {
    list.isolate({large_l2, "tile_cache.size_kib=64 tile_cache.ways=4", compression});  // only textures miss
    list.add({fmt::format("{} plane, pixels an L2 miss", format),
              fmt::format("512 bits a line / {} a texel", texel_bits),
              8.0 * line_bytes / texel_bits,
              0,
              {plane, true},
              4 * plane.quads(),
              Quantity::rate,
              "l2.misses"});
  };
  add("RGBA8", "texture.compression=none", 32);
  add("ETC2", "texture.compression=etc2", 4);
}

}  // namespace

std::vector<Check> checks_for(const Settings& machine) {
  CheckList list(machine);
  add_core_peaks(list);
  add_memory_peaks(list);
  add_latencies(list);
  add_littles_law(list);
  add_traffic(list);
  return std::move(list.checks);
}

}  // namespace dtexl::validation
