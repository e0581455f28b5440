#include "platform/virgl/launcher.h"

#include <sys/wait.h>
#include <termios.h>

#include <chrono>

#include "models/base/log.h"
#include "platform/preload/clock.h"
#include "platform/virgl/caps.h"
#include "platform/virgl/server.h"
#include "platform/virgl/xvfb.h"

namespace dtexl::virgl {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// How long a program has to end by itself, after we pass a signal on to it.
constexpr std::chrono::seconds grace{2};

/// A new folder that only this user can enter.
class PrivateFolder {
public:
  PrivateFolder() {
    std::error_code error;
    const fs::path parent = fs::temp_directory_path(error);
    if (error) throw InputError("cannot use TMPDIR: {}; set it to a folder that exists", error.message());
    std::string name = fs::absolute(parent) / "dtexl-XXXXXX";
    if (name.find_first_of(" :") != std::string::npos)
      throw InputError("LD_PRELOAD cannot name files in {}; set TMPDIR to a folder with no space or colon",
                       name);
    if (!mkdtemp(name.data()))
      throw InputError("cannot make the folder {}: {}; set TMPDIR to a folder that you can write", name,
                       std::strerror(errno));
    path = name;
  }

  ~PrivateFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path;
};

/// A program that we kill cannot put the terminal's modes back itself.
class TerminalModes {
public:
  TerminalModes() : saved_(in_foreground() && tcgetattr(STDIN_FILENO, &modes_) == 0) {}

  ~TerminalModes() {
    if (saved_ && in_foreground()) tcsetattr(STDIN_FILENO, TCSANOW, &modes_);
  }

private:
  static bool in_foreground() { return tcgetpgrp(STDIN_FILENO) == getpgrp(); }

  termios modes_{};
  bool saved_;
};

void prepend(std::string& list, std::string_view item) {
  list = list.empty() ? std::string(item) : fmt::format("{} {}", item, list);
}

/// The library lies beside our program, or under ../lib once installed. It is loaded through a link, because
/// LD_PRELOAD would split its own path at any space.
void preload(const std::string& name, const fs::path& folder, Environment& environment) {
  const fs::path home = fs::read_symlink("/proc/self/exe").parent_path();
  const fs::path library = fs::exists(home / name) ? home / name : home / DTEXL_PRELOAD_FOLDER / name;
  if (!fs::exists(library)) throw Error("{} is missing from {}; build dtexl again", name, home.string());
  fs::create_symlink(library, folder / name);
  prepend(environment["LD_PRELOAD"], (folder / name).string());
}

bool needs_display(const Environment& environment) {
  const auto value = [&](const char* name) { return environment.contains(name) ? environment.at(name) : ""; };
  return value("DISPLAY").empty() && value("WAYLAND_DISPLAY").empty() &&
         value("EGL_PLATFORM") != "surfaceless";
}

/// Our side of the fixed-step clock: a file that the program's processes map.
class FixedStep {
public:
  FixedStep(unsigned hz, const fs::path& folder, Environment& environment)
      : file_(checked(open((folder / "clock").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600),
                      "make the clock")),
        clock_{.hz = hz} {
    publish();
    environment[DTEXL_CLOCK_VARIABLE] = folder / "clock";
    preload("libdtexl_preload_clock.so", folder, environment);
  }

  void advance_to(std::uint64_t frames) {
    if (std::exchange(clock_.frames, frames) != frames) publish();
  }

private:
  void publish() { checked(pwrite(file_.get(), &clock_, sizeof clock_, 0), "set the clock"); }

  Descriptor file_;
  dtexl_clock clock_;
};

}  // namespace

Ending Launcher::run(Backend& backend) {
  const PrivateFolder folder;
  const fs::path socket = folder.path / "socket";
  Environment environment = current_environment();
  environment["LIBGL_ALWAYS_SOFTWARE"] = "1";
  environment["GALLIUM_DRIVER"] = "virpipe";
  environment["__GLX_VENDOR_LIBRARY_NAME"] = "mesa";
  environment["VTEST_SOCKET_NAME"] = socket;
  environment.try_emplace("MESA_SHADER_CACHE_DISABLE", "true");
  prepend(environment["MESA_EXTENSION_OVERRIDE"], hidden_extensions(options_.opengl));
  preload("libdtexl_preload_socket.so", folder.path, environment);
  std::optional<FixedStep> clock;
  if (options_.fixed_step_hz) clock.emplace(options_.fixed_step_hz, folder.path, environment);

  Screen screen(backend, options_.frame_end, options_.opengl);
  Server server(socket, screen);
  const TerminalModes terminal;
  Processes processes(signals_);  // After the server, to end first: Mesa aborts when its socket closes.
  if (options_.xvfb && needs_display(environment))
    start_xvfb(processes, folder.path, options_.screen_width, options_.screen_height, environment);
  const pid_t program = processes.start(options_.command, environment);

  std::optional<int> status;
  std::optional<Clock::time_point> deadline;
  int stopped_by = 0;
  while (!status && !backend.finished() && (!deadline || Clock::now() < *deadline)) {
    constexpr int deadline_check_ms = 50;
    server.serve(signals_.descriptor(), deadline ? deadline_check_ms : -1);
    if (clock) clock->advance_to(screen.batcher.frames());
    while (const std::optional<Signals::Stop> stop = signals_.take()) {
      stopped_by = stop->signal;
      if (stop->from_terminal || deadline) continue;  // A debugger or a shell carries on after Ctrl-C.
      kill(program, stop->signal);
      deadline = Clock::now() + grace;
    }
    status = processes.collect(program);
  }
  processes.kill_all();
  if (deadline) {
    log_warning(fmt::format("stopped by {}", signal_text(stopped_by)));
    return {128 + stopped_by, true, server.ever_connected(), screen.batcher.frames()};
  }
  if (status && WIFSIGNALED(*status))
    log_warning(fmt::format(R"("{}" was ended by {})", options_.command[0], signal_text(WTERMSIG(*status))));

  while (!backend.finished() && server.serve(-1, 0)) {
  }
  if (status == 0 && !backend.finished() && server.truncated()) throw InputError(*server.truncated());
  return {shell_status(status.value_or(0)), stopped_by != 0, server.ever_connected(),
          screen.batcher.frames()};
}

std::string Launcher::never_connected() const {
  return fmt::format(
      R"("{}" never connected to the model. It must make an OpenGL context through Mesa, and keep its environment)",
      options_.command[0]);
}

}  // namespace dtexl::virgl
