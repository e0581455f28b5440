#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/base/parameters.h"
#include "platform/workload/workload.h"

namespace dtexl {

/// The size of generated frames. A capture keeps the size that it was made at.
struct ScreenConfig {
  unsigned width = 1960;
  unsigned height = 768;

  void describe(ParameterVisitor& v) {
    v.field(width, {.name = "width", .min = 1, .max = DTEXL_MAX_IMAGE_SIZE, .doc = "Pixels across a frame."});
    v.field(height, {.name = "height", .min = 1, .max = DTEXL_MAX_IMAGE_SIZE, .doc = "Pixels down a frame."});
  }
  bool operator==(const ScreenConfig&) const = default;
};

/// The `workload.*` keys of the built-in microbenchmarks.
struct BuiltinConfig {
  unsigned layers = 3;
  double texels_per_pixel = 1;
  unsigned color_bits = 32;
  unsigned depth_bits = 32;
  unsigned texel_bits = 32;

  unsigned alu_ops = 8;
  unsigned texture_ops = 2;
  unsigned registers = 0;
  unsigned register_bits = 32;

  unsigned matrix_size = 128;

  void describe(ParameterVisitor& v);
  /// Throws ConfigConflict.
  void check() const;
  bool operator==(const BuiltinConfig&) const = default;
};

/// Where a glTF scene is seen from: one of its cameras, a given place, or by default its first camera.
struct CameraChoice {
  struct Placement {
    std::array<double, 3> eye, target;
  };
  std::optional<unsigned> index;
  std::optional<Placement> placement;
};

struct WorkloadOptions {
  ScreenConfig screen;
  BuiltinConfig builtin;
  CameraChoice camera;
};

/// Whether it begins with "builtin:", in any letter case, and so is no path.
bool names_builtin(const std::string& source);

/// Names such as "builtin:city", each with a line on what it is.
std::vector<Choice> builtin_workloads();

/// Opens `builtin:NAME` or a file. Throws InputError.
std::unique_ptr<Workload> open_workload(const std::string& source, const WorkloadOptions& options);

}  // namespace dtexl
