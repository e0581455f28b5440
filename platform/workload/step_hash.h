#pragma once

#include <cstdint>
#include <string>

#include "platform/workload/step.h"

namespace dtexl {

/// A running xxHash of everything that a sequence of steps says.
class StepHash {
public:
  void add(const Step& step);
  std::string hex() const;

private:
  std::uint64_t value_ = 0;
};

}  // namespace dtexl
