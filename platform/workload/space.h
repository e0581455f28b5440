#pragma once

#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>
#include <limits>
#include <vector>

// Geometry that gives the same bits on every machine. GLM's rotations and perspectives call libm's sine and
// tangent, whose last bit varies, so use these in their place.

namespace dtexl {

double sine(double radians);
double cosine(double radians);

/// Counter-clockwise, seen from +Y.
glm::dmat4 turn_about_y(double radians);

/// OpenGL's projection. An infinite `far` is allowed.
glm::dmat4 perspective(double yfov, double aspect, double near, double far);

/// An axis-aligned box, empty until it is given a point.
struct Bounds {
  glm::dvec3 min{std::numeric_limits<double>::infinity()};
  glm::dvec3 max{-std::numeric_limits<double>::infinity()};

  void include(const glm::dvec3& point) {
    min = glm::min(min, point);
    max = glm::max(max, point);
  }
  glm::dvec3 centre() const { return (min + max) / 2.0; }
  glm::dvec3 corner(unsigned i) const {
    return {i & 1 ? max.x : min.x, i & 2 ? max.y : min.y, i & 4 ? max.z : min.z};
  }
};

/// Appends a matrix's first rows to a program's constants, for DP4 to apply.
void append_rows(std::vector<glm::vec4>& constants, const glm::dmat4& matrix, int rows);

/// Starts a vertex program: projects IN[0] by the rows in CONST[0..3].
inline constexpr const char* project_position = R"(
    DP4 OUT[0].x, IN[0], CONST[0]
    DP4 OUT[0].y, IN[0], CONST[1]
    DP4 OUT[0].z, IN[0], CONST[2]
    DP4 OUT[0].w, IN[0], CONST[3]
)";

}  // namespace dtexl
