#include "platform/workload/builtin/sprite_batch.h"

#include <cstddef>

#include "platform/workload/drawing.h"
#include "platform/workload/program_text.h"
#include "platform/workload/space.h"

namespace dtexl {

SpriteBatch::SpriteBatch(Assets& assets, const ScreenConfig& screen)
    : size_(height *
                std::clamp(static_cast<float>(screen.width) / static_cast<float>(screen.height), 0.5F, 4.0F),
            height) {
  std::vector<std::uint16_t> indices;
  for (unsigned sprite = 0; sprite < capacity; ++sprite) {
    for (const unsigned corner : {0, 2, 1, 1, 2, 3})
      indices.push_back(static_cast<std::uint16_t>(4 * sprite + corner));
  }
  plain_.assembly.index_bytes = 2;
  plain_.indices = {assets.add_buffer(share_bytes(indices))};
  const ResourceId buffer = assets.add_buffer(sizeof(Vertex) * 4 * capacity);
  plain_.attributes = {
      vertex_attribute({buffer, offsetof(Vertex, x)}, sizeof(Vertex), 3),
      vertex_attribute({buffer, offsetof(Vertex, u)}, sizeof(Vertex), 2),
      vertex_attribute({buffer, offsetof(Vertex, color)}, sizeof(Vertex), 4, DTEXL_COMPONENT_U8)};
  plain_.vertex.program = assets.add_program(vertex_program(R"(
      MAD OUT[0], IN[0], CONST[0], {-1, 1, 0, 0}
      MOV OUT[1].xy, IN[1]
      MOV OUT[2], IN[2])"));
  plain_.vertex.constants = share_bytes(std::vector{2 / size_.x, -2 / size_.y, 1.0F, 1.0F});
  plain_.fragment.program = assets.add_program(fragment_program(R"(
      TEX $texel, IN[1], SAMP[0], 2D
      MUL OUT[0], $texel, IN[2])"));
  plain_.state = default_state(screen.width, screen.height);
  blend_over(plain_.state, DTEXL_FACTOR_ONE);
}

Draw SpriteBatch::style(const TextureBinding& texture) const {
  Draw draw = plain_;
  draw.fragment.textures = {texture};
  return draw;
}

void SpriteBatch::begin(const Draw& style) {
  draws_.push_back(style);
  draws_.back().assembly.first = static_cast<std::uint32_t>(vertices_.size() / 4 * 6);
}

void SpriteBatch::add(const Sprite& sprite) {
  const auto& [place, source, color, turn, depth] = sprite;
  const auto s = static_cast<float>(sine(turn)), c = static_cast<float>(cosine(turn));
  for (const glm::vec2 corner : {glm::vec2(0, 0), glm::vec2(1, 0), glm::vec2(0, 1), glm::vec2(1, 1)}) {
    const glm::vec2 size(place.width, place.height), arm = (corner - 0.5F) * size;
    // Written as a change from the upright corner, so that the edges of neighbouring tiles are the same
    // numbers.
    const glm::vec2 moved = glm::vec2(c * arm.x - s * arm.y, s * arm.x + c * arm.y) - arm;
    const glm::vec2 at = glm::vec2(place.x, place.y) + corner * size + moved;
    vertices_.push_back({at.x, at.y, depth, source.x + corner.x * source.width,
                         source.y + corner.y * source.height, to_bytes(color)});
  }
  draws_.back().assembly.count += 6;
}

void SpriteBatch::flush(Pass& pass, const StepSink& sink) {
  sink(WriteBuffer{plain_.attributes[0].data.buffer, 0, share_bytes(vertices_)});
  for (Draw& draw : draws_) {
    if (draw.assembly.count != 0) pass.draws.push_back(std::move(draw));
  }
  vertices_.clear();
  draws_.clear();
}

}  // namespace dtexl
