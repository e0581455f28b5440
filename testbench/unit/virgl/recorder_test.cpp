#include "platform/virgl/recorder.h"

#include <gmock/gmock.h>

#include <random>

#include "models/base/error.h"
#include "models/base/memory_image.h"
#include "platform/driver/driver.h"
#include "platform/virgl/backlog.h"
#include "platform/virgl/render_backend.h"
#include "platform/workload/dtx/reader.h"
#include "testbench/support/rectangles.h"
#include "testbench/support/scratch_folder.h"

namespace dtexl {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

constexpr ResourceId window = 1, depth = 2, texture = 3, other_texture = 4, counts = 5, unused = 6;
constexpr ImageRegion whole{.width = 8, .height = 8};

std::vector<Step> setup() {
  std::vector<Step> steps = rectangle_setup();
  steps.insert(steps.end(), {CreateImage{.id = window, .width = 8, .height = 8, .display = true},
                             CreateImage{.id = depth, .format = DTEXL_FORMAT_Z24S8, .width = 8, .height = 8},
                             CreateImage{.id = texture, .width = 8, .height = 8},
                             CreateImage{.id = other_texture, .width = 8, .height = 8},
                             CreateBuffer{counts, 8}, CreateBuffer{unused, 64}});
  return steps;
}

Pass draw_to(const Attachment& color, Draw draw, const Attachment& z = {}) {
  return {8, 8, {color}, z, {std::move(draw)}};
}

class BacklogBench : public testing::Test {
protected:
  BacklogBench() {
    for (const Step& step : setup()) {
      if (const auto* image = std::get_if<CreateImage>(&step)) creations.emplace(image->id, step);
      backlog.add(step, creations);
    }
  }

  void add(Pass pass) {
    pass.draws[0].assembly.restart_index = passes++;
    backlog.add(pass, creations);
  }

  /// The passes that are handed on, numbered in the order that they were added.
  std::vector<unsigned> drawn() {
    std::vector<unsigned> numbers;
    backlog.drain([&](const Step& step) {
      if (const auto* pass = std::get_if<Pass>(&step))
        numbers.push_back(pass->draws[0].assembly.restart_index);
    });
    return numbers;
  }

  Creations creations;
  Backlog backlog;
  unsigned passes = 0;
  Draw plain = red_square(4, 1);
};

TEST_F(BacklogBench, ASwapDropsPassesToTheWindowAndItsDepth) {
  add({8, 8, {}, cleared(depth), {plain}});
  add(draw_to({window}, plain, {depth}));
  backlog.swap(window, creations);
  add(draw_to({window}, plain, cleared(depth)));
  EXPECT_THAT(drawn(), ElementsAre(2));
}

TEST_F(BacklogBench, DepthOutlastsSwapsUntilFramesAreSeenToClearIt) {
  add(draw_to({window}, plain, cleared(depth)));
  backlog.swap(window, creations);
  EXPECT_THAT(drawn(), ElementsAre(0));
  for (const Attachment& z : {cleared(depth), Attachment{depth}}) {
    add(draw_to({window}, plain, z));
    backlog.swap(window, creations);
  }
  EXPECT_THAT(drawn(), ElementsAre(1, 2));
  add(draw_to({window}, plain, cleared(depth)));
  backlog.swap(window, creations);
  EXPECT_THAT(drawn(), ElementsAre());
}

TEST_F(BacklogBench, ASwapOfAnythingButAWindowDropsNothing) {
  add(draw_to({texture}, plain));
  backlog.swap(texture, creations);
  EXPECT_THAT(drawn(), ElementsAre(0));
}

TEST_F(BacklogBench, AWindowThatIsSampledIsDrawnUpToThen) {
  add(draw_to({window}, plain));
  add(draw_to({texture}, textured_square(8, window)));
  add(draw_to({window}, plain));
  backlog.swap(window, creations);
  EXPECT_THAT(drawn(), ElementsAre(0, 1));
}

TEST_F(BacklogBench, AQueryKeepsItsPassAndWhatThatTestsAgainst) {
  add(draw_to({window}, plain, cleared(depth)));
  Draw counted = plain;
  counted.query = {counts};
  add(draw_to({window}, counted, {depth}));
  backlog.swap(window, creations);
  add(draw_to({window}, plain, cleared(depth)));
  backlog.swap(window, creations);
  EXPECT_THAT(drawn(), ElementsAre(0, 1));
}

TEST_F(BacklogBench, OnlyTheLastOfATexturesFreshRendersIsDrawn) {
  for (int frame = 0; frame < 3; ++frame) {
    add(draw_to(cleared(texture), plain));
    add(draw_to({window}, textured_square(8, texture)));
    backlog.swap(window, creations);
  }
  add(draw_to({other_texture}, plain));
  backlog.add(Release{other_texture}, creations);
  EXPECT_THAT(drawn(), ElementsAre(4));
}

TEST_F(BacklogBench, AClearOfPartOfAnImageOrOfDepthWithoutStencilErasesNothing) {
  add(draw_to({texture}, plain));
  add({4, 8, {cleared(texture)}, {}, {plain}});
  add({8, 8, {}, {depth}, {plain}});
  add({8, 8, {}, cleared(depth), {plain}});
  EXPECT_THAT(drawn(), ElementsAre(0, 1, 2, 3));
}

TEST_F(BacklogBench, PaintingOverAWholeTargetErasesItUnlessSomethingShowsThrough) {
  const Draw opaque = red_square(8, 1);
  Draw blended = opaque, scissored = opaque;
  blended.state.blend.targets[0].enable = 1;
  scissored.state.raster.flags |= DTEXL_RASTER_SCISSOR;
  std::ranges::copy(std::array{8, 7}, scissored.state.raster.scissor_max);
  for (const Draw& draw : {plain, opaque, plain, blended, scissored}) add(draw_to({texture}, draw));
  EXPECT_THAT(drawn(), ElementsAre(1, 2, 3, 4));
}

TEST_F(BacklogBench, AMaskedChannelOutlastsThePassesThatPaintOverTheOthers) {
  Draw no_alpha = red_square(8, 1);
  no_alpha.state.blend.targets[0].write_mask = 7;
  for (const Draw& draw : {plain, no_alpha, no_alpha}) add(draw_to({texture}, draw));
  EXPECT_THAT(drawn(), ElementsAre(0, 2));
}

TEST_F(BacklogBench, EachLevelAndLayerIsErasedAndNeededAlone) {
  const CreateImage array{9, DTEXL_IMAGE_2D_ARRAY, DTEXL_FORMAT_RGBA8, 8, 8, 2, 2};
  creations.emplace(array.id, array);
  const auto fresh = [&](std::uint32_t level, std::uint32_t layer) {
    add({8U >> level, 8U >> level, {{array.id, {}, {level, layer, DTEXL_LOAD_CLEAR, 0, 1}}}, {}, {plain}});
  };
  fresh(0, 0);
  fresh(0, 1);
  fresh(1, 0);
  Draw reader = textured_square(8, array.id);
  reader.fragment.textures[0].view.first_level = 1;
  add(draw_to({texture}, reader));
  fresh(0, 0);
  fresh(1, 0);
  EXPECT_THAT(drawn(), ElementsAre(1, 2, 3, 4, 5));
}

struct Machine {
  MemoryImage memory{1 << 30};
  RenderDevice device{memory.bytes(), 8, 1};
  Driver driver{memory.bytes(), {}, device};
};

class Recording : public testing::Test {
protected:
  void start(unsigned first, unsigned last) {
    recorder.emplace(path, first, last, 1, true);
    for (const Step& step : setup()) recorder->apply(step);
  }

  std::optional<Bytes> frame(const std::vector<Step>& steps) {
    for (const Step& step : steps) recorder->apply(step);
    return recorder->present(window, whole);
  }

  std::vector<Bytes> replay() {
    Machine machine;
    const StepSink apply = [&](const Step& step) { machine.driver.apply(step); };
    const auto capture = open_capture(path);
    capture->prepare(0, apply);
    std::vector<Bytes> frames(*capture->info().frame_count);
    for (unsigned i = 0; i < frames.size(); ++i)
      frames[i] = machine.driver.read_image(capture->play(i, apply), whole);
    return frames;
  }

  ScratchFolder folder;
  std::filesystem::path path = folder.path() / "game.dtx";
  std::optional<Recorder> recorder;
};

TEST_F(Recording, DrawsFromTheFrameBeforeTheFirstAndEndsAfterTheLast) {
  start(3, 4);
  for (unsigned i = 0; i < 5; ++i) {
    EXPECT_FALSE(recorder->finished() || exists(path));
    const auto pixels = frame({draw_to(cleared(window), red_square(8, 10 + i))});
    EXPECT_EQ(pixels ? pixels->at(0) : 0, i < 2 ? 0 : 10 + i);
  }
  EXPECT_TRUE(recorder->finished());
  frame({draw_to(cleared(window), red_square(8, 99))});
  recorder->finish();
  const std::vector<Bytes> frames = replay();
  ASSERT_EQ(frames.size(), 2);
  EXPECT_EQ(frames[0][0], 13);
  EXPECT_EQ(frames[1][0], 14);
  EXPECT_THAT(folder.names(), ElementsAre("game.dtx"));
}

TEST_F(Recording, AWindowThatIsNeverClearedKeepsTheFrameBefore) {
  start(5, 5);
  for (unsigned i = 0; i <= 5; ++i) frame({draw_to({window}, red_square(i < 5 ? 8 : 1, 10 + i))});
  const Bytes pixels = replay().at(0);
  EXPECT_EQ(pixels[0], 15);
  EXPECT_EQ(pixels[4], 14);
}

TEST_F(Recording, TheSetUpHoldsOnlyWhatIsUsedAndNoContentsThatAreCleared) {
  start(2, 2);
  frame({draw_to({texture}, red_square(8, 50)), WriteBuffer{unused, 0, share_bytes(Bytes{1})}});
  frame({draw_to({window}, red_square(8, 60))});
  frame({draw_to(cleared(window), textured_square(8, texture)), Release{unused},
         draw_to({texture}, red_square(8, 70))});
  EXPECT_EQ(replay().at(0)[0], 50);

  std::vector<ResourceId> created, written;
  open_capture(path)->prepare(0, [&](const Step& step) {
    if (const auto* buffer = std::get_if<CreateBuffer>(&step)) created.push_back(buffer->id);
    if (const auto* image = std::get_if<CreateImage>(&step)) created.push_back(image->id);
    if (const auto* write = std::get_if<WriteImage>(&step)) written.push_back(write->id);
  });
  EXPECT_THAT(created, UnorderedElementsAre(window, texture, corner_buffer));
  EXPECT_THAT(written, ElementsAre(texture));
}

TEST_F(Recording, LargeResourcesAreSavedWholeWithEveryLevelAndLayer) {
  const ImageRegion last_texel{.x = 1099, .y = 999, .layer = 1}, small_texel{.level = 3, .x = 5};
  const SharedBytes mark = share_bytes(Bytes{1, 2, 3, 4});
  start(1, 1);
  frame({CreateImage{9, DTEXL_IMAGE_2D_ARRAY, DTEXL_FORMAT_RGBA8, 1100, 1000, 2, 4},
         WriteImage{9, last_texel, mark}, WriteImage{9, small_texel, mark}, CreateBuffer{10, 9'000'000},
         WriteBuffer{10, 8'999'996, mark}});
  frame({WriteImage{9, {}, mark}, WriteBuffer{10, 0, mark}});

  Machine machine;
  open_capture(path)->prepare(0, [&](const Step& step) { machine.driver.apply(step); });
  EXPECT_EQ(machine.driver.read_image(9, last_texel), *mark);
  EXPECT_EQ(machine.driver.read_image(9, small_texel), *mark);
  EXPECT_EQ(machine.driver.read_buffer(10, 8'999'996, 4), *mark);
  EXPECT_EQ(machine.driver.read_buffer(10, 0, 4), Bytes(4));
}

TEST_F(Recording, RandomProgramsReadBackAndReplayAsIfEverythingWereDrawn) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto pick = [&](unsigned count) { return static_cast<unsigned>(random() % count); };
    const auto any_image = [&] { return std::array{window, texture, other_texture}[pick(3)]; };
    Machine reference;
    const auto both = [&](const Step& step) {
      reference.driver.apply(step);
      recorder->apply(step);
    };
    const unsigned first = pick(7);
    start(first, first + 1);
    for (const Step& step : setup()) reference.driver.apply(step);

    std::vector<Bytes> expected;
    for (unsigned number = 0; number <= first + 1; ++number) {
      both(draw_to(cleared(window), textured_square(2, texture)));
      for (int i = 0; i < 5; ++i) {
        const ResourceId image = any_image();
        const unsigned action = pick(30);
        if (action == 0) {
          ASSERT_EQ(recorder->read_image(image, whole), reference.driver.read_image(image, whole));
        } else if (action == 1) {
          ASSERT_EQ(recorder->read_buffer(counts, 0, 8), reference.driver.read_buffer(counts, 0, 8));
        } else if (action < 4) {
          both(Release{other_texture});
          both(CreateImage{.id = other_texture, .width = 8, .height = 8});
        } else if (action < 8) {
          both(WriteImage{image, {.x = 4, .y = 4}, share_bytes(Bytes(4, pick(256)))});
        } else {
          const unsigned side = 3 + pick(6);
          Draw draw = pick(2) == 0 ? red_square(side, pick(256)) : textured_square(side, any_image());
          if (pick(10) == 0) draw.query = {counts};
          both(draw_to(pick(2) == 0 ? cleared(image) : Attachment{image}, draw));
        }
      }
      recorder->present(window, whole);
      if (number >= first) expected.push_back(reference.driver.read_image(window, whole));
    }
    ASSERT_EQ(replay(), expected);
  }
}

TEST_F(Recording, AProgramThatEndsEarlyLeavesNoFile) {
  start(1, 5);
  for (int i = 0; i < 3; ++i) frame({});
  EXPECT_THAT([&] { recorder->finish(); }, testing::ThrowsMessage<InputError>(HasSubstr("drawing 3 frames")));
  EXPECT_THAT(folder.names(), ElementsAre());
}

TEST_F(Recording, AFileThatAppearsMeanwhileIsReplacedOnlyOnRequest) {
  const auto rival = [&](bool replace) {
    auto other = std::make_unique<Recorder>(path, 0, 0, 1, replace);
    for (const Step& step : setup()) other->apply(step);
    other->apply(draw_to(cleared(window), red_square(8, 20)));
    return other;
  };
  auto polite = rival(false), forced = rival(true);
  start(0, 0);
  frame({draw_to(cleared(window), red_square(8, 10))});
  EXPECT_THAT([&] { polite->present(window, whole); },
              testing::ThrowsMessage<InputError>(HasSubstr("--force")));
  polite.reset();
  EXPECT_EQ(replay().at(0).at(0), 10);
  forced->present(window, whole);
  EXPECT_EQ(replay().at(0).at(0), 20);
  EXPECT_THAT(folder.names(), ElementsAre("game.dtx"));
}

TEST_F(Recording, AFullMemoryIsNotBlamedOnAParameter) {
  start(0, 0);
  RenderBackend exec(1);
  for (Backend* backend : std::initializer_list<Backend*>{&*recorder, &exec}) {
    EXPECT_THAT([&] { backend->apply(CreateBuffer{999, UINT64_MAX}); },
                testing::ThrowsMessage<InputError>(HasSubstr("fewer or smaller textures")));
  }
}

TEST_F(Recording, ABadPathOrRangeIsRefusedAtOnce) {
  EXPECT_THROW(Recorder(folder.path() / "no/game.dtx", 400, 409, 1), InputError);
  EXPECT_THROW(Recorder(path, 2, 1, 1), InputError);
}

}  // namespace
}  // namespace dtexl
