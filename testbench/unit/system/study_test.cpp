#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "models/base/error.h"
#include "platform/study/census.h"
#include "platform/study/child_processes.h"
#include "platform/study/labels.h"
#include "testbench/support/scratch_folder.h"

namespace dtexl {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::StrEq;
using testing::ThrowsMessage;

TEST(Labels, EqualNamesAreToldApartByTheirSources) {
  EXPECT_THAT(make_labels({"scene", "builtin:city", "scene"}, {"a/scene.glb", "builtin:city", "b/scene.glb"}),
              ElementsAre(FieldsAre("a/scene.glb", "scene"), FieldsAre("builtin:city", "city"),
                          FieldsAre("b/scene.glb", "scene-2")));
}

TEST(Labels, EqualSourcesAreNumbered) {
  EXPECT_THAT(make_labels({"a", "a", "a-2"}, {"a", "a", "a-2"}),
              ElementsAre(FieldsAre("a", "a"), FieldsAre("a-2", "a-2"), FieldsAre("a-2-2", "a-2-2")));
}

TEST(Labels, FoldersStayInsideTheirParentAndDifferInMoreThanCase) {
  const std::vector<std::string> names{"../My Game", "my game", "..", "summary.csv"};
  EXPECT_THAT(make_labels(names, names),
              ElementsAre(FieldsAre("../My Game", "my-game"), FieldsAre("my game", "my-game-2"),
                          FieldsAre("..", "unnamed"), FieldsAre("summary.csv", "summary-csv")));
}

/// The threads that each of `count` tasks was given.
std::string thread_shares(unsigned count, unsigned threads) {
  const ScratchFolder folder;
  std::vector<ChildTask> tasks(count);
  for (unsigned i = 0; i < count; ++i) {
    tasks[i].work = [&folder, i](unsigned share, const ProgressSink&) {
      folder.write(std::to_string(i), std::to_string(share));
    };
  }
  run_in_children(tasks, threads, [] {});
  std::string shares;
  for (const std::string& name : folder.names()) shares += folder.read(name);
  return shares;
}

TEST(Children, ShareTheThreads) {
  EXPECT_EQ(thread_shares(3, 8), "332");
  EXPECT_EQ(thread_shares(5, 2), "11111");
}

TEST(Children, ReportEachStep) {
  const ChildTask three_steps{"", [](unsigned, const ProgressSink& progress) {
                                for (int i = 0; i < 3; ++i) progress();
                              }};
  int steps = 0;
  run_in_children({three_steps, three_steps}, 2, [&] { ++steps; });
  EXPECT_EQ(steps, 6);
}

auto running(void (*work)()) {
  return [work] { run_in_children({{"city", [work](unsigned, const ProgressSink&) { work(); }}}, 1, [] {}); };
}

TEST(Children, PassOnTheKindAndMessageOfAFailure) {
  EXPECT_THAT(running([] { throw InputError("100% bad"); }),
              ThrowsMessage<InputError>(StrEq("city: 100% bad")));
  EXPECT_THAT(running([] { throw JobFault("stalled"); }),
              ThrowsMessage<SimulationError>(StrEq("city: stalled")));
  EXPECT_THAT(running([] { raise(SIGKILL); }), ThrowsMessage<SimulationError>(HasSubstr("signal 9")));
  EXPECT_THAT(running([] { _exit(7); }), ThrowsMessage<SimulationError>(HasSubstr("status 7")));
}

TEST(Children, AreAllGoneOnceOneFails) {
  const ChildTask endless{"", [](unsigned, const ProgressSink&) { pause(); }};
  const ChildTask failing{"", [](unsigned, const ProgressSink&) { throw InputError("bad"); }};
  EXPECT_THROW(run_in_children({endless, failing, endless}, 2, [] {}), InputError);
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

TEST(Children, DoNotOutliveAParentThatIsKilled) {
  // The child inherits the pipe, so the pipe ends only when the child has.
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const pid_t parent = fork();
  if (parent == 0) {
    const ChildTask endless{"", [](unsigned, const ProgressSink& progress) {
                              progress();
                              pause();
                            }};
    run_in_children({endless}, 1, [] { raise(SIGKILL); });
    _exit(0);
  }
  close(ends[1]);
  int status = 0;
  waitpid(parent, &status, 0);
  EXPECT_TRUE(WIFSIGNALED(status));
  char byte = 0;
  EXPECT_EQ(read(ends[0], &byte, 1), 0);
}

/// Every frame is the same pass.
class OnePassWorkload : public Workload {
public:
  explicit OnePassWorkload(std::vector<Draw> draws)
      : pass_{.width = 8, .height = 8, .color = {{4}}, .draws = std::move(draws)} {}

  const WorkloadInfo& info() const override { return info_; }

  void prepare(unsigned, const StepSink& sink) override {
    sink(CreateProgram{1, "VERT\nDCL CONST[0]\nDCL OUT[0], POSITION\nMOV OUT[0], CONST[0]\nEND\n"});
    sink(CreateProgram{
        2,
        "FRAG\nDCL IN[0], GENERIC[0], PERSPECTIVE\nDCL OUT[0], COLOR\nDCL SAMP[0]\nDCL TEMP[0]\n"
        "TEX TEMP[0], IN[0], SAMP[0], 2D\nMUL OUT[0], TEMP[0], IN[0]\nEND\n"});
    sink(CreateImage{.id = 3, .width = 6, .height = 2, .levels = 3});
    sink(CreateImage{.id = 4, .width = 64, .height = 64});
    sink(pass_);
  }

  ResourceId play(unsigned, const StepSink& sink) override {
    sink(pass_);
    return 4;
  }

private:
  WorkloadInfo info_{.name = "sample"};
  Pass pass_;
};

Draw draw_of(dtexl_topology topology, std::uint32_t vertices, std::uint32_t instances, ResourceId texture) {
  return {.assembly = {.topology = static_cast<std::uint8_t>(topology),
                       .count = vertices,
                       .instances = instances},
          .vertex = {.program = 1},
          .fragment = {.program = 2, .textures = {{.image = texture}}}};
}

TEST(Census, CountsWhatTheChosenFramesUse) {
  OnePassWorkload workload({draw_of(DTEXL_TRIANGLES, 7, 3, 3), draw_of(DTEXL_TRIANGLE_STRIP, 5, 1, 3),
                            draw_of(DTEXL_LINE_LOOP, 4, 1, 0), draw_of(DTEXL_TRIANGLE_FAN, 1, 1, 0)});
  const Census census = take_census(workload, {4, 5}, {}, 1);
  EXPECT_EQ(census.passes, 2);
  EXPECT_EQ(census.draws, 8);
  EXPECT_EQ(census.primitives, 2 * (2 * 3 + 3 + 4 + 0));
  EXPECT_EQ(census.textures, 1);
  EXPECT_EQ(census.texture_bytes, (6 * 2 + 3 * 1 + 1 * 1) * 4);
  EXPECT_THAT(census.programs, ElementsAre(FieldsAre(Stage::vertex, 1, testing::_, 0, 8),
                                           FieldsAre(Stage::fragment, 2, 1, 1, 8)));
}

TEST(Census, RefusesADrawWithAMissingTexture) {
  OnePassWorkload workload({draw_of(DTEXL_TRIANGLES, 3, 1, 99)});
  EXPECT_THAT([&] { take_census(workload, {}, {}, 1); }, ThrowsMessage<InputError>(HasSubstr(" 99")));
}

}  // namespace
}  // namespace dtexl
