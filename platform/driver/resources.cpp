#include "platform/driver/resources.h"

#include <array>

#include "models/base/error.h"
#include "models/texture/format.h"

namespace dtexl {
namespace {

std::string_view name_of(ResourceKind kind) {
  return std::array{"a buffer", "an image", "a program"}.at(static_cast<std::size_t>(kind));
}

bool within(std::uint64_t first, std::uint64_t count, std::uint64_t size) {
  return first <= size && count <= size - first;
}

/// The last block of a level may reach past its edge.
bool splits_blocks(std::uint32_t first, std::uint32_t count, std::uint32_t size, std::uint32_t block) {
  return first % block != 0 || (count % block != 0 && first + count != size);
}

}  // namespace

void Resources::check_unused(ResourceId id) const {
  if (id == 0) throw InputError("a resource cannot have the number 0; count from 1");
  if (table_.contains(id)) throw InputError("resource {} already exists; release it first", id);
}

Resource& Resources::find(ResourceId id) {
  const auto found = table_.find(id);
  if (found == table_.end()) throw InputError("resource {} does not exist; create it first", id);
  return found->second;
}

Resource& Resources::find(ResourceId id, ResourceKind kind) {
  Resource& resource = find(id);
  if (resource.kind != kind) {
    throw InputError("resource {} is {}, where {} is needed", id, name_of(resource.kind), name_of(kind));
  }
  return resource;
}

dtexl_image describe_image(const CreateImage& step, dtexl_layout texture_layout) {
  const dtexl_image image{
      .width = step.width,
      .height = step.height,
      .layers = step.layers,
      .format = static_cast<std::uint16_t>(step.format),
      .kind = static_cast<std::uint8_t>(step.kind),
      .layout = static_cast<std::uint8_t>(step.display ? DTEXL_LAYOUT_LINEAR : texture_layout),
      .levels = step.levels};
  try {
    check_image(image);
  } catch (const JobFault& fault) {
    throw InputError("image {}: {}", step.id, fault.what());
  }
  return image;
}

AddressRange buffer_range(ResourceId id, const Resource& buffer, std::uint64_t offset, std::uint64_t bytes) {
  if (!within(offset, bytes, buffer.bytes)) {
    throw InputError("{} bytes at offset {} lie outside buffer {}, which has {}", bytes, offset, id,
                     buffer.bytes);
  }
  return {buffer.block.address + offset, bytes};
}

dtexl_level region_level(ResourceId id, const dtexl_image& image, const ImageRegion& region) {
  if (region.level >= image.levels) {
    throw InputError("image {} has no level {}; its last is {}", id, region.level, image.levels - 1);
  }
  const dtexl_level level = dtexl_image_level(&image, region.level);
  if (!within(region.x, region.width, level.width) || !within(region.y, region.height, level.height) ||
      !within(region.layer, region.layers, level.layers)) {
    throw InputError("{}x{}x{} texels at ({}, {}, {}) lie outside level {} of image {}, which is {}x{}x{}",
                     region.width, region.height, region.layers, region.x, region.y, region.layer,
                     region.level, id, level.width, level.height, level.layers);
  }
  const std::uint32_t across = dtexl_block_texels(image.format, 0),
                      down = dtexl_block_texels(image.format, 1);
  if (splits_blocks(region.x, region.width, level.width, across) ||
      splits_blocks(region.y, region.height, level.height, down)) {
    throw InputError(
        "{}x{} texels at ({}, {}) split blocks of image {}, which is {}; give whole blocks of {}x{}",
        region.width, region.height, region.x, region.y, id, format_of(image.format).name, across, down);
  }
  return level;
}

ImageRegion in_blocks(unsigned format, ImageRegion region) {
  const auto convert = [&](unsigned axis, std::uint32_t& first, std::uint32_t& count) {
    const std::uint32_t end = dtexl_blocks_over(format, axis, first + count);
    first /= dtexl_block_texels(format, axis);
    count = end - first;
  };
  convert(0, region.x, region.width);
  convert(1, region.y, region.height);
  return region;
}

AddressRange bounding_range(const dtexl_level& level, const ImageRegion& region, std::uint32_t layer) {
  // Offsets rise with x and with y, so two corners bound the region.
  const auto offset = [&](std::uint32_t x, std::uint32_t y) {
    return dtexl_row_offset(&level, region.y + y) + dtexl_column_offset(&level, region.x + x);
  };
  return {level.address + layer * level.layer_bytes + offset(0, 0),
          offset(region.width - 1, region.height - 1) + level.texel_bytes - offset(0, 0)};
}

}  // namespace dtexl
