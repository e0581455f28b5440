#include "platform/cli/progress_bar.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>

#include "models/base/log.h"

namespace dtexl {

ProgressBar::ProgressBar(std::uint64_t frames, Otherwise otherwise)
    : visible_(isatty(STDERR_FILENO) != 0),
      logged_(!visible_ && otherwise == Otherwise::log),
      frames_(frames) {
  draw();
}

ProgressBar::~ProgressBar() { erase(); }

void ProgressBar::advance(std::uint64_t frames) {
  const std::uint64_t tenths_before = 10 * done_ / frames_;
  done_ += frames;
  draw();
  const bool due =
      10 * done_ / frames_ > tenths_before || Clock::now() - last_line_ > std::chrono::minutes(1);
  if (!logged_ || !due) return;
  log_info(status());
  last_line_ = Clock::now();
}

void ProgressBar::warn(std::string_view message) const {
  erase();
  log_warning(message);
  draw();
}

std::string ProgressBar::status() const {
  std::string count = fmt::format("{}/{} frames", done_, frames_);
  if (done_ == 0 || done_ == frames_) return count;
  const double spent = std::chrono::duration<double>(Clock::now() - start_).count();
  const long left = std::lround(spent * static_cast<double>(frames_ - done_) / static_cast<double>(done_));
  return fmt::format("{}, about {}:{:02}:{:02} left", count, left / 3600, left / 60 % 60, left % 60);
}

void ProgressBar::draw() const {
  constexpr std::size_t width = 30;
  if (!visible_) return;
  fmt::print(stderr, "\r[{:{}}] {} \033[K", std::string(width * done_ / frames_, '#'), width, status());
}

void ProgressBar::erase() const {
  if (visible_) std::fputs("\r\033[K", stderr);
}

}  // namespace dtexl
