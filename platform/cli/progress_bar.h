#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace dtexl {

/// Shows the frames done and the time left on standard error, if that is a terminal. It erases itself at the
/// end.
class ProgressBar {
public:
  /// What to do when there is no terminal. `log` writes a line at each tenth of the way, and each minute.
  enum class Otherwise { nothing, log };

  explicit ProgressBar(std::uint64_t frames, Otherwise otherwise = Otherwise::nothing);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void advance(std::uint64_t frames = 1);
  /// Logs a warning on a line of its own.
  void warn(std::string_view message) const;

private:
  using Clock = std::chrono::steady_clock;

  std::string status() const;
  void draw() const;
  void erase() const;

  bool visible_;
  bool logged_;
  std::uint64_t frames_;
  std::uint64_t done_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_line_ = start_;
};

}  // namespace dtexl
