#include "platform/cli/progress_bar.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <string>

namespace dtexl {

ProgressBar::ProgressBar(std::uint64_t frames) : visible_(isatty(STDERR_FILENO) != 0), frames_(frames) {
  draw();
}

ProgressBar::~ProgressBar() {
  if (visible_) std::fputs("\r\033[K", stderr);
}

void ProgressBar::advance() {
  ++done_;
  draw();
}

void ProgressBar::draw() const {
  constexpr std::size_t width = 30;
  if (!visible_) return;
  fmt::print(stderr, "\r[{:{}}] {}/{} frames ", std::string(width * done_ / frames_, '#'), width, done_,
             frames_);
}

}  // namespace dtexl
