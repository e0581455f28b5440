#pragma once

#include <unordered_map>

#include "models/base/units.h"
#include "platform/workload/step.h"

namespace dtexl {

enum class ResourceKind { buffer, image, program };

/// What an image has been given so far, in the order in which it can only advance.
enum class Contents { opaque, translucent, drawn };

/// A buffer, an image or a program, placed in simulated memory.
struct Resource {
  ResourceKind kind = ResourceKind::buffer;
  std::uint64_t bytes = 0;
  dtexl_image image{};
  Contents contents = Contents::opaque;  ///< Followed only as far as texture compression needs.
  AddressRange block;                    ///< Whole lines, from the allocator.
  bool written = false;                  ///< If not, it still holds zeros.
  std::uint64_t last_job = 0;            ///< The number, from 1, of the last job with a pass that uses it.
};

/// The live resources, by number. Each method throws InputError for a number that does not suit it.
class Resources {
public:
  void check_unused(ResourceId id) const;
  Resource& add(ResourceId id, const Resource& resource) { return table_[id] = resource; }
  void remove(ResourceId id) { table_.erase(id); }

  Resource& find(ResourceId id);
  Resource& find(ResourceId id, ResourceKind kind);

private:
  std::unordered_map<ResourceId, Resource> table_;
};

/// These throw InputError for whatever is malformed or out of bounds. The image has no address yet.
dtexl_image describe_image(const CreateImage& step, dtexl_layout texture_layout);
AddressRange buffer_range(ResourceId id, const Resource& buffer, std::uint64_t offset, std::uint64_t bytes);
dtexl_level region_level(ResourceId id, const dtexl_image& image, const ImageRegion& region);

/// The region's part of each layer, counted in the blocks of `format` that it touches.
ImageRegion in_blocks(unsigned format, ImageRegion region);

/// From the first byte of a region that is not empty to its last, in one layer. It counts blocks, if there
/// are any.
AddressRange bounding_range(const dtexl_level& level, const ImageRegion& region, std::uint32_t layer);

}  // namespace dtexl
