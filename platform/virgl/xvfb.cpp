#include "platform/virgl/xvfb.h"

#include <poll.h>
#include <sys/random.h>

#include <fstream>

namespace dtexl::virgl {
namespace {

constexpr int start_timeout_ms = 60'000;

/// An Xauthority file of one entry, for any host and display: a family, then four strings with their lengths.
void write_cookie(const std::filesystem::path& file) {
  std::string cookie(16, '\0');
  checked(getrandom(cookie.data(), cookie.size(), 0), "make a cookie for Xvfb");
  std::ofstream stream(file, std::ios::binary);
  stream << "\xff\xff";
  for (const std::string& field : {std::string(), std::string(), std::string("MIT-MAGIC-COOKIE-1"), cookie})
    stream << '\0' << static_cast<char>(field.size()) << field;
  if (!stream.flush()) throw Error("cannot write {}: {}", file.string(), std::strerror(errno));
}

/// Empty if the writer ends, or stays silent for too long.
std::string read_line(const Descriptor& from) {
  std::string line;
  pollfd readable{from.get(), POLLIN};
  for (char next = 0; poll(&readable, 1, start_timeout_ms) > 0 && read(from.get(), &next, 1) > 0;
       line += next)
    if (next == '\n') return line;
  return {};
}

}  // namespace

void start_xvfb(Processes& processes, const std::filesystem::path& folder, unsigned width, unsigned height,
                Environment& environment) {
  const std::filesystem::path authority = folder / "Xauthority", log_file = folder / "Xvfb.log";
  write_cookie(authority);
  const Descriptor log(
      checked(open(log_file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), "make Xvfb's log"));
  Pipe ready = make_pipe();
  try {
    // Only its abstract socket is left, which needs no file in /tmp.
    processes.start_server(
        {"Xvfb", "-displayfd", std::to_string(ready.to.get()), "-auth", authority, "-nolisten", "tcp",
         "-nolisten", "unix", "-noreset", "-screen", "0", fmt::format("{}x{}x24", width, height)},
        log, ready.to);
  } catch (const InputError& error) {
    throw InputError("there is no display, and {}; install the package xvfb, or pass --no-xvfb",
                     error.what());
  }
  ready.to.close();
  const std::string display = read_line(ready.from);
  if (display.empty()) {
    std::string messages;
    std::getline(std::ifstream(log_file), messages, '\0');
    throw Error("Xvfb did not start; set DISPLAY, or pass --no-xvfb. It said:\n{}", messages);
  }
  environment["DISPLAY"] = ":" + display;
  environment["XAUTHORITY"] = authority;
}

}  // namespace dtexl::virgl
