#pragma once

#include <array>

#include "models/base/parameters.h"

namespace dtexl {

/// The cost of an SRAM that is read and written 64 bytes at a time.
struct SramCost {
  double read_pj = 0;
  double write_pj = 0;
  double leakage_mw = 0;

  void describe(ParameterVisitor& v);
};

inline constexpr std::array<unsigned, 6> sram_points_kib{8, 16, 32, 64, 1024, 2048};

/// Every coefficient of the energy model. None of them affects timing.
struct EnergyConfig {
  /// At each of `sram_points_kib`.
  std::array<SramCost, sram_points_kib.size()> sram{{{23.7, 21.9, 1.2},
                                                     {24.9, 22.8, 2.2},
                                                     {27.0, 25.1, 4.1},
                                                     {31.3, 28.8, 7.8},
                                                     {102, 104, 121},
                                                     {138, 125, 235}}};
  double fp32_add_pj = 0.9;
  double fp32_multiply_pj = 3.7;
  double fp16_add_pj = 0.4;
  double fp16_multiply_pj = 1.1;
  double dram_pj_per_bit = 8;

  double dram_standby_mw = 34;
  double logic_leakage_mw_per_pj = 0.088;
  double l2_link_pj = 21;
  double issue_pj = 12;

  double instruction_madds = 16;
  double interpolation_madds = 32;
  double address_madds = 16;
  double filter_madds = 64;
  double setup_madds = 64;
  double raster_adds = 16;
  double depth_test_adds = 4;
  double blend_madds = 32;

  double register_reads = 2;
  double quad_bytes = 32;
  double primitive_bytes = 64;
  double pixel_bytes = 4;

  void describe(ParameterVisitor& v);
};

}  // namespace dtexl
