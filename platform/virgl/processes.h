#pragma once

#include <sys/types.h>

#include <csignal>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "platform/virgl/descriptor.h"

namespace dtexl::virgl {

using Environment = std::map<std::string, std::string>;

Environment current_environment();

/// While it lives, requests to stop and the ends of children arrive through a descriptor.
/// Make it before any thread, since threads inherit the signal mask.
class Signals {
public:
  Signals();
  ~Signals();

  struct Stop {
    int signal;
    bool from_terminal;  ///< If so, the program has had it too.
  };

  [[nodiscard]] int descriptor() const { return descriptor_.get(); }
  [[nodiscard]] const sigset_t& earlier_mask() const { return earlier_mask_; }

  /// Takes signals until there is none, or one asks us to stop.
  std::optional<Stop> take();

private:
  sigset_t earlier_mask_{};
  Descriptor descriptor_;
};

/// As a shell gives it: the exit status in a wait status, or 128 plus the signal.
int shell_status(int wait_status);

/// Such as "signal 11 (Segmentation fault)".
std::string signal_text(int signal);

/// Forks, and returns only in the child. The parent passes on requests to stop, and ends with the child's
/// status. So whichever of the two is killed outright, the other is left to end all that the child started.
void go_on_in_child(Signals& signals);

/// Starts programs, and at its end kills them with all that they started. It adopts their orphans instead of
/// giving them a process group, which would cut them off from the terminal.
class Processes {
public:
  explicit Processes(const Signals& signals);
  ~Processes();

  /// Each throws InputError if the program cannot be run.
  pid_t start(const std::vector<std::string>& command, const Environment& environment);

  /// A server that the others depend on. It is killed last, has no terminal, writes its messages to `log`,
  /// and inherits `shared`.
  void start_server(const std::vector<std::string>& command, const Descriptor& log, const Descriptor& shared);

  /// Collects those that have ended. Returns the wait status of `pid` if it is one.
  std::optional<int> collect(pid_t pid);

  void kill_all();

private:
  pid_t spawn(const std::vector<std::string>& command, const Environment& environment, int log, int shared);

  const Signals& signals_;
  std::set<pid_t> inherited_;  ///< Children from before, such as a shell's process substitutions.
  pid_t server_ = 0;
};

}  // namespace dtexl::virgl
