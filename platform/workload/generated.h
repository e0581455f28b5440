#pragma once

#include <map>
#include <string>
#include <vector>

#include "platform/workload/workload.h"

namespace dtexl {

/// Numbers a workload's resources, and keeps the steps that make them.
class Assets {
public:
  ResourceId add_buffer(std::uint64_t bytes);
  ResourceId add_buffer(SharedBytes data);
  /// `levels` holds the texels of its first levels; the others start as zeros.
  ResourceId add_image(CreateImage image, const std::vector<SharedBytes>& levels = {});
  /// The same text gives the same program.
  ResourceId add_program(const std::string& tgsi);

  const std::vector<Step>& steps() const { return steps_; }

private:
  std::vector<Step> steps_;
  std::map<std::string, ResourceId> programs_;
  ResourceId last_id_ = 0;
};

/// A workload whose resources are all made first, and whose frames depend only on their number.
class GeneratedWorkload : public Workload {
public:
  const WorkloadInfo& info() const final { return info_; }
  void prepare(unsigned first_frame, const StepSink& sink) final;

  /// Makes a T, and hashes the steps of its resources and of its first two frames.
  template <class T, class... Args>
  static std::unique_ptr<Workload> make(const Args&... args) {
    std::unique_ptr<GeneratedWorkload> workload = std::make_unique<T>(args...);
    workload->compute_hash();
    return workload;
  }

protected:
  explicit GeneratedWorkload(WorkloadInfo info) : info_(std::move(info)) {}

  /// A pass that clears the screen, and a depth buffer that never leaves the chip unless it has no format.
  Pass add_screen(dtexl_format color, dtexl_format depth);

  WorkloadInfo info_;
  Assets assets_;

private:
  void compute_hash();
};

}  // namespace dtexl
