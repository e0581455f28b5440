#pragma once

#include <fcntl.h>
#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <string>
#include <vector>

#include "testbench/support/scratch_folder.h"

namespace dtexl {

using Words = std::vector<std::string>;

struct Outcome {
  int status = 0;  ///< Negative for a signal.
  std::string out, err;
};

/// Runs the built program as a user would, in an empty folder.
class CommandLine : public testing::Test {
protected:
  Outcome dtexl(Words words) const {
    words.insert(words.begin(), DTEXL_PROGRAM);
    std::vector<char*> argv;
    for (std::string& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);

    const ScratchFolder streams;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder.path().c_str());
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, streams.write("out", "").c_str(), O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, streams.write("err", "").c_str(), O_WRONLY, 0);
    pid_t pid = 0;
    const int error = posix_spawn(&pid, argv[0], &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    int status = 0;
    if (error != 0 || waitpid(pid, &status, 0) != pid) throw std::runtime_error("cannot run " DTEXL_PROGRAM);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), streams.read("out"),
            streams.read("err")};
  }

  /// The standard output of a command that must succeed.
  std::string succeed(const Words& words) const {
    const Outcome outcome = dtexl(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }

  /// The message of a command that must be refused before it has written anything.
  std::string refusal(const Words& words) const {
    const std::set<std::string> before = folder.names();
    const Outcome outcome = dtexl(words);
    EXPECT_EQ(outcome.status, 2) << testing::PrintToString(words);
    EXPECT_EQ(outcome.out, "");
    EXPECT_EQ(folder.names(), before);
    EXPECT_THAT(outcome.err, testing::StartsWith("error: "));
    return outcome.err;
  }

  ScratchFolder folder;
};

}  // namespace dtexl
