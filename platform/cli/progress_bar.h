#pragma once

#include <cstdint>

namespace dtexl {

/// Counts frames on standard error, if that is a terminal. It erases itself at the end.
class ProgressBar {
public:
  explicit ProgressBar(std::uint64_t frames);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void advance();

private:
  void draw() const;

  bool visible_;
  std::uint64_t frames_;
  std::uint64_t done_ = 0;
};

}  // namespace dtexl
