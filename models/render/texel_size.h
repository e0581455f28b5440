#pragma once

#include <type_traits>

namespace dtexl::render {

/// Calls `action` with a texel's size as a constant, so that its copies compile to plain moves.
template <class Action>
void with_texel_size(unsigned bytes, Action action) {
  switch (bytes) {
    case 1: return action(std::integral_constant<unsigned, 1>{});
    case 2: return action(std::integral_constant<unsigned, 2>{});
    case 4: return action(std::integral_constant<unsigned, 4>{});
    case 8: return action(std::integral_constant<unsigned, 8>{});
    default: return action(std::integral_constant<unsigned, 16>{});
  }
}

}  // namespace dtexl::render
