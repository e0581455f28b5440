#pragma once

#include <functional>
#include <string>
#include <vector>

namespace dtexl {

/// Reports that one more step of the work, such as a frame, is done.
using ProgressSink = std::function<void()>;

/// Work for a process of its own, which each timed run needs because SystemC elaborates only once.
struct ChildTask {
  std::string name;
  std::function<void(unsigned threads, const ProgressSink& progress)> work;
};

/// Forks a child for each task, and shares `threads` among those that run at once. The calling process must
/// have no other threads. The first failure stops the rest, and is thrown here after its task's name: as
/// InputError if it was one, else as SimulationError. No child outlives the caller, however that ends.
void run_in_children(const std::vector<ChildTask>& tasks, unsigned threads, const ProgressSink& progress);

}  // namespace dtexl
