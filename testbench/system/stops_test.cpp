#include <fmt/core.h>
#include <linux/capability.h>
#include <sys/prctl.h>

#include <csignal>

#include "testbench/system/command_line.h"

namespace dtexl {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ContainsRegex;
using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// What each command that makes runs does when something cuts it short.
class CutShort : public CommandLine, public testing::WithParamInterface<const char*> {
protected:
  CutShort() { folder.write("s.toml", "workloads = ['builtin:fill']"); }

  static std::string command(const std::string& options) {
    return fmt::format("'{}' {} --set screen.width=96 --set screen.height=64 -o o {}", DTEXL_PROGRAM,
                       GetParam(), options);
  }

  /// Its `err` has both streams. It returns only once every process that holds them has ended.
  Outcome shell(const std::string& script) const {
    FILE* pipe = popen(fmt::format("exec 2>&1; cd '{}'; {}", folder.path().string(), script).c_str(), "r");
    Outcome outcome;
    for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) outcome.err += static_cast<char>(letter);
    const int status = pclose(pipe);
    outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    return outcome;
  }

  /// The names of the results in the output folder, at any depth, and of any parts of them.
  Words files() const {
    Words names;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder.path() / "o"))
      if (entry.is_regular_file()) names.push_back(entry.path().filename());
    return names;
  }
};

TEST_P(CutShort, ASignalEndsEveryProcessAndLeavesNoResult) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGKILL}) {
    fs::remove_all(folder.path() / "o");
    const Outcome outcome = shell(
        fmt::format("(until find . -name frame-0002.png | grep -q .; do sleep 0.01; done; kill -{} $$) & "
                    "exec env --default-signal {}",
                    signal, command("--frames 0-99999 --images all")));
    EXPECT_EQ(outcome.status, -signal);
    EXPECT_THAT(files(), Each(Not(ContainsRegex("json|csv|html"))));
    if (signal == SIGKILL) continue;
    EXPECT_THAT(outcome.err, testing::MatchesRegex("(info: [^\n]*\n)*error: stopped by [^\n]*\n"));
  }
}

TEST_P(CutShort, AFullDiskIsNamedAndLeavesNoResult) {
  const Outcome outcome = shell("ulimit -f 2; exec " + command("--frames 0"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, ContainsRegex("cannot write \"o/.*config.toml\": File too large"));
  EXPECT_THAT(files(), Each(Not(ContainsRegex("results.json|toml|part"))));
}

TEST_P(CutShort, AFolderThatCannotBeWrittenIsRefusedAndKeepsItsResults) {
  if (geteuid() == 0 && prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE) != 0) GTEST_SKIP() << "root writes anywhere";
  shell(command("--frames 0"));
  const Words before = files();
  const Outcome outcome =
      shell(fmt::format("chmod a-w o; {}; status=$?; chmod u+w o; exit $status", command("--force")));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr(R"(cannot write to the folder "o": Permission denied)"));
  EXPECT_THAT(files(), AllOf(Not(IsEmpty()), testing::UnorderedElementsAreArray(before)));
}

TEST_P(CutShort, OutputThatGoesNowhereIsAnErrorButTheFilesAreWhole) {
  shell(command("--frames 0"));
  const Words whole = files();
  shell("mkfifo pipe");
  // The last of these is a pipe whose reader has left.
  for (const char* output : {">&-", ">/dev/full", "3<>pipe >pipe 3<&-"}) {
    fs::remove_all(folder.path() / "o");
    const Outcome outcome = shell(fmt::format("exec {} {}", command("--frames 0"), output));
    EXPECT_EQ(outcome.status, 1) << output;
    EXPECT_THAT(outcome.err, HasSubstr("error: cannot write to standard output: ")) << output;
    EXPECT_THAT(files(), testing::UnorderedElementsAreArray(whole)) << output;
  }
}

INSTANTIATE_TEST_SUITE_P(Commands, CutShort,
                         testing::Values("simulate builtin:fill", "render builtin:fill",
                                         "compare builtin:fill", "study s.toml"));

}  // namespace
}  // namespace dtexl
