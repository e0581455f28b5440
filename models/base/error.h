#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace dtexl {

/// The message names the place, the value and the way out.
class Error : public std::runtime_error {
public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// A bad command, config or input file.
class InputError : public Error {
public:
  using Error::Error;
};

/// A run that could not finish.
class SimulationError : public Error {
public:
  using Error::Error;
};

/// A job that the GPU cannot run. The timed GPU reports it in its fault register.
class JobFault : public SimulationError {
public:
  using SimulationError::SimulationError;
};

}  // namespace dtexl
