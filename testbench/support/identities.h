#pragma once

#include <fmt/core.h>

#include <cmath>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "models/base/units.h"
#include "platform/system/config.h"

namespace dtexl {

/// Checks the relations between counters that docs/counters.md and docs/model.md state.
class Identities {
public:
  using Reader = std::function<double(const std::string& counter)>;

  Identities(Reader counters, const Config& config) : n_(std::move(counters)) {
    check_caches(config.gpu);
    check_cores(config.gpu);
    check_dram(config);
  }

  /// For a whole run, which derives these from its counters.
  void check_time_and_energy(const Config& config) {
    near("time_us", n_("cycles") / config.gpu.gpu.clock_mhz);
    double units = 0;
    for (const char* unit :
         {"cores", "texture_units", "l1", "l2", "other_caches", "raster", "queues", "depth_blend", "banks"}) {
      within(fmt::format("energy.{}_uj", unit), 0, HUGE_VAL);
      units += n_(fmt::format("energy.{}_uj", unit));
    }
    near("energy.gpu_uj", units);
    near("energy.gpu_uj", n_("energy.gpu_dynamic_uj") + n_("energy.gpu_static_uj"));
    near("energy.dram_uj", n_("energy.dram_dynamic_uj") + n_("energy.dram_static_uj"));
  }

  /// A line for each relation that does not hold.
  const std::string& broken() const { return broken_; }

private:
  void check_caches(const GpuConfig& gpu) {
    std::vector<std::string> caches{"l1", "l2", "vertex_cache", "instruction_cache", "tile_cache"};
    if (!gpu.is_tiled()) {
      caches.back() = "depth_cache";
      caches.emplace_back("color_cache");
      for (const std::string cache : {"depth_cache", "color_cache"})
        within(cache + ".partial_fetches", 0, n_(cache + ".fetches"));
    }
    for (const std::string& cache : caches) {
      equal(cache + ".accesses", n_(cache + ".hits") + n_(cache + ".merged") + n_(cache + ".misses"));
      within(cache + ".writes", 0, n_(cache + ".accesses"));
    }
    equal("l2.texture_accesses", n_("l1.misses"));
    equal("l2.accesses", n_("l2.texture_accesses") + n_("l2.vertex_accesses") +
                             (gpu.is_tiled() ? n_("l2.tile_accesses") : 0) + n_("l2.instruction_accesses"));
    equal("l1.misses", n_("l1.cold_misses") + n_("l1.replica_misses") + n_("l1.repeat_misses"));
    within("l1.holders", n_("l1.misses"), gpu.gpu.cores * n_("l1.misses"));
  }

  void check_cores(const GpuConfig& gpu) {
    within("geometry.culled_primitives", 0, n_("geometry.primitives"));
    equal("raster.quads", n_("shader.quads") + n_("early_z.rejected_quads"));
    equal("blend.quads", n_("shader.quads"));
    within("texture.filter_steps", n_("texture.reads"), HUGE_VAL);
    double quads = 0;
    for (unsigned i = 0; i < gpu.gpu.cores; ++i) {
      const std::string core = "core" + std::to_string(i);
      quads += n_(core + ".quads");
      equal("cycles", n_(core + ".busy_cycles") + n_(core + ".texture_cycles") +
                          n_(core + ".barrier_cycles") + n_(core + ".starved_cycles"));
      // A count that went below zero would wrap round, and could still give that sum.
      for (const char* kind : {".busy_cycles", ".texture_cycles", ".barrier_cycles", ".starved_cycles"})
        within(core + kind, 0, n_("cycles"));
    }
    equal("shader.quads", quads);
    if (!gpu.is_tiled()) return;
    within("shader.quads", n_("shader.busiest_quads"), gpu.gpu.cores * n_("shader.busiest_quads"));
    within("shader.subtile_cycles", n_("shader.slowest_cycles"), gpu.gpu.cores * n_("shader.slowest_cycles"));
  }

  void check_dram(const Config& config) {
    const double surface_bytes =
        config.gpu.is_tiled() ? n_("flush.stored_bytes")
                              : (n_("depth_cache.write_backs") + n_("color_cache.write_backs")) * line_bytes;
    equal("dram.write_bytes", surface_bytes + n_("l2.write_backs") * line_bytes);
    within("dram.row_conflicts", 0, n_("dram.row_misses"));
    // The display's last reads can be in flight when the counters are read.
    if (config.dram.model == DramModel::perfect || config.display.refresh_hz != 0) return;
    equal("dram.row_hits", n_("dram.reads") + n_("dram.writes") - n_("dram.row_misses"));
    within("dram.busy_cycles", 0, n_("cycles"));
  }

  void within(const std::string& name, double low, double high) {
    if (n_(name) >= low && n_(name) <= high) return;
    broken_ += fmt::format("{} is {}, not {}\n", name, n_(name),
                           low == high ? fmt::format("{}", low) : fmt::format("from {} to {}", low, high));
  }
  void equal(const std::string& name, double value) { within(name, value, value); }
  void near(const std::string& name, double value) { within(name, value * (1 - 1e-9), value * (1 + 1e-9)); }

  Reader n_;
  std::string broken_;
};

}  // namespace dtexl
