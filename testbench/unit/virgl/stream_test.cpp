#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <functional>

#include "testbench/unit/virgl/fake_mesa.h"

namespace dtexl::virgl {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Stream : public testing::Test, public FakeMesa {};

TEST_F(Stream, TheHandshakeChoosesVersionZeroAndSendsBothCapabilitySets) {
  send({4, 8, 0x00676f64});
  request(10, {});
  request(7, {0, 0});
  request(11, {2});
  EXPECT_THAT(replies(), ElementsAre(0, 10, 1, 7, 0, 1, 11, 0));
  request(9, {});
  const Message second = replies();
  EXPECT_EQ(second.at(0), 4 * (second.size() - 2) + 1);
  EXPECT_EQ(second.at(1), 2);
  request(1, {});
  EXPECT_EQ(replies(), (Message{309, 1} + Message(second.begin() + 2, second.begin() + 2 + 308 / 4)));
}

TEST_F(Stream, WideFormatsWithoutAlphaAreOfferedAndKeptAtTheirOwnSize) {
  request(1, {});
  const Message caps = replies();
  constexpr std::uint32_t r32f = 28, rg16 = 49, rg16f = 92, color_targets = 2 + 1 + 16;
  for (const auto& [format, texel] : {std::pair{r32f, word(1)}, {rg16, 0xffffU}, {rg16f, 0x3c00U}}) {
    EXPECT_TRUE(caps.at(color_targets + format / 32) >> format % 32 & 1);
    const std::uint32_t wide = image(format, size, size);
    command(5, {1, 0, object(8, {wide, format, 0, 0})});
    draw(red);
    EXPECT_THAT(read(wide, {.width = size}), Each(texel));
  }
}

TEST_F(Stream, ASwapEndsAFrameAndGetsItsPixelsAfterItsWait) {
  draw(green);
  const Message reply = swap();
  ASSERT_EQ(reply.size(), 3 + 16 * size);
  EXPECT_THAT(Message(reply.begin(), reply.begin() + 8), ElementsAre(1, 7, 0, green, green, green, green, 0));
  EXPECT_EQ(reply[3 + 16], green);
  EXPECT_EQ(screen.batcher.frames(), 1);
}

TEST_F(Stream, ReadingTheWholeWindowIsNoSwapButASwapStraightAfterIs) {
  draw(green);
  EXPECT_THAT(read(window, {.width = size, .height = size}), Each(green));
  EXPECT_EQ(screen.batcher.frames(), 0);
  swap();
  swap();
  EXPECT_EQ(screen.batcher.frames(), 2);
}

TEST(FrameEnds, FinishAndReadEachEndAFrameOnlyAfterDrawing) {
  FakeMesa finishing(FrameEnd::finish), reading(FrameEnd::read);
  finishing.draw();
  reading.draw();
  for (int repeat = 0; repeat < 2; ++repeat) {
    finishing.request(7, {finishing.buffer(8, 1 << 17), 1});
    reading.top_row();
    EXPECT_EQ(finishing.screen.batcher.frames(), 1);
    EXPECT_EQ(reading.screen.batcher.frames(), 1);
  }
}

TEST_F(Stream, APutSkipsTheGapsBetweenRowsAndIsNotPadded) {
  put(window, {.x = 1, .width = 1, .height = 2}, {red, 0, 0, green, 0, 0}, 12);
  EXPECT_THAT(read(window, {.x = 1, .width = 1, .height = 2}), ElementsAre(red, green));
  send(Message{12, 5} + transfer(vertices, {.x = 100, .width = 3}, 0, 3));
  connection.feed(Bytes{1, 2, 3});
  EXPECT_THAT(read(vertices, {.x = 100, .width = 4}, 1), ElementsAre(0x030201));
}

TEST_F(Stream, InlineWritesAndCopiesReachBuffers) {
  command(9, {vertices, 0, 0, 0, 0, 64, 0, 0, 8, 1, 1, 11, 22});
  command(17, {vertices, 0, 68, 0, 0, vertices, 0, 64, 0, 0, 8, 1, 1});
  EXPECT_THAT(read(vertices, {.x = 64, .width = 12}, 1), ElementsAre(11, 11, 22));
}

TEST_F(Stream, AShaderMayArriveInParts) {
  const std::string text = "FRAG\nDCL OUT[0], COLOR\nDCL CONST[0]\nMOV OUT[0], CONST[0].yxzw\nEND\n";
  const Message words = to_words(Bytes(text.c_str(), text.c_str() + text.size() + 1));
  const auto bytes = static_cast<std::uint32_t>(text.size() + 1);
  const std::uint32_t handle = object(4, Message{1, bytes, 0, 0} + Message(words.begin(), words.begin() + 3));
  command(0x401, Message{handle, 1, 12 | 1U << 31, 0, 0} + Message(words.begin() + 3, words.end()));
  command(31, {handle, 1});
  draw(red);
  EXPECT_THAT(top_row(), Each(green));
}

TEST_F(Stream, EachContextKeepsItsOwnState) {
  command(29, {5});
  command(28, {5});
  const std::uint32_t other = image(rgba8, 1, 1);
  target(other);
  clear(4, blue);
  command(30, {5});
  draw(red);
  EXPECT_THAT(top_row(), Each(red));
  EXPECT_THAT(read(other, {}), ElementsAre(blue));
}

TEST_F(Stream, BlendFactorsKeepTheirMeaning) {
  clear(4, 0xff0000ff);
  const std::uint32_t source_alpha = 3, inverse_source_alpha = 0x13, one = 1, zero = 0x11;
  bind(1, Message{0, 0,
                  1 | source_alpha << 4 | inverse_source_alpha << 9 | one << 17 | zero << 22 | 0xfU << 27} +
              Message(7));
  draw(0x3300ff00);
  EXPECT_THAT(top_row(), Each(0x330033cc));
}

TEST_F(Stream, RasterizerAndSamplerStateReachTheDrawAndKeepTheViewport) {
  const std::uint32_t flat = 1, clips_depth = 2, cull_back = 2 << 8, back_lines = 1 << 12,
                      half_centres = 1 << 29;
  bind(2, {flat | clips_depth | cull_back | back_lines | half_centres, word(3), 5, 0x81020f0f, word(2), 0, 0,
           0});
  sample(image(rgba8, 1, 1));
  const std::uint32_t mirror_t = 4 << 3, linear_min = 1 << 9, nearest_mip = 0, eight_probes = 8 << 20;
  command(18,
          {1, 0, object(7, {mirror_t | linear_min | nearest_mip | eight_probes, 0, 0, word(4), 0, 0, 0, 0})});
  draw();
  swap();
  const Draw drawn = passes().at(0).draws.at(0);
  const dtexl_raster_state& raster = drawn.state.raster;
  EXPECT_EQ(raster.flags, DTEXL_RASTER_FLAT_COLORS);
  EXPECT_EQ(raster.cull, DTEXL_CULL_BACK);
  EXPECT_EQ(raster.fill_back, DTEXL_FILL_LINES);
  EXPECT_EQ(raster.line_stipple_repeat, 3);
  EXPECT_EQ(raster.clip_planes, 0x81);
  EXPECT_THAT(raster.viewport_scale, ElementsAre(2, 2, 0.5));
  const dtexl_sampler& sampler = drawn.fragment.textures.at(0).sampler;
  EXPECT_THAT(sampler.wrap, ElementsAre(DTEXL_WRAP_REPEAT, DTEXL_WRAP_MIRROR_REPEAT, DTEXL_WRAP_REPEAT));
  EXPECT_EQ(sampler.min_filter, DTEXL_FILTER_LINEAR);
  EXPECT_EQ(sampler.mip_filter, DTEXL_MIP_NEAREST);
  EXPECT_EQ(sampler.max_anisotropy, 8);
  EXPECT_EQ(sampler.max_lod, 4);
}

TEST(BadStreams, AreRefusedByName) {
  const std::pair<const char*, std::function<void(FakeMesa&)>> cases[] = {
      {"request 12 is not supported", [](FakeMesa& m) { m.request(12, {}); }},
      {"the limit is 4194304", [](FakeMesa& m) { m.send({1 << 24, 6}); }},
      {"the limit is 1073741824", [](FakeMesa& m) { m.request(5, m.transfer(m.window, {}, 0, ~0U)); }},
      {"(launch compute grid): this command is not supported", [](FakeMesa& m) { m.command(37, {}); }},
      {"(draw): it is 40 bytes too short", [](FakeMesa& m) { m.request(6, {8 | 12 << 16, 0, 0}); }},
      {"(clear): it is 4 bytes too long", [](FakeMesa& m) { m.command(7, Message(9)); }},
      {"there is no resource 99", [](FakeMesa& m) { m.request(3, {99}); }},
      {"is of the wrong type", [](FakeMesa& m) { m.command(6, {8, 0, m.window}); }},
      {"image format 600 is not supported", [](FakeMesa& m) { m.image(600, 4, 4); }},
      {"longest side is 8193", [](FakeMesa& m) { m.image(rgba8, 8193, 1); }},
      {"last level is 4294967295", [](FakeMesa& m) { m.image(rgba8, 4, 4, {.last_level = ~0U}); }},
      {"does not lie within level 0", [](FakeMesa& m) { m.put(m.window, {.x = ~0U, .width = 2}, {0, 0}); }},
      {"do not hold 1 layers of 2 rows", [](FakeMesa& m) { m.put(m.window, {.height = 2}, {0}); }},
      {"within a buffer of 1024 bytes", [](FakeMesa& m) { m.put_buffer(m.vertices, 1022, {0}); }},
      {"no index buffer is bound", [](FakeMesa& m) { m.draw(red, 0, 1); }},
      {"the texture slot is 32", [](FakeMesa& m) { m.command(10, {1, 31, 0, 0}); }},
      {"shader stage 3", [](FakeMesa& m) { m.shader(3, "TESS_CTRL"); }},
      {"(submit): shader line 2",
       [](FakeMesa& m) {
         m.command(31, {m.shader(1, "FRAG\nFROB\nEND\n"), 1});
         m.draw();
       }},
      {"query type 10", [](FakeMesa& m) { m.object(9, {10, 0, m.vertices}); }},
      {"there is no context 3", [](FakeMesa& m) { m.command(28, {3}); }}};
  for (const auto& bad : cases) {
    FakeMesa mesa;
    EXPECT_THAT([&] { bad.second(mesa); }, ThrowsMessage<InputError>(HasSubstr(bad.first)));
  }
}

/// A stream that uses most of the protocol, and the replies to its last request.
std::pair<Bytes, Message> sample_stream() {
  FakeMesa mesa;
  const std::uint32_t texture = mesa.image(rgba8, 2, 2, {.last_level = 1}), indices = mesa.buffer(16);
  mesa.put(texture, {.width = 2, .height = 2}, {red, green, blue, red});
  mesa.command(16, {0x10f, 0, 0, texture, 1, rgba8, 0, 0, 0, 1, 1, 1, texture, 0, rgba8, 0, 0, 0, 2, 2, 1});
  mesa.put_buffer(indices, 0, {0, 1, 2, 3});
  mesa.command(11, {indices, 4, 0});
  mesa.command(19, {mesa.object(9, {0, 0, mesa.buffer(16)})});
  mesa.test_depth(true);
  mesa.clear(7);
  mesa.sample(texture);
  mesa.draw(red, 0, 1);
  mesa.command(17, {mesa.window, 0, 1, 1, 0, texture, 0, 0, 0, 0, 2, 2, 1});
  const Message frame = mesa.swap();
  return {mesa.sent, frame};
}

TEST(Streams, MayBeCutAnywhereAndKnowWhenTheyStopWithinARequest) {
  const auto [bytes, frame] = sample_stream();
  RenderBackend backend(1);
  Screen screen(backend);
  Connection connection(screen);
  for (const std::uint8_t& byte : ByteSpan(bytes).first(bytes.size() - 1)) connection.feed({&byte, 1});
  EXPECT_THAT(connection.truncation().value().what(), HasSubstr("stops 15 bytes into the request"));
  connection.feed(ByteSpan(bytes).last(1));
  EXPECT_FALSE(connection.truncation());
  EXPECT_EQ(to_words(connection.take_replies()), frame);
}

/// Anything but one of our own errors escapes, and fails the test.
RC_GTEST_PROP(Streams, WithDamagedWordsRunOrAreRefused, ()) {
  static const Message intact = to_words(sample_stream().first);
  Message words = intact;
  for (int i = *rc::gen::inRange(1, 4); i > 0; --i)
    words[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, words.size()))] =
        *rc::gen::element(0U, 1U, 2U, 3U, 7U, 33U, 300U, 0x7fffffffU, 0x80000000U, ~0U);
  RenderBackend backend(1);
  Screen screen(backend);
  Connection connection(screen);
  try {
    connection.feed(*share_bytes(words));
  } catch (const InputError& error) {
    RC_ASSERT(std::string_view(error.what()).starts_with("frame "));
  }
}

}  // namespace
}  // namespace dtexl::virgl
