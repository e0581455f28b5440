#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "models/base/error.h"
#include "platform/cli/command.h"

/// SystemC's library refers to this even when the program has its own main.
extern "C" int sc_main(int, char**) { return 1; }

int main(int argc, char** argv) {
  constexpr int failed = 1, bad_input = 2;
  try {
    spdlog::set_default_logger(spdlog::stderr_color_mt("dtexl"));
    spdlog::set_pattern("%^%l%$: %v");
    const int status = dtexl::run_command_line({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0)
      throw dtexl::Error("cannot write to standard output: {}", std::strerror(errno));
    return status;
  } catch (const dtexl::InputError& error) {
    spdlog::error(error.what());
    return bad_input;
  } catch (const std::exception& error) {
    spdlog::error(error.what());
    return failed;
  }
}
