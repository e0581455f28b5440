#include <fmt/core.h>

#include "models/shader/opcodes.h"
#include "testbench/fuzz/seeds/seeds.h"

namespace dtexl::fuzz {
namespace {

using namespace tgsi;

std::string fragment(std::string_view body) {
  return fmt::format(R"(FRAG
DCL IN[0..2], GENERIC[0], PERSPECTIVE
DCL OUT[0], COLOR
DCL TEMP[0..3]
DCL ADDR[0]
DCL SAMP[0..12]
IMM[0] FLT32 {{0.5, 1, -2, 0x7f800000}}
IMM[1] INT32 {{0, 1, -2, 3}}
{}
ADD OUT[0], TEMP[0], TEMP[1]
END
)",
                     body);
}

std::string instruction(const Opcode& opcode) {
  constexpr std::array sources{", IN[0]", ", -IN[1].yzwx", ", |CONST[1]|"};
  std::string text = fmt::format("{} TEMP[0]", opcode.name);
  for (unsigned i = 0; i < opcode.sources; ++i) text += sources.at(i);
  return text;
}

constexpr std::array bodies{
    "IF IN[0].x :3\nMOV TEMP[0], IN[1]\nKILL_IF IN[2]\nELSE\nDDX TEMP[1], IN[0]\nRET\nENDIF\nNOP",
    "UIF IN[0].y\nKILL\nENDIF\nIF CONST[0].x\nDEMOTE\nENDIF\nMOV_SAT TEMP[0].xz, IN[1]",
    "BGNLOOP\nADD TEMP[0], TEMP[0], IMM[0].y\nSLT TEMP[2], IN[0], TEMP[0]\nIF TEMP[2].x\nBRK\nENDIF\n"
    "BGNLOOP\nUIF TEMP[2].y\nCONT\nENDIF\nTEX TEMP[1], TEMP[0], SAMP[0], 2D\nBRK\nENDLOOP\nENDLOOP",
    "DCL TEMP[4..7], ARRAY(1), LOCAL\nUARL ADDR[0].x, IN[0]\nMOV TEMP[ADDR[0].x+4](1), IN[1]\n"
    "MOV TEMP[0], TEMP[ADDR[0].x+5](1)\nMAD TEMP[1], IMM[ADDR[0].x], IN[ADDR[0].x-1], TEMP[6]",
    "DCL CONST[1][0..2]\nARL ADDR[0].xy, IN[0]\nMOV TEMP[0], CONST[ADDR[0].y][ADDR[0].x+1]\n"
    "MOV OUT[ADDR[0].x], CONST[1][2]\nTEX TEMP[1], IN[1], SAMP[ADDR[0].x+2], 2D, IMM[1].xyz",
    "PROPERTY FS_COORD_ORIGIN LOWER_LEFT\nPROPERTY REGISTER_BITS 16\nDCL SVIEW[0], 2D, UINT\n"
    "DCL IN[3], POSITION, LINEAR\nDCL SV[0], FACE\nDCL OUT[1], POSITION\nDCL OUT[2], STENCIL\n"
    "0: MUL_PRECISE OUT[1].z, IN[3], SV[0].x\n1: MOV OUT[2].y, IMM[1]"};

constexpr auto vertex = R"(VERT
DCL IN[0..1]
DCL SV[0], VERTEXID
DCL OUT[0], POSITION
DCL OUT[1..2], ARRAY(1), CLIPDIST[0]
DCL ADDR[0]
DCL SAMP[0]
UARL ADDR[0].x, SV[0]
DP4 OUT[0].x, IN[0], CONST[ADDR[0].x]
TXL OUT[ADDR[0].x+1](1), IN[1], SAMP[0], 2D
END
)";

}  // namespace

std::string seed_geometry_program() {
  return R"(GEOM
PROPERTY GS_INPUT_PRIMITIVE TRIANGLES
PROPERTY GS_OUTPUT_PRIMITIVE TRIANGLE_STRIP
PROPERTY GS_MAX_OUTPUT_VERTICES 3
DCL IN[][0], POSITION
DCL OUT[0], POSITION
DCL OUT[1], LAYER
DCL ADDR[0]
IMM[0] UINT32 {0, 1}
MOV OUT[1].x, IMM[0].y
MOV OUT[0], IN[0][0]
EMIT IMM[0].x
UARL ADDR[0].x, IMM[0].y
MOV OUT[0], IN[ADDR[0].x][0]
EMIT IMM[0].x
MOV OUT[0], IN[2][0]
EMIT IMM[0].x
ENDPRIM IMM[0].x
END
)";
}

std::vector<std::string> seed_programs() {
  std::vector<std::string> programs{vertex, seed_geometry_program()};
  for (const char* body : bodies) programs.push_back(fragment(body));
  const std::size_t slots = seed_textures().size();
  for (const Opcode& opcode : all_opcodes()) {
    if (opcode.has_sampler()) {
      programs.push_back(
          fragment(fmt::format("{}, SAMP[{}], 2D", instruction(opcode), programs.size() % slots)));
    } else if (opcode.has_destination()) {
      programs.push_back(fragment(instruction(opcode)));
    }
  }
  for (const TextureTarget& target : all_targets()) {
    programs.push_back(
        fragment(fmt::format("TEX TEMP[0], IN[0], SAMP[{}], {}", programs.size() % slots, target.name)));
  }
  return programs;
}

}  // namespace dtexl::fuzz
