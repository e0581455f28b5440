#pragma once

#include <memory>
#include <vector>

#include "platform/virgl/backend.h"

namespace dtexl::virgl {

/// A resource of the backend, which lives for as long as any state, or the open pass, holds it.
using Held = std::shared_ptr<const ResourceId>;

/// Creates and releases the backend's resources. It must outlive them.
class Store {
public:
  explicit Store(Backend& backend) : backend_(backend) {}

  [[nodiscard]] Backend& backend() const { return backend_; }

  /// Gives the step a number that has not been used before, and applies it.
  template <class Create>
  Held create(Create step) {
    const ResourceId id = step.id = ++last_id_;
    backend_.apply(std::move(step));
    return {new ResourceId(id), [this](const ResourceId* unheld) {
              unheld_.push_back(*unheld);
              delete unheld;
            }};
  }

  /// Releases wait for this call because a backend may throw, which a destructor must not.
  void release_unheld() {
    for (const ResourceId id : unheld_) backend_.apply(Release{id});
    unheld_.clear();
  }

private:
  Backend& backend_;
  ResourceId last_id_ = 0;
  std::vector<ResourceId> unheld_;
};

}  // namespace dtexl::virgl
