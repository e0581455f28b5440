#include <fmt/core.h>
#include <png.h>

#include <cmath>
#include <csignal>
#include <future>
#include <iterator>
#include <nlohmann/json.hpp>
#include <span>

#include "platform/workload/dtx/writer.h"
#include "testbench/support/rectangles.h"
#include "testbench/system/command_line.h"

namespace dtexl {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr const char* program = DTEXL_OPENGL_PROGRAM;

std::vector<std::uint8_t> read_rgb(const fs::path& file) {
  png_image image{.version = PNG_IMAGE_VERSION};
  if (!png_image_begin_read_from_file(&image, file.c_str()))
    throw std::runtime_error("cannot read " + file.string());
  image.format = PNG_FORMAT_RGB;
  std::vector<std::uint8_t> rgb(PNG_IMAGE_SIZE(image));
  png_image_finish_read(&image, nullptr, rgb.data(), 0, nullptr);
  return rgb;
}

/// Runs with no display, and checks that dtexl leaves nothing in its temporary folder.
class OpenGl : public CommandLine {
protected:
  OpenGl() {
    unsetenv("DISPLAY");
    unsetenv("WAYLAND_DISPLAY");
    setenv("TMPDIR", temporary.path().c_str(), 1);
  }

  ~OpenGl() override {
    unsetenv("TMPDIR");
    EXPECT_THAT(temporary.names(), testing::IsEmpty());
  }

  Outcome shell(const std::string& script) const {
    return dtexl({"exec", "--no-xvfb", "--", "sh", "-c", script});
  }

  /// Whether the process whose number a script wrote to this file is still there.
  bool alive(const std::string& file) const { return kill(std::stoi(folder.read(file)), 0) == 0; }

  std::uint64_t blended(const std::string& results) const {
    return nlohmann::json::parse(folder.read(results + "/results.json")).at("totals").at("blend.fragments");
  }

  ScratchFolder temporary;
};

TEST_F(OpenGl, AProgramReadsBackWhatTheModelDrewAndItsClockStepsOnceAFrame) {
  const std::string out =
      succeed({"exec", "--no-xvfb", "--fixed-step=50", "--frame-end=finish", "--", program, "3"});
  EXPECT_THAT(out, testing::StartsWith("virgl (dtexl), OpenGL ES 3.0 "));
  EXPECT_THAT(out,
              testing::EndsWith("\n0: 255 0 0, 0 0 255\n20000: 235 0 0, 0 0 255\n40000: 215 0 0, 0 0 255\n"));
}

TEST_F(OpenGl, FragCoordCountsFromTheLowerLeft) {
  EXPECT_EQ(succeed({"exec", "--no-xvfb", "--", program, "coordinates"}), "3 5\n");
}

TEST_F(OpenGl, TheFixedClockLetsAProgramSpinSleepAndTimeOut) {
  const Words words{"exec", "--no-xvfb", "--fixed-step=50", "--frame-end=read", "--", program, "2", "wait"};
  const std::string out = succeed(words);
  EXPECT_THAT(out, testing::ContainsRegex("\n8[0-9]{4}: .*\n1[67][0-9]{4}: "));  // 80 ms a frame
  EXPECT_EQ(succeed(words), out);
}

TEST_F(OpenGl, DesktopOpenGlIsVersion33InBothProfiles) {
  const std::string out = succeed({"exec", "--", "glxinfo"});
  EXPECT_THAT(out, HasSubstr("OpenGL core profile version string: 3.3 (Core Profile)"));
  EXPECT_THAT(out, HasSubstr("OpenGL version string: 3.3 (Compatibility Profile)"));
  EXPECT_THAT(out, testing::Not(HasSubstr("_bptc")));
}

TEST_F(OpenGl, AnOptionHoldsItToVersion21WithoutPretendedCompression) {
  const std::string out = succeed({"exec", "--opengl=2.1", "--", "glxinfo"});
  EXPECT_THAT(out, HasSubstr("OpenGL version string: 2.1 Mesa"));
  EXPECT_THAT(out, HasSubstr("OpenGL shading language version string: 1.20"));
  EXPECT_THAT(out, testing::Not(testing::ContainsRegex("s3tc|_dxt|_ETC|_astc|_rgtc|_bptc|timer_query")));
}

TEST_F(OpenGl, TheDisplayIsClosedToThoseWithoutItsCookie) {
  const Outcome outcome = dtexl({"exec", "--", "env", "XAUTHORITY=/dev/null", "glxinfo"});
  EXPECT_THAT(outcome.err, HasSubstr("Authorization required"));
}

TEST_F(OpenGl, ACaptureStopsTheProgramAndHoldsTheChosenFrames) {
  succeed({"capture", "-o", "a.dtx", "--frames=2-3", "--no-xvfb", "--fixed-step=50", "--frame-end=finish",
           "--", program, "999999999"});
  succeed({"simulate", "a.dtx", "--frames=0-1", "--warmup=0", "-o", "run"});
  const std::vector<std::uint8_t> rgb = read_rgb(folder.path() / "run/frame-0001.png");
  ASSERT_EQ(rgb.size(), 64 * 32 * 3);
  EXPECT_THAT(std::span(rgb).subspan(31 * 3, 6), testing::ElementsAre(255 - 3 * 20, 0, 0, 0, 0, 255));
  EXPECT_EQ(blended("run"), 2 * 32 * 32);  // Not the scissored clear, which Mesa sends as a draw.
}

TEST_F(OpenGl, CapturesOfAWindowRunSideBySideAndAgree) {
  const auto capture = [&](const std::string& file) {
    succeed({"capture", "-o", file, "--frames=5-6", "--fixed-step=60", "--", "glxgears"});
  };
  std::future<void> other = std::async(std::launch::async, capture, "a.dtx");
  capture("b.dtx");
  other.get();
  EXPECT_TRUE(folder.read("a.dtx") == folder.read("b.dtx"));
}

TEST_F(OpenGl, ACaptureThatFailsKeepsTheOldFileAndWritesNoOther) {
  folder.write("a.dtx", "old");
  const Words start{"capture", "-o", "a.dtx", "--frames=5", "--no-xvfb", "--frame-end=finish"};
  const auto error = [&](const Words& rest) {
    Words words = start;
    words.insert(words.end(), rest.begin(), rest.end());
    const Outcome outcome = dtexl(words);
    EXPECT_EQ(outcome.status, 2);
    return outcome.err;
  };
  EXPECT_THAT(error({"--", program, "9"}), HasSubstr("--force"));
  EXPECT_THAT(error({"--force", "--", program, "2"}), HasSubstr("frame"));
  EXPECT_THAT(error({"--force", "--", "true"}), HasSubstr("never connected"));
  EXPECT_THAT(error({"--force", "--", "./absent"}), HasSubstr(R"(cannot run "./absent")"));
  EXPECT_THAT(error({"--force", "--screen=1960", "--", "true"}), HasSubstr("--screen"));
  EXPECT_THAT(folder.names(), testing::ElementsAre("a.dtx"));
  EXPECT_EQ(folder.read("a.dtx"), "old");
}

TEST_F(OpenGl, PathsOutOfReachAreBadInput) {
  fs::create_symlink("loop", folder.path() / "loop");
  EXPECT_THAT(refusal({"capture", "-o", "loop/a.dtx", "--frames=0", "--", "true"}),
              HasSubstr("cannot write loop/a.dtx"));
  const Outcome outcome =
      dtexl({"exec", "--no-xvfb", "--", "env", "TMPDIR=absent", DTEXL_PROGRAM, "exec", "true"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("cannot use TMPDIR"));
}

TEST_F(OpenGl, ExecPassesOnTheStatusAndSaysIfTheModelWasNotUsed) {
  const Outcome outcome = shell("exit 7");
  EXPECT_EQ(outcome.status, 7);
  EXPECT_THAT(outcome.err, HasSubstr(R"("sh" never connected)"));
  EXPECT_EQ(shell("kill -USR1 $$").status, 128 + SIGUSR1);
}

TEST_F(OpenGl, TheSocketIsPrivateAndTheUsersPreloadIsKept) {
  setenv("LD_PRELOAD", "libm.so.6", 1);
  const Outcome outcome = shell(R"(stat -c %a "${VTEST_SOCKET_NAME%/*}"; echo "$LD_PRELOAD")");
  unsetenv("LD_PRELOAD");
  EXPECT_THAT(outcome.out, testing::MatchesRegex("700\n.*socket.so libm.so.6\n"));
}

TEST_F(OpenGl, NoDescendantOutlivesTheProgram) {
  shell("setsid sh -c 'sleep 300 & echo $! >new; mv new pid; wait' & until test -e pid; do sleep 0.01; done");
  EXPECT_FALSE(alive("pid"));
}

TEST_F(OpenGl, ASignalEndsEvenAProgramThatIgnoresIt) {
  EXPECT_EQ(shell("trap '' TERM; sleep 300 & echo $! >pid; kill -TERM $PPID; wait").status, 128 + SIGTERM);
  EXPECT_FALSE(alive("pid"));
}

TEST_F(OpenGl, NoProcessIsLeftWhicheverOfOursIsKilledOutright) {
  const std::string start = "setsid sleep 300 & echo $! >pid; ";
  const Outcome outcome = shell(start + R"(rm -r "${VTEST_SOCKET_NAME%/*}"; kill -KILL $PPID; wait)");
  EXPECT_EQ(outcome.status, 128 + SIGKILL);
  EXPECT_THAT(outcome.err, HasSubstr("dtexl was ended by signal 9"));
  EXPECT_FALSE(alive("pid"));

  // The fourth field is the parent's parent, which is the process that the user started.
  EXPECT_EQ(shell(start + "kill -KILL $(cut -d' ' -f4 /proc/$PPID/stat); wait").status, -SIGKILL);
  while (!temporary.names().empty()) usleep(10'000);
  EXPECT_FALSE(alive("pid"));
}

TEST_F(OpenGl, ACaptureSaysThatItsProgramCrashedOrThatItWasStopped) {
  const auto capture = [&](const std::string& ending) {
    return dtexl({"capture", "-o", "a.dtx", "--frames=1-5", "--no-xvfb", "--frame-end=finish", "--", "sh",
                  "-c", fmt::format("ulimit -c 0; '{}' 3; {}", program, ending)});
  };
  EXPECT_THAT(capture("kill -SEGV $$").err,
              testing::AllOf(HasSubstr("signal 11 (Segmentation fault)"), HasSubstr("were not saved")));
  EXPECT_THAT(capture("kill -TERM $PPID; exec sleep 300").err,
              testing::AllOf(HasSubstr("stopped by signal 15"), HasSubstr("a.dtx was not written")));
  EXPECT_THAT(folder.names(), testing::IsEmpty());
}

TEST_F(OpenGl, ACaptureWithABadProgramIsBadInputWhicheverLayerFindsIt) {
  constexpr ResourceId window = 1, bad_program = 2;
  CaptureWriter writer(folder.path() / "a.dtx");
  for (const Step& step : rectangle_setup()) writer.write_setup(step);
  writer.write_setup(CreateImage{.id = window, .width = 8, .height = 8});
  writer.write_setup(CreateProgram{bad_program, "FRAG\nFROB\nEND\n"});
  Draw draw = red_square(8, 1);
  draw.fragment.program = bad_program;
  writer.write(Pass{8, 8, {{window}}, {}, {draw}});
  writer.end_frame(window);
  writer.end_frame(window);
  writer.commit();

  for (const Words& words : {Words{"info", "a.dtx"}, Words{"render", "a.dtx"}, Words{"simulate", "a.dtx"},
                             Words{"compare", "a.dtx"}, Words{"simulate", "a.dtx", "--frames=1"}}) {
    const Outcome outcome = dtexl(words);
    EXPECT_EQ(outcome.status, 2) << words[0];
    EXPECT_THAT(outcome.err, HasSubstr("shader line 2"));
  }
}

class Trace : public OpenGl, public testing::WithParamInterface<const char*> {
protected:
  std::string replay_on_llvmpipe(const std::string& trace, const Words& options) const {
    Words words{"exec",      "--", "env", "-u", "MESA_EXTENSION_OVERRIDE", "GALLIUM_DRIVER=llvmpipe",
                "glretrace", trace};
    words.insert(words.end(), options.begin(), options.end());
    return succeed(words);
  }

  /// Sums the column of pixels over the profile's draws, after the first frame.
  static double passing_fragments(const std::string& profile) {
    constexpr std::size_t pixels_column = 10;
    double sum = 0;
    std::istringstream lines(profile.substr(profile.find("frame_end")));
    for (std::string line; std::getline(lines, line);) {
      std::istringstream stream(line);
      const Words columns{std::istream_iterator<std::string>(stream), {}};
      if (line.starts_with("call ") && columns.back() != "glClear")
        sum += std::max(std::stod(columns.at(pixels_column)), 0.0);
    }
    return sum;
  }

  static double psnr_db(const std::vector<std::uint8_t>& first, const std::vector<std::uint8_t>& second) {
    double squares = 0;
    for (std::size_t i = 0; i < first.size(); ++i) squares += (first[i] - second[i]) * (first[i] - second[i]);
    return 10 * std::log10(255.0 * 255.0 * static_cast<double>(first.size()) / squares);
  }
};

TEST_P(Trace, MatchesLlvmpipeInPixelsAndFragments) {
  const char* data = std::getenv("DTEXL_TEST_DATA");
  if (!data) GTEST_SKIP() << "DTEXL_TEST_DATA is not set";
  const std::string trace = fs::absolute(data) / "traces" / (GetParam() + std::string(".trace"));
  succeed({"capture", "-o", "a.dtx", "--frames=0-10", "--", "glretrace", trace});
  succeed({"simulate", "a.dtx", "--frames=1-10", "--warmup=0", "--images=all", "-o", "ours"});
  replay_on_llvmpipe(trace, {"-s", "theirs/", "-S", "*/frame"});

  const std::set<std::string> theirs = folder.names("theirs");
  ASSERT_EQ(theirs.size(), 11);
  double worst_db = INFINITY;
  for (int frame = 1; frame <= 10; ++frame) {
    const auto ours = read_rgb(folder.path() / fmt::format("ours/frame-{:04}.png", frame));
    const auto expected = read_rgb(folder.path() / "theirs" / *std::next(theirs.begin(), frame));
    ASSERT_EQ(ours.size(), expected.size());
    worst_db = std::min(worst_db, psnr_db(ours, expected));
  }
  const double fragments = passing_fragments(replay_on_llvmpipe(trace, {"--ppd"}));
  fmt::print("{}: worst frame {:.1f} dB, {} fragments against {:.0f}\n", GetParam(), worst_db,
             blended("ours"), fragments);
  EXPECT_GE(worst_db, 40);
  EXPECT_NEAR(static_cast<double>(blended("ours")), fragments, fragments / 100);
}

INSTANTIATE_TEST_SUITE_P(Games, Trace, testing::Values("neverball", "openarena", "supertux"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace dtexl
