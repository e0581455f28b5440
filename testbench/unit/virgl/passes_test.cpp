#include "models/texture/format.h"
#include "platform/virgl/depth_discard.h"
#include "platform/virgl/formats.h"
#include "testbench/unit/virgl/fake_mesa.h"

namespace dtexl::virgl {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr std::uint32_t z = 1, stencil = 2, color = 4;

class Passes : public testing::Test, public FakeMesa {};

TEST_F(Passes, DrawsToOneFramebufferShareAPassEvenIfAnotherWasBoundBetween) {
  draw();
  target(image(rgba8, 2, 2));
  target(window, depth);
  draw(green);
  EXPECT_THAT(top_row(), Each(green));
  ASSERT_EQ(passes().size(), 1);
  EXPECT_EQ(passes()[0].draws.size(), 2);
}

TEST_F(Passes, APassEndsOnceItKeeps256MiBOfDeletedTexturesAlive) {
  draw();
  request(3, {image(rgba8, 4096, 4096)});  // No draw has read this one.
  for (int i = 0; i < 4; ++i) {
    const std::uint32_t texture = image(rgba8, 4096, 4096);
    sample(texture);
    draw();
    EXPECT_EQ(passes().size(), 0);
    request(3, {texture});
  }
  EXPECT_EQ(passes().size(), 1);
}

TEST_F(Passes, AFirstClearIsALoadAndALaterOneIsAUtilityDraw) {
  test_depth(true);
  clear(color | z, blue);
  draw();
  clear(color | z, green);
  EXPECT_THAT(top_row(), Each(green));
  EXPECT_THAT(read(depth, {.width = size}), Each(0xffffff));
  ASSERT_EQ(passes().size(), 1);
  const Pass pass = passes()[0];
  EXPECT_EQ(pass.color[0].use.load, DTEXL_LOAD_CLEAR);
  EXPECT_EQ(pass.depth.use.load, DTEXL_LOAD_CLEAR);
  ASSERT_EQ(pass.draws.size(), 2);
  EXPECT_EQ(pass.draws[0].assembly.flags, 0);
  EXPECT_EQ(pass.draws[1].assembly.flags, DTEXL_DRAW_UTILITY);
}

TEST_F(Passes, AnImageIsLoadedOnlyOnceItHasBeenWritten) {
  for (int frame = 0; frame < 2; ++frame) {
    draw();
    swap();
  }
  EXPECT_EQ(passes().at(0).color[0].use.load, DTEXL_LOAD_DISCARD);
  EXPECT_EQ(passes().at(1).color[0].use.load, DTEXL_LOAD_KEEP);
}

TEST_F(Passes, DepthIsLeftOutIfUntouchedAndNotStoredIfOnlyTested) {
  draw();
  swap();
  test_depth(false);
  draw();
  swap();
  EXPECT_EQ(passes().at(0).depth.image, 0);
  EXPECT_NE(passes().at(1).depth.image, 0);
  EXPECT_EQ(passes().at(1).depth.use.store, 0);
}

TEST_F(Passes, AStencilOfOneValueIsNotLoadedButADrawnOneIs) {
  clear(z | stencil, 0, 7);
  swap();
  clear(z);
  bind(3, {0, 1 | 7 << 1 | 3 << 7 | 0xffU << 21, 0, 0});  // Always passes, and increments.
  draw();
  swap();
  clear(z);
  EXPECT_THAT(read(depth, {.width = size}), Each(0x08ffffff));
  EXPECT_EQ(passes().at(1).depth.use.stencil_load, DTEXL_LOAD_CLEAR);
  EXPECT_EQ(passes().at(2).depth.use.stencil_load, DTEXL_LOAD_KEEP);
}

TEST_F(Passes, StreamedVerticesNeitherSplitThePassNorRenameTheBuffer) {
  draw(red);
  put_rectangle(4, 0, 1);
  draw(green, 4);
  EXPECT_THAT(top_row(), ElementsAre(red, red, green, green));
  EXPECT_EQ(passes().size(), 1);
  EXPECT_EQ(backend.all<CreateBuffer>().size(), 1);
}

TEST_F(Passes, RewritingVerticesThatWereReadRenamesTheBufferAndKeepsTheRest) {
  put_rectangle(4, -1, -0.5F);
  draw(blue, 4);
  draw(red);
  put_rectangle(0, 0, 1);
  draw(green);
  draw(blue, 4);
  EXPECT_THAT(top_row(), ElementsAre(blue, red, green, green));
  EXPECT_EQ(passes().size(), 1);
  EXPECT_EQ(backend.all<CreateBuffer>().size(), 2);
  EXPECT_EQ(backend.all<Release>().size(), 1);
}

TEST_F(Passes, IndicesAreFoundWhetherOrNotTheirOffsetCountsTheFirst) {
  put_rectangle(4, 0, 1);
  const std::uint32_t indices = buffer(64);
  put_buffer(indices, 16, {0, 1, 2, 3, 4, 5, 6, 7});
  command(11, {indices, 4, 16});
  draw(red, 4, 1);
  command(11, {indices, 4, 24});
  draw(green, 2, 1);
  EXPECT_THAT(top_row(), ElementsAre(red, red, green, green));
}

TEST_F(Passes, IndicesUploadedAfterOthersAreFoundEvenIfTheirOffsetEqualsWhatTheySkip) {
  put_rectangle(4, 0, 1);
  const std::uint32_t indices = buffer(64);
  put_buffer(indices, 16, {0, 1, 2, 3, 4, 5, 6, 7});
  command(11, {indices, 4, 16});
  draw(red, 0, 1);
  draw(green, 4, 1);
  EXPECT_THAT(top_row(), ElementsAre(red, red, green, green));
}

TEST_F(Passes, OnlyRewritingATextureThatWasSampledSplitsThePass) {
  const std::uint32_t first = image(rgba8, 1, 1), second = image(rgba8, 1, 1);
  put_rectangle(4, -0.5F, 1);
  put_rectangle(8, 0.5F, 1);
  put(first, {}, {red});
  sample(first);
  draw();
  put(second, {}, {green});
  sample(second);
  draw(0, 4);
  EXPECT_EQ(passes().size(), 0);
  put(second, {}, {blue});
  EXPECT_EQ(passes().size(), 1);
  draw(0, 8);
  EXPECT_THAT(top_row(), ElementsAre(red, green, green, blue));
}

TEST_F(Passes, SamplingTheTargetSeesTheDrawsBefore) {
  clear(color, blue);
  put_rectangle(4, 0, 1);
  draw(green, 4);
  sample(window);
  draw();
  EXPECT_THAT(top_row(), Each(green));
  EXPECT_EQ(passes().size(), 2);
}

TEST_F(Passes, ATextureReleasedInMidPassOutlivesThePass) {
  const std::uint32_t texture = image(rgba8, 1, 1);
  put(texture, {}, {green});
  sample(texture);
  draw();
  command(10, {1, 0, 0});
  request(3, {texture});
  EXPECT_EQ(backend.all<Release>().size(), 0);
  EXPECT_THAT(top_row(), Each(green));
  EXPECT_EQ(backend.all<Release>().size(), 1);
}

TEST_F(Passes, AQueryCountsItsDrawsAcrossPassesAndSplitsNothingUntilRead) {
  const std::uint32_t answer = buffer(16), query = object(9, {0, 0, answer});
  put_rectangle(4, 0, 1);
  command(19, {query});
  draw();
  swap();
  draw(red, 4);
  command(20, {query});
  command(21, {query, 0});
  draw();
  EXPECT_EQ(passes().size(), 1);
  EXPECT_THAT(read(answer, {.width = 16}, 1), ElementsAre(1, 8, 16 + 8, 0));
}

TEST_F(Passes, ProgramsAreCreatedAtTheirFirstDraw) {
  shader(1, "never parsed");
  EXPECT_EQ(backend.all<CreateProgram>().size(), 0);
  draw();
  draw();
  EXPECT_EQ(backend.all<CreateProgram>().size(), 2);
}

class Blits : public Passes {
protected:
  struct End {
    std::uint32_t handle, format;
    int width, height = 1, x = 0, layer = 0, layers = 1, level = 0;
  };

  void blit(const End& to, const End& from, std::uint32_t flags, std::uint32_t scissor_max = 0) {
    Message body{flags, 0, scissor_max};
    for (const End& end : {to, from}) {
      body.push_back(end.handle);
      for (const int value :
           {end.level, static_cast<int>(end.format), end.x, 0, end.layer, end.width, end.height, end.layers})
        body.push_back(value);
    }
    command(16, body);
  }

  std::uint32_t row_of(std::uint32_t format, const Message& texels) {
    const auto width = static_cast<std::uint32_t>(texels.size());
    const std::uint32_t handle = image(format, width, 1);
    put(handle, {.width = width}, texels);
    return handle;
  }

  static constexpr std::uint32_t linear = 1 << 8, scissored = 1 << 10;
};

TEST_F(Blits, ScaleFlipMaskAndScissor) {
  const std::uint32_t from = row_of(rgba8, {0x11111111, 0x22222222}), to = row_of(rgba8, {9, 9, 9, 9});
  blit({to, rgba8, 4}, {from, rgba8, -2, 1, 2}, 0b0110 | scissored, 3 | 1 << 16);
  EXPECT_THAT(read(to, {.width = 4}), ElementsAre(0x222209, 0x222209, 0x111109, 9));
  EXPECT_EQ(passes().at(0).draws.at(0).assembly.flags, DTEXL_DRAW_UTILITY);
}

TEST_F(Blits, AMipLevelOfSrgbIsTheMeanOfTheLightAndGoesAheadOfTheOpenPass) {
  draw();
  const std::uint32_t texture = image(srgb8, 2, 1, {.last_level = 1});
  put(texture, {.width = 2}, {0xff000000, 0xff0000ff});
  blit({.handle = texture, .format = srgb8, .width = 1, .level = 1}, {texture, srgb8, 2}, 0xf | linear);
  EXPECT_THAT(read(texture, {.level = 1}),
              ElementsAre(0xff000000 + 188));  // 255 * (1.055 * 0.5^(1/2.4) - 0.055)
  EXPECT_EQ(passes().size(), 1);
}

TEST_F(Blits, AMipLevelOfAVolumeIsTheMeanOfTwoSlices) {
  const std::uint32_t volume = image(rgba8, 1, 1, {.target = 3, .depth = 4, .last_level = 1});
  put(volume, {.layers = 4}, {10, 30, 100, 200});
  blit({volume, rgba8, 1, 1, 0, 0, 2, 1}, {volume, rgba8, 1, 1, 0, 0, 4}, 0xf | linear);
  EXPECT_THAT(read(volume, {.level = 1}), ElementsAre(20));
  EXPECT_THAT(read(volume, {.level = 1, .layer = 1}), ElementsAre(150));
}

TEST_F(Blits, EachCubeFaceIsCopiedAsItLies) {
  const std::uint32_t cube = image(rgba8, 2, 2, {.target = 4, .layers = 6}), flat = image(rgba8, 2, 2);
  for (std::uint32_t face = 0; face < 6; ++face) {
    const Message texels{4 * face, 4 * face + 1, 4 * face + 2, 4 * face + 3};
    put(cube, {.layer = face, .width = 2, .height = 2}, texels);
    command(17, {flat, 0, 0, 0, 0, cube, 0, 0, 0, face, 2, 2, 1});
    EXPECT_EQ(read(flat, {.width = 2, .height = 2}), texels);
  }
}

TEST_F(Blits, DepthAndStencilMoveSeparatelyAndBetweenFormats) {
  const std::uint32_t from = row_of(z24s8, {0x78123456}), to = row_of(s8z24, {0xaaaaaabb});
  blit({to, s8z24, 1}, {from, z24s8, 1}, 0x10);
  EXPECT_THAT(read(to, {}), ElementsAre(0x123456bb));
  blit({to, s8z24, 1}, {from, z24s8, 1}, 0x20);
  EXPECT_THAT(read(to, {}), ElementsAre(0x12345678));
  const std::uint32_t narrow = image(z16, 1, 1);
  blit({narrow, z16, 1}, {from, z24s8, 1}, 0x30);
  EXPECT_THAT(read(narrow, {}, 2), ElementsAre(0x1234));
}

TEST_F(Blits, FloatDepthAndItsStencilMoveSeparatelyAndBetweenFormats) {
  constexpr std::uint32_t z32f_s8 = 126;
  const std::uint32_t wide = image(z32f_s8, 1, 1), other = image(z32f_s8, 1, 1);
  put(wide, {}, {word(0.25F), 0xdeadbe42});
  blit({other, z32f_s8, 1}, {wide, z32f_s8, 1}, 0x10);
  EXPECT_THAT(read(other, {}, 8), ElementsAre(word(0.25F), 0));
  blit({other, z32f_s8, 1}, {wide, z32f_s8, 1}, 0x20);
  EXPECT_EQ(read(other, {}, 8).at(1) & 0xff, 0x42);

  const std::uint32_t narrow = row_of(z24s8, {0x78ffffff});
  blit({other, z32f_s8, 1}, {narrow, z24s8, 1}, 0x30);
  EXPECT_EQ(read(other, {}, 8).at(0), word(1));
  EXPECT_EQ(read(other, {}, 8).at(1) & 0xff, 0x78);
  blit({narrow, z24s8, 1}, {wide, z32f_s8, 1}, 0x20);
  EXPECT_THAT(read(narrow, {}), ElementsAre(0x42ffffff));
}

TEST_F(Blits, IntegersKeepTheirBitsAndClampToAnotherSign) {
  constexpr std::uint32_t r32ui = 193, rgba32ui = 196, r32i = 197;
  const Message texel{0xff800001, 0x7fffffff, 1, 0x80000000};
  const std::uint32_t from = image(rgba32ui, 1, 1), to = image(rgba32ui, 1, 1);
  put(from, {}, texel);
  command(17, {to, 0, 0, 0, 0, from, 0, 0, 0, 0, 1, 1, 1});
  EXPECT_EQ(read(to, {}, 16), texel);

  const std::uint32_t positive = row_of(r32ui, {0xfffffffe, 5}), any = row_of(r32i, {0xfffffffe, 6});
  const std::uint32_t copy = image(r32ui, 2, 1);
  blit({copy, r32ui, 2}, {any, r32i, 2}, 0xf);
  EXPECT_THAT(read(copy, {.width = 2}), ElementsAre(0, 6));
  blit({any, r32i, 2}, {positive, r32ui, 2}, 0xf);
  EXPECT_THAT(read(any, {.width = 2}), ElementsAre(0x7fffffff, 5));
}

TEST_F(Blits, EachLayerOfAnArrayGetsItsOwnMipLevel) {
  for (const std::uint32_t array_target : {6, 7}) {  // 1D and 2D
    const std::uint32_t array = image(rgba8, 2, 1, {.target = array_target, .layers = 3, .last_level = 1});
    put(array, {.width = 2, .layers = 3}, {10, 30, 100, 200, 0, 2});
    blit({array, rgba8, 1, 1, 0, 0, 3, 1}, {array, rgba8, 2, 1, 0, 0, 3}, 0xf | linear);
    for (const std::uint32_t layer : {0, 1, 2})
      EXPECT_THAT(read(array, {.level = 1, .layer = layer}), ElementsAre(std::array{20, 150, 1}[layer]));
  }
}

TEST(BufferFormats, ThoseThatAreNotOfferedAreReadThroughTheSwizzle) {
  const auto seen = [](std::uint32_t number) {
    dtexl_view view{.swizzle = {0, 1, 2, 3}};
    std::string text = std::string(format_of(buffer_format(number, view)).name) + ' ';
    for (const std::uint8_t source : view.swizzle) text += "rgba01"[source];
    return text;
  };
  EXPECT_EQ(seen(158), "R16F rrrr");       // I16_FLOAT
  EXPECT_EQ(seen(201), "R8_UINT 000r");    // A8_UINT
  EXPECT_EQ(seen(215), "R16_SINT rrr1");   // L16_SINT
  EXPECT_EQ(seen(224), "RG32_SINT rrrg");  // L32A32_SINT
  EXPECT_EQ(seen(200), "RGBA32_SINT rgba");
}

/// Whether a frame stores its depth, given what comes after the swap.
bool stores_depth(const std::vector<Step>& later) {
  WatchedBackend backend;
  DepthDiscard discard(backend, 9);
  discard.apply(CreateImage{.id = 1});
  discard.apply(CreateImage{.id = 2, .format = DTEXL_FORMAT_Z24S8});
  discard.apply(Pass{1, 1, {{1}}, {2}});
  discard.present(1, {});
  for (const Step& step : later) discard.apply(step);
  discard.finish();
  EXPECT_EQ(backend.steps.size(), 3 + later.size());
  return backend.all<Pass>().at(0).depth.use.store;
}

TEST(DepthAtASwap, IsStoredOnlyIfItsNextUseReadsIt) {
  const auto next = [](std::uint8_t load, std::uint8_t stencil_load) {
    return Pass{1, 1, {}, {.image = 2, .use = {.load = load, .stencil_load = stencil_load, .store = 1}}};
  };
  EXPECT_FALSE(stores_depth({Pass{1, 1, {{1}}}, next(DTEXL_LOAD_CLEAR, DTEXL_LOAD_CLEAR)}));
  EXPECT_FALSE(stores_depth({Release{2}}));
  EXPECT_FALSE(stores_depth({}));
  EXPECT_TRUE(stores_depth({next(DTEXL_LOAD_KEEP, DTEXL_LOAD_CLEAR)}));
  EXPECT_TRUE(stores_depth({next(DTEXL_LOAD_CLEAR, DTEXL_LOAD_KEEP)}));
  EXPECT_TRUE(stores_depth({Pass{1, 1, {{2, DTEXL_FORMAT_RGBA8}}}, Release{2}}));
}

TEST(DepthAtASwap, InTheLastFrameDoesAsInTheOneBeforeAndWaitsForNothing) {
  for (const std::uint8_t load : {DTEXL_LOAD_KEEP, DTEXL_LOAD_CLEAR}) {
    WatchedBackend backend;
    DepthDiscard discard(backend, 1);
    discard.apply(CreateImage{.id = 1});
    discard.apply(CreateImage{.id = 2, .format = DTEXL_FORMAT_Z24S8});
    for (int frame = 0; frame < 2; ++frame) {
      discard.apply(Pass{1, 1, {{1}}, {.image = 2, .use = {.load = load, .stencil_load = load, .store = 1}}});
      discard.present(1, {});
    }
    EXPECT_EQ(backend.all<Pass>().at(1).depth.use.store, load == DTEXL_LOAD_KEEP);
  }
}

}  // namespace
}  // namespace dtexl::virgl
