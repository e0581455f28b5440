#include "platform/system/energy_config.h"

namespace dtexl {
namespace {

constexpr double max_coefficient = 1e6;

void published(ParameterVisitor& v, double& value, std::string_view name, std::string_view doc) {
  v.field(value, {.name = name, .max = max_coefficient, .source = Source::published, .doc = doc});
}

void assumed(ParameterVisitor& v, double& value, std::string_view name, std::string_view doc) {
  v.field(value, {.name = name, .max = max_coefficient, .doc = doc});
}

}  // namespace

void SramCost::describe(ParameterVisitor& v) {
  published(v, read_pj, "read_pj", "Reading 64 B. CACTI 7, 32 nm, low-operating-power cells.");
  published(v, write_pj, "write_pj", "Writing 64 B. CACTI 7, likewise.");
  published(v, leakage_mw, "leakage_mw", "Static power. CACTI 7, likewise.");
}

void EnergyConfig::describe(ParameterVisitor& v) {
  for (std::size_t i = 0; i < sram.size(); ++i)
    v.group(fmt::format("sram_{}kib", sram_points_kib[i]), sram[i]);
  published(v, fp32_add_pj, "fp32_add_pj", "One FP32 addition. Horowitz, ISSCC 2014, 45 nm.");
  published(v, fp32_multiply_pj, "fp32_multiply_pj", "One FP32 multiplication. Horowitz, likewise.");
  published(v, fp16_add_pj, "fp16_add_pj", "One FP16 addition. Horowitz, likewise.");
  published(v, fp16_multiply_pj, "fp16_multiply_pj", "One FP16 multiplication. Horowitz, likewise.");
  published(v, dram_pj_per_bit, "dram_pj_per_bit",
            "Reading or writing LPDDR4, all included. Accelergy's table.");

  assumed(v, dram_standby_mw, "dram_standby_mw",
          "Static power of each of dram.channels: IDD2N of DRAMSys's LPDDR4-3200, 2 mA x 1.8 V + 27.75 mA x "
          "1.1 V.");
  assumed(v, logic_leakage_mw_per_pj, "logic_leakage_mw_per_pj",
          "Static power of logic, for each pJ that it can spend in a cycle: as the 16 KiB SRAM, 2.2 mW / "
          "24.9 pJ.");
  assumed(
      v, l2_link_pj, "l2_link_pj",
      "Moving a line to or from the L2: 512 wires x 1 mm x 0.2 pF/mm x (0.9 V)^2, a quarter of them rising.");
  assumed(
      v, issue_pj, "issue_pj",
      "Issuing an instruction: 16 B from a 16 KiB SRAM, 6 pJ, and as much again to choose and decode it.");

  assumed(v, instruction_madds, "instruction_madds",
          "FP32 multiply-adds in an arithmetic instruction: 4 fragments x 4 components.");
  assumed(v, interpolation_madds, "interpolation_madds",
          "FP32 multiply-adds for a shaded quad's inputs: 4 fragments x one vec4 x 2 for a plane.");
  assumed(v, address_madds, "address_madds",
          "FP32 multiply-adds in a texture read: 4 fragments x 2 coordinates x 2, for address and level.");
  assumed(v, filter_madds, "filter_madds",
          "FP16 multiply-adds in a bilinear step: 4 fragments x 4 channels x 4 taps.");
  assumed(v, setup_madds, "setup_madds",
          "FP32 multiply-adds to assemble a primitive, and again to set it up in each tile: 8 planes x 8.");
  assumed(v, raster_adds, "raster_adds",
          "FP32 additions to rasterize a quad: 4 fragments x (3 edges + depth).");
  assumed(v, depth_test_adds, "depth_test_adds",
          "FP32 additions in a quad's depth test: one for each fragment.");
  assumed(v, blend_madds, "blend_madds",
          "FP16 multiply-adds to blend a quad: 4 fragments x 4 channels x 2 terms.");

  assumed(v, register_reads, "register_reads",
          "Registers that an instruction reads, the middle of 1 to 3. It writes one.");
  assumed(v, quad_bytes, "quad_bytes",
          "A quad in a queue: four FP16 colours, or its place, mask and depths.");
  assumed(v, primitive_bytes, "primitive_bytes",
          "A primitive in a queue: three vec4 positions and its state.");
  assumed(v, pixel_bytes, "pixel_bytes", "A pixel in a Z or colour bank: D24S8 or RGBA8.");
}

}  // namespace dtexl
