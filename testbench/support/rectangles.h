#pragma once

#include <array>

#include "platform/workload/drawing.h"

// The least that it takes to draw something through steps.

namespace dtexl {

enum RectangleResource : ResourceId { corner_buffer = 100, corner_program, color_program, copy_program };

inline std::vector<Step> rectangle_setup() {
  return {
      CreateBuffer{corner_buffer, 32},
      WriteBuffer{corner_buffer, 0, share_bytes(std::array<float, 8>{-1, -1, 1, -1, -1, 1, 1, 1})},
      CreateProgram{corner_program, "VERT\nDCL IN[0]\nDCL OUT[0], POSITION\n0: MOV OUT[0], IN[0]\n1: END\n"},
      CreateProgram{color_program,
                    "FRAG\nDCL OUT[0], COLOR\nDCL CONST[0]\n0: MOV OUT[0], CONST[0]\n1: END\n"},
      CreateProgram{copy_program,
                    "FRAG\nDCL OUT[0], COLOR\nDCL SAMP[0]\nDCL SVIEW[0], 2D, FLOAT\n"
                    "IMM[0] FLT32 {0.5, 0.5, 0.0, 0.0}\n0: TEX OUT[0], IMM[0], SAMP[0], 2D\n1: END\n"}};
}

/// Covers the top left `side` pixels square at depth 0.5, with a red of `red` / 255.
inline Draw red_square(unsigned side, unsigned red) {
  return {
      .assembly = {.topology = DTEXL_TRIANGLE_STRIP, .count = 4, .instances = 1},
      .attributes = {vertex_attribute({corner_buffer}, 8, 2)},
      .vertex = {corner_program},
      .fragment = {color_program, share_bytes(std::array<float, 4>{static_cast<float>(red) / 255, 0, 0, 1})},
      .state = default_state(side, side)};
}

/// The same, in the colour at the centre of `texture`.
inline Draw textured_square(unsigned side, ResourceId texture) {
  Draw draw = red_square(side, 0);
  draw.fragment = {.program = copy_program, .textures = {{.image = texture}}};
  return draw;
}

inline Attachment cleared(ResourceId image, float value = 0) {
  return {.image = image, .use = {.load = DTEXL_LOAD_CLEAR, .store = 1, .clear = {value}}};
}

}  // namespace dtexl
