#include "models/base/log.h"
#include "platform/cli/command.h"
#include "platform/cli/launch_options.h"
#include "platform/cli/run_options.h"
#include "platform/virgl/render_backend.h"

namespace dtexl {
namespace {

int exec(const Arguments& arguments) {
  virgl::Launcher launcher(read_launch(arguments));
  RenderBackend backend(read_threads(arguments));
  const virgl::Ending ending = launcher.run(backend);
  if (!ending.connected && !ending.interrupted) log_warning(launcher.never_connected());
  return ending.status;
}

}  // namespace

Command exec_command() {
  return {.name = "exec",
          .usage = "[options] -- PROGRAM ARGS...",
          .summary = "Run an OpenGL program with the model as its GPU.",
          .max_operands = any_number,
          .options = launch_options(),
          .run = exec};
}

}  // namespace dtexl
