#include "platform/cli/stops.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <string_view>
#include <tuple>

namespace dtexl {
namespace {

/// A handler can be given nothing in any other way. Null in a child, which leaves the message to its parent.
std::atomic<const char*> consequence_of_stop = nullptr;

/// A signal that is ignored, as under nohup, stays so.
void handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  if (action.sa_handler != SIG_IGN) std::signal(signal, handler);
}

/// Unlike SIG_IGN, this is not handed down to the programs that we start.
void carry_on(int) {}

iovec piece(std::string_view text) { return {const_cast<char*>(text.data()), text.size()}; }

/// It ends by the signal itself, which is how a shell knows to stop its loop too.
void announce_and_end(int signal) {
  if (const char* consequence = consequence_of_stop.exchange(nullptr)) {
    const char* cause = signal == SIGINT ? "Ctrl-C" : signal == SIGHUP ? "a hang-up" : "a request to end";
    const std::array pieces{piece(isatty(STDERR_FILENO) != 0 ? "\r\033[K" : ""),  // over the progress bar
                            piece("error: stopped by "),
                            piece(cause),
                            piece("; "),
                            piece(consequence),
                            piece("\n")};
    std::ignore = writev(STDERR_FILENO, pieces.data(), pieces.size());
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void guard_writes() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);  // It takes the lowest free number.
  }
  handle(SIGXFSZ, carry_on);
}

void announce_stops(const char* consequence) {
  consequence_of_stop = consequence;
  pthread_atfork(nullptr, nullptr, [] { consequence_of_stop = nullptr; });
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) handle(signal, announce_and_end);
  handle(SIGPIPE, carry_on);
}

}  // namespace dtexl
