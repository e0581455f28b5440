#pragma once

#include "platform/workload/builtin/canvas.h"
#include "platform/workload/open.h"

namespace dtexl {

struct Sprite {
  Area place;               ///< In the units of SpriteBatch::size. A negative width mirrors it.
  Area source{0, 0, 1, 1};  ///< In texture coordinates.
  Color color{1};
  float turn = 0;   ///< Radians, clockwise about its centre.
  float depth = 0;  ///< In clip space.
};

inline Area around(glm::vec2 centre, float width, float height) {
  return {centre.x - width / 2, centre.y - height / 2, width, height};
}

/// Gathers a frame's sprites into one dynamic vertex buffer, with a draw for each run that shares a style.
class SpriteBatch {
public:
  static constexpr float height = 768;

  SpriteBatch(Assets& assets, const ScreenConfig& screen);

  /// The screen, in layout units. A screen of an extreme shape gets a stretched layout.
  glm::vec2 size() const { return size_; }

  /// A blended draw of a texture times the sprite's colour, which callers may change.
  /// A fragment program gets the texture coordinates in IN[1] and the colour in IN[2].
  Draw style(const TextureBinding& texture) const;

  /// Later sprites are drawn in this style.
  void begin(const Draw& style);
  void add(const Sprite& sprite);

  /// Uploads the vertices, appends the draws to the pass, and starts afresh.
  void flush(Pass& pass, const StepSink& sink);

private:
  static constexpr unsigned capacity = 2048;

  struct Vertex {
    float x, y, z, u, v;
    glm::u8vec4 color;
  };

  glm::vec2 size_;
  Draw plain_;
  std::vector<Vertex> vertices_;
  std::vector<Draw> draws_;
};

}  // namespace dtexl
