#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>

#include "models/base/log.h"
#include "platform/cli/command.h"
#include "platform/cli/launch_options.h"
#include "platform/cli/run_options.h"
#include "platform/virgl/depth_discard.h"
#include "platform/virgl/recorder.h"

namespace dtexl {
namespace {

constexpr Option file_option{"out", 'o', "FILE.dtx", "The capture to write."};
constexpr Option replace_option{"force", 0, "", "Replace that file if it exists."};

std::filesystem::path read_file(const Arguments& arguments) {
  std::filesystem::path file = arguments.value(file_option).value_or("");
  if (!boost::iequals(file.extension().string(), ".dtx"))
    throw InputError("capture needs -o FILE.dtx, a name that ends in .dtx");
  std::error_code ignored;  // The writer says why a path is out of reach.
  if (std::filesystem::is_directory(file, ignored))
    throw InputError("{} is a folder; choose another name", file.string());
  if (std::filesystem::exists(file, ignored) && !arguments.has(replace_option))
    throw InputError("{} exists; choose another name, or pass --force to replace it", file.string());
  return file;
}

int capture(const Arguments& arguments) {
  const std::filesystem::path file = read_file(arguments);
  const std::optional<FrameRange> frames = read_frames(arguments);
  if (!frames) throw InputError("capture needs --frames A-B, the frames to save");

  virgl::Launcher launcher(read_launch(arguments));
  Recorder recorder(file, frames->first, frames->last, read_threads(arguments),
                    arguments.has(replace_option));
  virgl::DepthDiscard backend(recorder, frames->last);
  const virgl::Ending ending = launcher.run(backend);
  backend.finish();

  if (!recorder.finished()) {
    if (ending.interrupted && ending.status != 0) {
      log_warning(fmt::format("{} was not written", file.string()));
      return ending.status;
    }
    if (!ending.connected)
      throw InputError("{}; its exit status was {}", launcher.never_connected(), ending.status);
    if (ending.status != 0) log_warning(fmt::format("the program's exit status was {}", ending.status));
    if (ending.frames == 0) log_warning("no frame ended; a program that has no window needs --frame-end");
  }
  recorder.finish();
  fmt::print("{}: {} of the program, {:.2f} MB\n", file.string(), frames->text(),
             static_cast<double>(std::filesystem::file_size(file)) / 1e6);
  return 0;
}

}  // namespace

Command capture_command() {
  Options options = launch_options();
  options.insert(options.begin(), {file_option, frames_option, replace_option});
  return {.name = "capture",
          .usage = "-o FILE.dtx --frames A-B [options] -- PROGRAM ARGS...",
          .summary = "Save some frames of an OpenGL program as a workload.",
          .max_operands = any_number,
          .options = options,
          .run = capture};
}

}  // namespace dtexl
