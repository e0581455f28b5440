#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string_view>
#include <utility>

#include "models/base/error.h"

namespace dtexl::virgl {

/// Passes on the result of a system call, or throws "cannot `action`" with the reason.
template <class Result>
Result checked(Result result, std::string_view action) {
  if (result < 0) throw Error("cannot {}: {}", action, std::strerror(errno));
  return result;
}

/// Owns a file descriptor.
class Descriptor {
public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() { close(); }

  [[nodiscard]] int get() const { return number_; }

  void close() {
    if (number_ >= 0) ::close(std::exchange(number_, -1));
  }

private:
  int number_;
};

struct Pipe {
  Descriptor from, to;
};

inline Pipe make_pipe() {
  int ends[2];
  checked(pipe2(ends, O_CLOEXEC), "make a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace dtexl::virgl
