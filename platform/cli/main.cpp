#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "models/base/error.h"
#include "platform/cli/command.h"
#include "platform/cli/stops.h"

/// SystemC's library refers to this even when the program has its own main.
extern "C" int sc_main(int, char**) { return 1; }

int main(int argc, char** argv) {
  constexpr int failed = 1, bad_input = 2;
  dtexl::guard_writes();
  try {
    spdlog::set_default_logger(spdlog::stderr_color_mt("dtexl"));
    spdlog::set_pattern("%^%l%$: %v");
    const int status = dtexl::run_command_line({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category());
    return status;
  } catch (const dtexl::InputError& error) {
    spdlog::error(error.what());
    return bad_input;
  } catch (const std::system_error& error) {  // which is also what fmt::print throws
    const bool of_output = std::ferror(stdout) != 0;
    spdlog::error(of_output ? "cannot write to standard output: " + error.code().message() : error.what());
    return failed;
  } catch (const std::exception& error) {
    spdlog::error(error.what());
    return failed;
  }
}
