#pragma once

#include <optional>
#include <vector>

#include "models/render/checks.h"
#include "models/texture/lanes.h"

namespace dtexl::render {

/// Where a program's outputs lie, for a batch of up to `batch_lanes` vertices.
struct Outputs {
  std::vector<const float*> components;  ///< Four for each of Program::outputs.

  /// An absent port reads as zeros.
  const float* operator()(std::optional<unsigned> port, unsigned component) const {
    static constexpr Lanes zeros{};
    return port ? components[4 * *port + component] : zeros.lane;
  }
};

/// All the outputs of any number of vertices, for a geometry program or transform feedback to read.
struct OutputTable {
  std::vector<std::vector<float>> components;  ///< Four for each of Program::outputs.
  std::size_t vertices = 0;

  void reset(std::size_t ports) {
    components.resize(4 * ports);
    for (std::vector<float>& values : components) values.clear();
    vertices = 0;
  }

  void add(const Outputs& batch, unsigned count) {
    vertices += count;
    if (vertices * components.size() > max_pass_varyings)
      refuse_large_pass(max_pass_varyings, "outputs in a draw");
    for (std::size_t c = 0; c < components.size(); ++c)
      components[c].insert(components[c].end(), batch.components[c], batch.components[c] + count);
  }

  void view_from(std::size_t first, Outputs& batch) const {
    batch.components.clear();
    for (const std::vector<float>& values : components) batch.components.push_back(values.data() + first);
  }
};

}  // namespace dtexl::render
