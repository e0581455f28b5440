#pragma once

#include "platform/workload/builtin/sprite_batch.h"

namespace dtexl {

/// White shapes, to be tinted, that both games use for their displays and particles. They follow the ten
/// digits.
enum class Icon { disc = 10, ring, heart, arrow, puff, solid };

/// Adds the atlas of digits and icons.
TextureBinding add_icons(Assets& assets);

Sprite icon(Icon shape, const Area& place, const Color& color);

// These add sprites to a batch whose current style has that atlas.

/// The last `digits` digits of `value`, with a shadow, from a top left corner.
void draw_number(SpriteBatch& batch, std::uint64_t value, unsigned digits, glm::vec2 corner, float height,
                 const Color& color);

/// A translucent touch button. Its arrow points up, then turns clockwise by `quarter_turns`.
void draw_button(SpriteBatch& batch, glm::vec2 centre, int quarter_turns);

}  // namespace dtexl
