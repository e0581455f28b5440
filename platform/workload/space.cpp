#include "platform/workload/space.h"

#include <cmath>
#include <numbers>

namespace dtexl {

using std::numbers::pi;

double sine(double radians) {
  const double x = std::remainder(radians, 2 * pi);  // exact
  double term = x, sum = x;
  for (int n = 2; n < 30; n += 2) {
    term *= -x * x / (n * (n + 1));
    sum += term;
  }
  return sum;
}

double cosine(double radians) { return radians == 0 ? 1 : sine(radians + pi / 2); }

glm::dmat4 turn_about_y(double radians) {
  const double s = sine(radians), c = cosine(radians);
  return {c, 0, -s, 0, 0, 1, 0, 0, s, 0, c, 0, 0, 0, 0, 1};
}

glm::dmat4 perspective(double yfov, double aspect, double near, double far) {
  const double focal = cosine(yfov / 2) / sine(yfov / 2);
  const double depth_scale = std::isinf(far) ? 1 : far / (far - near);
  glm::dmat4 matrix{0};
  matrix[0][0] = focal / aspect;
  matrix[1][1] = focal;
  matrix[2][2] = 1 - 2 * depth_scale;
  matrix[2][3] = -1;
  matrix[3][2] = -2 * near * depth_scale;
  return matrix;
}

void append_rows(std::vector<glm::vec4>& constants, const glm::dmat4& matrix, int rows) {
  const glm::dmat4 transposed = glm::transpose(matrix);
  for (int row = 0; row < rows; ++row) constants.emplace_back(transposed[row]);
}

}  // namespace dtexl
