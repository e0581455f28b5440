#include "platform/workload/gltf/track.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "platform/workload/gltf/accessor.h"

namespace dtexl::gltf {
namespace {

/// Halves the arc until it is as good as straight, because libm's arc cosine varies between machines.
std::vector<double> slerp(const float* from, const float* to, double t) {
  glm::dvec4 a(from[0], from[1], from[2], from[3]), b(to[0], to[1], to[2], to[3]);
  const auto unit = [](const glm::dvec4& q) {
    return q == glm::dvec4(0) ? glm::dvec4(0, 0, 0, 1) : glm::normalize(q);
  };
  a = unit(a);
  b = unit(b);
  if (glm::dot(a, b) < 0) b = -b;
  for (int i = 0; i < 8; ++i) {
    const bool first_half = t < 0.5;
    (first_half ? b : a) = unit(a + b);
    t = first_half ? 2 * t : 2 * t - 1;
  }
  const glm::dvec4 q = a + (b - a) * t;
  return {q.x, q.y, q.z, q.w};
}

Track::Interpolation interpolation_of(const std::string& name, bool rotation) {
  if (name == "STEP") return Track::Interpolation::step;
  if (name == "LINEAR") return rotation ? Track::Interpolation::spherical : Track::Interpolation::linear;
  if (name == "CUBICSPLINE") return Track::Interpolation::cubic;
  throw InputError(R"(interpolation is "{:.40}"; use STEP, LINEAR or CUBICSPLINE)", name);
}

std::vector<float> read_numbers(Document& document, int index, std::size_t components) {
  const Accessor accessor(document, index);
  if (accessor.format().components != components)
    throw InputError("accessors[{}] has {} components, not {}", index, accessor.format().components,
                     components);
  std::vector<float> numbers;
  numbers.reserve(accessor.count() * components);
  for (std::size_t i = 0; i < accessor.count(); ++i) {
    const glm::vec4 value = accessor.value(i);
    for (int c = 0; c < accessor.format().components; ++c) {
      if (!std::isfinite(value[c]))
        throw InputError("element {} of accessors[{}] is not a finite number", i, index);
      numbers.push_back(value[c]);
    }
  }
  return numbers;
}

}  // namespace

std::vector<double> Track::at(double seconds) const {
  const bool cubic = interpolation == Interpolation::cubic;
  const auto value = [&](std::size_t key) { return &values[(cubic ? 3 * key + 1 : key) * width]; };
  const auto next =
      static_cast<std::size_t>(std::ranges::upper_bound(times, static_cast<float>(seconds)) - times.begin());
  const float* from = value(next == 0 ? 0 : next - 1);
  if (next == 0 || next == times.size() || interpolation == Interpolation::step) return {from, from + width};

  const float* to = value(next);
  const double span = double{times[next]} - times[next - 1], t = (seconds - times[next - 1]) / span;
  if (interpolation == Interpolation::spherical) return slerp(from, to, t);
  const double share = cubic ? t * t * (3 - 2 * t) : t;
  std::vector<double> result(width);
  for (std::size_t i = 0; i < width; ++i) {
    result[i] = from[i] * (1 - share) + to[i] * share;
    if (cubic) result[i] += span * t * (1 - t) * ((from + width)[i] * (1 - t) - (to - width)[i] * t);
  }
  return result;
}

Track read_track(Document& document, const tinygltf::AnimationSampler& sampler, const std::string& path,
                 std::size_t width) {
  Track track{interpolation_of(sampler.interpolation, path == "rotation"), width,
              read_numbers(document, sampler.input, 1),
              read_numbers(document, sampler.output, path == "weights" ? 1 : width)};
  if (track.times.empty() || !std::ranges::is_sorted(track.times))
    throw InputError("its times, accessors[{}], are empty or out of order", sampler.input);
  const std::size_t needed =
      track.times.size() * width * (track.interpolation == Track::Interpolation::cubic ? 3 : 1);
  if (track.values.size() != needed) {
    throw InputError("its {} keys need {} numbers, but accessors[{}] has {}", track.times.size(), needed,
                     sampler.output, track.values.size());
  }
  return track;
}

}  // namespace dtexl::gltf
