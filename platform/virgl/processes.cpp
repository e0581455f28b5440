#include "platform/virgl/processes.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "models/base/log.h"

namespace dtexl::virgl {
namespace {

int open_signals(sigset_t& earlier_mask) {
  sigset_t taken;
  sigemptyset(&taken);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&taken, signal);  // as under nohup
  }
  sigaddset(&taken, SIGCHLD);
  std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, children would leave no status.
  pthread_sigmask(SIG_BLOCK, &taken, &earlier_mask);
  return checked(signalfd(-1, &taken, SFD_NONBLOCK | SFD_CLOEXEC), "watch for signals");
}

std::set<pid_t> children() {
  std::set<pid_t> found;
  siginfo_t unused;
  if (waitid(P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT) != 0) return found;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const pid_t pid = std::atoi(entry.path().filename().c_str());
    if (pid == 0) continue;
    // "pid (name) state parent ...", where the name may hold any character.
    std::string stat;
    std::getline(std::ifstream(entry.path() / "stat"), stat, '\0');
    char state = 0;
    pid_t parent = 0;
    std::istringstream(stat.substr(stat.rfind(')') + 1)) >> state >> parent;
    if (parent == getpid()) found.insert(pid);
  }
  return found;
}

/// Returns false for one that we may not kill.
bool kill_and_wait(pid_t pid) {
  return kill(pid, SIGKILL) == 0 && TEMP_FAILURE_RETRY(waitpid(pid, nullptr, 0)) > 0;
}

std::vector<char*> null_terminated(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (std::size_t i = 0; i < strings.size(); ++i) pointers[i] = const_cast<char*>(strings[i].c_str());
  return pointers;
}

}  // namespace

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry; ++entry)
    if (const char* equals = std::strchr(*entry, '='))
      environment.emplace(std::string(*entry, equals - *entry), equals + 1);
  return environment;
}

Signals::Signals() : descriptor_(open_signals(earlier_mask_)) {}

Signals::~Signals() { pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr); }

std::optional<Signals::Stop> Signals::take() {
  signalfd_siginfo info{};
  while (read(descriptor_.get(), &info, sizeof info) > 0)
    if (info.ssi_signo != SIGCHLD)
      return Stop{static_cast<int>(info.ssi_signo), info.ssi_code == SI_KERNEL && info.ssi_signo != SIGHUP};
  return std::nullopt;
}

int shell_status(int wait_status) {
  return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

std::string signal_text(int signal) { return fmt::format("signal {} ({})", signal, strsignal(signal)); }

void go_on_in_child(Signals& signals) {
  Processes orphans(signals);
  const pid_t parent = getpid();
  const pid_t child = checked(fork(), "start a process");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent) raise(SIGTERM);
    return;
  }
  std::optional<int> ending;
  while (!(ending = orphans.collect(child))) {
    pollfd signalled{signals.descriptor(), POLLIN};
    poll(&signalled, 1, -1);
    while (const std::optional<Signals::Stop> stop = signals.take())
      if (!stop->from_terminal) kill(child, stop->signal);
  }
  orphans.kill_all();
  if (WIFSIGNALED(*ending)) log_warning("dtexl was ended by " + signal_text(WTERMSIG(*ending)));
  _exit(shell_status(*ending));
}

Processes::Processes(const Signals& signals) : signals_(signals), inherited_(children()) {
  checked(prctl(PR_SET_CHILD_SUBREAPER, 1), "adopt orphaned processes");
}

Processes::~Processes() {
  kill_all();
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}

pid_t Processes::start(const std::vector<std::string>& command, const Environment& environment) {
  return spawn(command, environment, -1, -1);
}

void Processes::start_server(const std::vector<std::string>& command, const Descriptor& log,
                             const Descriptor& shared) {
  server_ = spawn(command, current_environment(), log.get(), shared.get());
}

// posix_spawn cannot ask for the child to die with us, which is all that is left when we are killed outright.
pid_t Processes::spawn(const std::vector<std::string>& command, const Environment& environment, int log,
                       int shared) {
  std::vector<std::string> variables;
  variables.reserve(environment.size());
  for (const auto& [name, value] : environment) variables.push_back(fmt::format("{}={}", name, value));
  const std::vector<char*> argv = null_terminated(command), envp = null_terminated(variables);

  Pipe failure = make_pipe();
  const pid_t pid = checked(fork(), "start a process");
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (log >= 0) {
      setsid();
      dup2(log, STDOUT_FILENO);
      dup2(log, STDERR_FILENO);
      fcntl(shared, F_SETFD, 0);
    }
    sigprocmask(SIG_SETMASK, &signals_.earlier_mask(), nullptr);
    execvpe(argv[0], argv.data(), envp.data());
    const int error = errno;
    _exit(write(failure.to.get(), &error, sizeof error) < 0 ? 126 : 127);
  }
  failure.to.close();
  int error = 0;
  if (read(failure.from.get(), &error, sizeof error) > 0)
    throw InputError(R"(cannot run "{}": {})", command[0], std::strerror(error));
  return pid;
}

std::optional<int> Processes::collect(pid_t pid) {
  std::optional<int> result;
  int status = 0;
  for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (ended == pid) result = status;
    if (ended == server_) server_ = 0;  // Its number may now go to a stranger.
    inherited_.erase(ended);
  }
  return result;
}

/// Each round makes us the parent of the next generation.
void Processes::kill_all() {
  for (bool killed = true; killed;) {
    killed = false;
    for (const pid_t pid : children())
      if (pid != server_ && !inherited_.contains(pid)) killed |= kill_and_wait(pid);
    if (!killed && server_) killed = kill_and_wait(std::exchange(server_, 0));
  }
}

}  // namespace dtexl::virgl
