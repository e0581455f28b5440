#include "testbench/unit/virgl/fake_mesa.h"

namespace dtexl::virgl {
namespace {

using testing::Each;
using testing::ElementsAre;

class OpenGl3 : public testing::Test, public FakeMesa {
protected:
  /// Makes the vertex program stream its x to buffer 0 and its y to buffer 1.
  void stream_positions() {
    const std::string text = "VERT\nDCL IN[0]\nDCL OUT[0], POSITION\nMOV OUT[0], IN[0]\nEND\n";
    const Bytes bytes(text.begin(), text.end());
    const Message header{0, static_cast<std::uint32_t>(bytes.size()), 0};
    const Message outputs{2, 1, 1, 0, 0, 1 << 10, 0, 1 << 8 | 1 << 10 | 1 << 13, 0};
    command(31, {object(4, header + outputs + to_words(bytes)), 0});
  }

  void draw_point(std::uint32_t vertex) { command(8, {vertex, 1, 0, 0, 1, 0, 0, 0, 0, 0, ~0U, 0}); }
  Message read_words(std::uint32_t handle, std::uint32_t count) {
    return read(handle, {.width = 4 * count}, 1);
  }
};

TEST_F(OpenGl3, StreamsResumeWithTheSameTargetsAndRestartIfOneIsNew) {
  stream_positions();
  const std::uint32_t xs = buffer(12), ys = buffer(12);
  put_buffer(ys, 0, {7, 7, 7});
  const std::uint32_t to_xs = object(10, {xs, 0, 12}), to_ys = object(10, {ys, 0, 12});
  command(25, {0, to_xs, to_ys});
  draw_point(0);
  command(25, {0});
  draw_point(3);
  command(25, {0, to_xs, to_ys});
  draw_point(1);
  EXPECT_THAT(read_words(xs, 3), ElementsAre(word(-1), word(1), 0));
  command(25, {0, object(10, {xs, 0, 12}), to_ys});
  draw_point(2);
  EXPECT_THAT(read_words(ys, 3), ElementsAre(word(1), word(-1), 7));
}

TEST_F(OpenGl3, ADrawFromAStreamedBufferEndsThePassThatWritesIt) {
  stream_positions();
  const std::uint32_t xs = buffer(64);
  command(25, {0, object(10, {xs, 0, 64})});
  draw_point(0);
  draw_point(1);
  command(25, {0});
  EXPECT_THAT(passes(), testing::IsEmpty());
  command(6, {8, 0, xs});
  draw_point(0);
  EXPECT_EQ(passes().size(), 1);
}

TEST_F(OpenGl3, ADrawWithTheRasterizerOffTouchesNoTarget) {
  const std::uint32_t discard = 1 << 3;
  bind(2, {discard, 0, 0, 0, 0, 0, 0, 0});
  draw();
  clear(4);
  draw();
  clear(4, green);
  EXPECT_THAT(top_row(), Each(green));
  ASSERT_EQ(passes().size(), 2);
  EXPECT_THAT(passes()[0].color, testing::IsEmpty());
  EXPECT_EQ(passes()[1].draws.size(), 1);  // Both clears are load operations.
}

TEST_F(OpenGl3, APassEndsBeforeItHasTooManyVertices) {
  for (int i = 0; i < 2; ++i)
    command(8, {0, 2, 4, 0, 1 << 21, 0, 0, 0, 0, 0, ~0U, 0});  // Too few for a triangle.
  EXPECT_THAT(passes(), testing::IsEmpty());
  draw();
  EXPECT_EQ(passes().size(), 1);
}

TEST_F(OpenGl3, ARewrittenUniformBufferIsRenamedAndOnlyItsDeclaredPartIsBound) {
  command(31, {shader(1, "FRAG\nDCL OUT[0], COLOR\nDCL CONST[1][0]\nMOV OUT[0], CONST[1][0]\nEND\n"), 1});
  const std::uint32_t colors = buffer(256);
  command(27, {1, 1, 16, 240, colors});
  put_rectangle(4, 0, 1);
  put_buffer(colors, 16, {word(1), 0, 0, word(1)});
  draw();
  put_buffer(colors, 16, {0, word(1), 0, word(1)});
  draw(red, 4);
  EXPECT_THAT(top_row(), ElementsAre(red, red, green, green));
  ASSERT_EQ(passes().size(), 1);
  EXPECT_EQ(passes()[0].draws.at(0).fragment.uniform_buffers.at(0).bytes, 16);
}

TEST_F(OpenGl3, ALayeredTargetIsClearedWholeAndDrawnWhereTheGeometryProgramSays) {
  const std::uint32_t array = image(rgba8, size, size, {.target = 7, .layers = 4});
  command(5, {1, 0, object(8, {array, rgba8, 0, 1 | 3 << 16})});
  clear(4);
  draw(green);
  std::string text =
      "GEOM\nPROPERTY GS_INPUT_PRIMITIVE TRIANGLES\nPROPERTY GS_OUTPUT_PRIMITIVE TRIANGLE_STRIP\n"
      "PROPERTY GS_MAX_OUTPUT_VERTICES 3\nDCL IN[][0], POSITION\nDCL OUT[0], POSITION\nDCL OUT[1], LAYER\n"
      "IMM[0] UINT32 {0, 2, 0, 0}\nMOV OUT[1].x, IMM[0].yyyy\n";
  for (const char* corner : {"0", "1", "2"})
    text += std::string("MOV OUT[0], IN[") + corner + "][0]\nEMIT IMM[0].xxxx\n";
  command(31, {shader(2, text + "END\n"), 2});
  draw(red);
  const std::array colors{0U, green, blue, red};
  for (std::uint32_t layer = 0; layer < 4; ++layer)
    EXPECT_THAT(read(array, {.layer = layer, .width = size}), Each(colors[layer])) << layer;
  EXPECT_EQ(passes().back().color.at(0).use.layer, 1);  // The pass that would stream comes last.
}

TEST_F(OpenGl3, ConditionalRenderingSkipsDrawsAndClearsIfNothingPassed) {
  const auto query = [&](bool draws) {
    const std::uint32_t handle = object(9, {0, 0, buffer(16)});
    command(19, {handle});
    if (draws) draw(green);
    command(20, {handle});
    return handle;
  };
  const std::uint32_t some = query(true), none = query(false);
  command(26, {none, 0, 0});
  draw(red);
  clear(4);
  EXPECT_THAT(top_row(), Each(green));
  command(26, {some, 0, 0});
  draw(red);
  EXPECT_THAT(top_row(), Each(red));
}

}  // namespace
}  // namespace dtexl::virgl
