#include "testbench/module/gpu/rig.h"
#include "testbench/support/scene.h"

namespace dtexl {
namespace {

class TimedGeometry : public testing::TestWithParam<Architecture> {
protected:
  static Config config() { return GetParam() == Architecture::tiled ? Config{} : immediate(); }

  /// 64 points, each of which a program of `instructions` passes on twice.
  Draw doubled_points(unsigned instructions) {
    std::string text =
        "GEOM\nPROPERTY GS_INPUT_PRIMITIVE POINTS\nPROPERTY GS_OUTPUT_PRIMITIVE POINTS\n"
        "PROPERTY GS_MAX_OUTPUT_VERTICES 2\nDCL IN[][0], POSITION\nDCL OUT[0], POSITION\nIMM[0] UINT32 {0}\n";
    for (unsigned i = 2; i < instructions; ++i) text += "MOV OUT[0], IN[0][0]\n";
    Draw draw = scene.draw(DTEXL_POINTS, std::vector<scene::Vertex>(64, {8.5F, 8.5F}));
    draw.geometry = {scene.program(text + "EMIT IMM[0].xxxx\nEMIT IMM[0].xxxx\nEND\n")};
    return draw;
  }

  Counts play(const Draw& draw) {
    scene.pass(scene.target(), 0, {draw});
    return rig.play(std::exchange(scene.steps, {}));
  }

  Rig rig{config()};
  scene::Scene scene{32, 32};
};

TEST_P(TimedGeometry, AGeometryProgramRunsOnTheCoresFourPrimitivesToAnIssue) {
  Counts counts = play(doubled_points(1000));
  EXPECT_EQ(counts["geometry.vertices"], 64);
  EXPECT_EQ(counts["geometry.primitives"], 128);
  EXPECT_EQ(counts["blend.fragments"], 128);
  EXPECT_GE(counts["cycles"], 64 / 4 * 1000 / 4);
}

TEST_P(TimedGeometry, StreamedVerticesReachMemoryByTimedWrites) {
  Draw draw = doubled_points(3);
  const std::uint64_t without = play(draw)["dram.write_bytes"];
  const ResourceId positions = scene.buffer(share_bytes(Bytes(128 * 16))).buffer;
  draw.stream_buffers = {{{positions, 0, 128 * 16}, scene.buffer(share_bytes(Bytes(8))), 16}};
  draw.stream_outputs = {{.components = 4}};
  EXPECT_EQ(play(draw)["dram.write_bytes"] - without, 128 * 16 + 8);
  const scene::Vec4 position{2 * 8.5F / 32 - 1, 1 - 2 * 8.5F / 32, 0, 1};
  EXPECT_EQ(rig.driver.read_buffer(positions, 127 * 16, 16), *share_bytes(position));
}

INSTANTIATE_TEST_SUITE_P(Both, TimedGeometry, testing::Values(Architecture::tiled, Architecture::immediate));

}  // namespace
}  // namespace dtexl
