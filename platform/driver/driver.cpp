#include "platform/driver/driver.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "models/base/error.h"
#include "models/texture/format.h"
#include "platform/driver/compression.h"
#include "platform/driver/pass_layout.h"

namespace dtexl {
namespace {

constexpr std::size_t max_job_passes = 1024;
constexpr std::uint64_t least_arena_bytes = std::uint64_t{1} << 20;
constexpr std::uint64_t most_spare_arena_bytes = std::uint64_t{16} << 20;

/// Leaves alone the pages that hold only zeros, which the host may never have had to provide.
void zero(std::span<std::uint8_t> memory, AddressRange range) {
  static constexpr std::array<std::uint8_t, 4096> zeros{};
  for (Address at = range.address; at < range.end();) {
    const std::size_t bytes = std::min(range.end() - at, zeros.size() - at % zeros.size());
    if (std::memcmp(&memory[at], zeros.data(), bytes) != 0) std::memset(&memory[at], 0, bytes);
    at += bytes;
  }
}

std::uint64_t packed_bytes(const dtexl_level& level, const ImageRegion& region) {
  return std::uint64_t{region.width} * region.height * region.layers * level.texel_bytes;
}

/// A display shows sRGB's codes as they are.
Format without_srgb(Format format) {
  if (format.encoding == Encoding::srgb) format.encoding = Encoding::unorm;
  return format;
}

/// Makes each integer of `lanes` stand for that many 255ths.
void integers_to_shades(Encoding encoding, std::span<float> lanes) {
  for (float& lane : lanes) {
    const auto bits = std::bit_cast<std::uint32_t>(lane);
    lane = encoding == Encoding::sint && bits >> 31 ? 0 : static_cast<float>(bits) / 255;
  }
}

}  // namespace

Driver::Driver(std::span<std::uint8_t> memory, const DriverOptions& options, Device& device)
    : memory_(memory),
      texture_layout_(options.texture_layout),
      compression_(options.texture_compression),
      fraction_bits_(options.fraction_bits),
      device_(&device),
      allocator_(memory.size(), options.if_memory_is_full),
      parameter_buffer_(allocator_.allocate(options.parameter_buffer_bytes, "the parameter buffer")) {}

void Driver::apply(const Step& step) {
  std::visit([this](const auto& alternative) { take(alternative); }, step);
}

Resource& Driver::create(ResourceId id, ResourceKind kind, std::uint64_t bytes) {
  resources_.check_unused(id);
  return resources_.add(
      id,
      {.kind = kind, .bytes = bytes, .block = allocator_.allocate(bytes, fmt::format("resource {}", id))});
}

void Driver::free(AddressRange block, bool written) {
  if (written) zero(memory_, block);
  // Even unchanged lines must go, or the block's next owner would hit on lines that it never fetched.
  changed_.add(block);
  allocator_.release(block);
}

void Driver::finish_with(const Resource& resource) {
  if (resource.last_job == job_number_) finish();
}

std::uint8_t* Driver::change(Resource& resource, AddressRange range) {
  finish_with(resource);
  resource.written = true;
  changed_.add(range);
  return memory_.data() + range.address;
}

void Driver::take(const CreateBuffer& step) { create(step.id, ResourceKind::buffer, step.bytes); }

void Driver::take(const CreateImage& step) {
  const dtexl_image image = describe_image(step, texture_layout_);
  Resource& resource = create(step.id, ResourceKind::image, dtexl_image_bytes(&image));
  resource.image = image;
  resource.image.address = resource.block.address;
  resource.image.compression = choose_compression(compression_, resource);
}

void Driver::take(const CreateProgram& step) {
  if (step.tgsi.empty()) throw InputError("program {} has no text", step.id);
  Resource& program = create(step.id, ResourceKind::program, step.tgsi.size());
  std::ranges::copy(step.tgsi, change(program, program.block));
}

void Driver::take(const Release& step) {
  const Resource& resource = resources_.find(step.id);
  finish_with(resource);
  free(resource.block, resource.written);
  resources_.remove(step.id);
}

void Driver::take(const WriteBuffer& step) {
  Resource& buffer = resources_.find(step.id, ResourceKind::buffer);
  if (!step.data) throw InputError("a write to buffer {} has no data", step.id);
  std::ranges::copy(*step.data,
                    change(buffer, buffer_range(step.id, buffer, step.offset, step.data->size())));
}

void Driver::take(const WriteImage& step) {
  Resource& resource = resources_.find(step.id, ResourceKind::image);
  const dtexl_level level = region_level(step.id, resource.image, step.region);
  const ImageRegion region = in_blocks(resource.image.format, step.region);
  if (!step.data || step.data->size() != packed_bytes(level, region)) {
    throw InputError("a write to image {} has {} bytes, but its {}x{}x{} texels need {}", step.id,
                     step.data ? step.data->size() : 0, step.region.width, step.region.height, region.layers,
                     packed_bytes(level, region));
  }
  if (step.data->empty()) return;

  const std::uint8_t* row = step.data->data();
  for (std::uint32_t layer = region.layer; layer < region.layer + region.layers; ++layer) {
    const Address start = level.address + layer * level.layer_bytes;
    change(resource, bounding_range(level, region, layer));
    if (is_compressed(resource.image)) changed_.add(block_range(resource.image, step.region, layer));
    for (std::uint32_t y = 0; y < region.height; ++y, row += region.width * level.texel_bytes) {
      dtexl_write_row(&level, &memory_[start], region.x, region.y + y, region.width, row);
    }
  }
  if (note_upload(compression_, resource, *step.data)) changed_.add(resource.block);
}

dtexl_arena Driver::arena_in(AddressRange block) const {
  return {.memory = &memory_[block.address], .address = block.address, .bytes = block.bytes};
}

// The arena's size follows the largest pass, not the longest job, so that where a job happens to end
// has no effect on the addresses of resources.
void Driver::make_room(std::uint64_t descriptor_bytes) {
  const std::uint64_t wanted = descriptor_bytes + std::min(3 * descriptor_bytes, most_spare_arena_bytes);
  if (wanted > arena_.bytes) {
    finish();
    if (arena_.bytes != 0) free({arena_.address, arena_.bytes}, true);
    arena_ = {};
    arena_ = arena_in(allocator_.allocate(round_up(wanted, least_arena_bytes), "the description of a pass"));
  }
  if (descriptor_bytes > arena_.bytes - arena_.used || passes_.size() == max_job_passes) finish();
}

void Driver::take(const Pass& step) {
  make_room(descriptor_bytes(step));
  dtexl_arena arena = arena_;
  const PassLayout layout = lay_out_pass(step, resources_, fraction_bits_, arena);
  arena_ = arena;
  passes_.push_back(layout.pass);
  for (const Use& use : layout.uses) {
    use.resource->last_job = job_number_;
    use.resource->written |= use.writes;
    used_.add(use.range);
  }
  // The pass drops only the layer that it writes, and the others' lines no longer mean what they did.
  for (const Resource* target : note_pass(compression_, resources_, step)) {
    if (target->image.levels * target->image.layers == 1) continue;
    finish();
    changed_.add(target->block);
  }
}

void Driver::finish() {
  if (passes_.empty()) return;
  constexpr std::size_t own_ranges = 2;  // the draws, and these lists
  const AddressRange lists =
      allocator_.allocate(sizeof(dtexl_job) + passes_.size() * sizeof(dtexl_pass) + DTEXL_ARENA_ALIGNMENT +
                              (used_.size() + changed_.size() + 2 * own_ranges) * sizeof(dtexl_range),
                          "the description of a job");
  for (const AddressRange range : {AddressRange{arena_.address, arena_.used}, lists}) {
    used_.add(range);
    changed_.add(range);
  }
  const std::vector<dtexl_range> used = used_.ranges();
  const std::vector<dtexl_range> changed = changed_.ranges();
  const dtexl_job_source source{.passes = passes_.data(),
                                .used = used.data(),
                                .changed = changed.data(),
                                .pass_count = static_cast<std::uint32_t>(passes_.size()),
                                .used_count = static_cast<std::uint32_t>(used.size()),
                                .changed_count = static_cast<std::uint32_t>(changed.size()),
                                .parameter_buffer = {parameter_buffer_.address, parameter_buffer_.bytes}};
  dtexl_arena arena = arena_in(lists);
  const Address job = dtexl_put_job(&arena, &source);

  ++job_number_;
  passes_.clear();
  used_.clear();
  arena_.used = 0;
  try {
    device_->run(job);
  } catch (...) {
    free(lists, true);  // `changed_` stays: the job may have stopped before the caches heard of it
    throw;
  }
  changed_.clear();
  free(lists, true);
}

void Driver::switch_to(Device& device) {
  finish();
  device_ = &device;
  changed_.clear();
}

Bytes Driver::read_buffer(ResourceId id, std::uint64_t offset, std::uint64_t bytes) {
  const AddressRange range = buffer_range(id, resources_.find(id, ResourceKind::buffer), offset, bytes);
  finish();
  const auto source = memory_.subspan(range.address, range.bytes);
  return {source.begin(), source.end()};
}

Bytes Driver::read_image(ResourceId id, const ImageRegion& region) {
  const dtexl_image& image = resources_.find(id, ResourceKind::image).image;
  const dtexl_level level = region_level(id, image, region);
  const ImageRegion stored = in_blocks(image.format, region);
  finish();
  Bytes texels(packed_bytes(level, stored));
  std::uint8_t* row = texels.data();
  for (std::uint32_t layer = region.layer; layer < region.layer + region.layers; ++layer) {
    for (std::uint32_t y = 0; y < stored.height; ++y, row += stored.width * level.texel_bytes) {
      dtexl_read_row(&level, &memory_[level.address + layer * level.layer_bytes], stored.x, stored.y + y,
                     stored.width, row);
    }
  }
  return texels;
}

Picture Driver::read_picture(ResourceId id) {
  const dtexl_image image = resources_.find(id, ResourceKind::image).image;
  if (format_of(image.format).depth.bits != 0 || dtexl_is_compressed(image.format))
    throw InputError("image {} is {}, which a display cannot show", id, format_of(image.format).name);
  const Format format = without_srgb(format_of(image.format));

  const std::size_t width = image.width;
  std::vector<float> planes(4 * width);
  const std::array<float*, 4> rgba{&planes[0], &planes[width], &planes[2 * width], &planes[3 * width]};
  Bytes packed(4 * width);
  Picture picture{image.width, image.height, Bytes(3 * width * image.height)};
  std::uint8_t* out = picture.rgb.data();
  for (std::uint32_t y = 0; y < image.height; ++y) {
    unpack_texels(format, read_image(id, {.y = y, .width = image.width}).data(), width, rgba);
    if (format.is_integer()) integers_to_shades(format.encoding, planes);
    pack_texels(format_of(DTEXL_FORMAT_RGBA8), {rgba[0], rgba[1], rgba[2], rgba[3]}, width, packed.data());
    for (std::size_t x = 0; x < width; ++x, out += 3) std::memcpy(out, &packed[4 * x], 3);
  }
  return picture;
}

}  // namespace dtexl
