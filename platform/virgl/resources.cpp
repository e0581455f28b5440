#include "platform/virgl/resources.h"

#include <algorithm>
#include <bit>

#include "platform/driver/resources.h"
#include "platform/virgl/formats.h"

namespace dtexl::virgl {
namespace {

dtexl_image_kind image_kind(Target target) {
  switch (target) {
    case Target::image_1d: return DTEXL_IMAGE_1D;
    case Target::image_2d:
    case Target::rectangle: return DTEXL_IMAGE_2D;
    case Target::image_3d: return DTEXL_IMAGE_3D;
    case Target::cube: return DTEXL_IMAGE_CUBE;
    case Target::array_1d: return DTEXL_IMAGE_1D_ARRAY;
    case Target::array_2d: return DTEXL_IMAGE_2D_ARRAY;
    default: unsupported(fmt::format("texture target {}", static_cast<unsigned>(target)));
  }
}

void check_shape(const CreateImage& shape) {
  const bool is_3d = shape.kind == DTEXL_IMAGE_3D, is_cube = shape.kind == DTEXL_IMAGE_CUBE;
  const bool is_array = shape.kind == DTEXL_IMAGE_1D_ARRAY || shape.kind == DTEXL_IMAGE_2D_ARRAY;
  const bool is_1d = shape.kind == DTEXL_IMAGE_1D || shape.kind == DTEXL_IMAGE_1D_ARRAY;
  if (is_array) at_most(shape.layers, max_array_layers, "the array's number of layers");
  const std::uint32_t side = std::max({shape.width, shape.height, is_3d ? shape.layers : 1});
  at_most(side, is_3d ? max_3d_texture_size : max_texture_size, "the image's longest side");
  at_most(shape.levels - 1, std::bit_width(side | 1) - 1, "the image's last level");
  if (!shape.width || !shape.height || !shape.layers ||
      (!is_3d && !is_array && shape.layers != (is_cube ? 6 : 1)) ||
      (is_cube && shape.width != shape.height) || (is_1d && shape.height != 1))
    throw InputError("an image of this target cannot be {}x{}x{}", shape.width, shape.height, shape.layers);
}

/// Where the rows of a transfer lie in the program's bytes. Those of a compressed image are rows of blocks.
struct Rows {
  Rows(const Image& image, const Transfer& transfer, std::uint64_t size)
      : region(in_blocks(image.shape.format, transfer.region)) {
    image.check(transfer.region);
    bytes = std::uint64_t{region.width} * dtexl_texel_bytes(image.shape.format);
    stride = transfer.region.height > 1 && transfer.row_stride ? transfer.row_stride : bytes;
    const std::uint64_t layer_bytes = stride * (region.height - 1) + bytes;
    layer_stride =
        region.layers > 1 && transfer.layer_stride ? transfer.layer_stride : stride * region.height;
    if (stride < bytes || layer_stride < layer_bytes ||
        size < layer_stride * (region.layers - 1) + layer_bytes)
      throw InputError("{} bytes, with strides of {} and {}, do not hold {} layers of {} rows of {} bytes",
                       size, stride, layer_stride, region.layers, region.height, bytes);
  }

  [[nodiscard]] std::uint64_t count() const { return std::uint64_t{region.height} * region.layers; }
  [[nodiscard]] std::uint64_t offset(std::uint64_t row) const {
    return row / region.height * layer_stride + row % region.height * stride;
  }

  ImageRegion region;
  std::uint64_t bytes, stride, layer_stride;
};

}  // namespace

void Resources::create(Words& words) {
  const std::uint32_t handle = words.next();
  const auto target = words.next<Target>();
  const std::uint32_t format = words.next(), bind = words.next();
  const std::uint32_t width = words.next(), height = words.next(), depth = words.next();
  const std::uint32_t layers = words.next(), last_level = words.next(), samples = words.next();

  if (target == Target::buffer) {
    auto buffer = std::make_shared<Buffer>(at_most(width, max_transfer_bytes, "the buffer's size in bytes"),
                                           screen_.batcher);
    buffer->is_fence = bind == bind_custom && width == 8;  // A query's answer takes 16.
    buffer_bytes_ =
        at_most(buffer_bytes_ + width, max_total_buffer_bytes, "the size of all buffers in bytes");
    handles_.add(handle, std::move(buffer));
    return;
  }
  if (samples > 1) unsupported("multisampling");
  const CreateImage shape{.kind = image_kind(target),
                          .format = image_format(format),
                          .width = width,
                          .height = height,
                          .layers = target == Target::image_3d ? depth : layers,
                          .levels = last_level + 1,
                          .display = (bind & bind_display) != 0};
  check_shape(shape);
  handles_.add(handle, std::make_shared<Image>(Image{shape, screen_.store.create(shape)}));
}

void Resources::release(std::uint32_t handle) {
  if (const BufferPtr buffer = find_buffer(handle)) {
    buffer_bytes_ -= buffer->size();
    screen_.batcher.after_release(buffer->id(), buffer->size());
  } else if (const ImagePtr image = find_image(handle)) {
    const CreateImage& shape = image->shape;
    const ImageRegion stored = in_blocks(shape.format, image->level(0));
    const std::uint64_t count = std::uint64_t{stored.width} * stored.height * stored.layers;
    screen_.batcher.after_release(image->id, count * dtexl_texel_bytes(shape.format));
  }
  handles_.remove(handle);
}

void Resources::put(const Transfer& transfer, ByteSpan data) {
  const ImageRegion& region = transfer.region;
  if (!region.width || !region.height || !region.layers) return;
  if (const BufferPtr target = find_buffer(transfer.handle)) {
    target->write(region.x, Words(data).take(region.width));
    return;
  }
  Image& target = *image(transfer.handle);
  const Rows rows(target, transfer, data.size());
  Bytes texels(rows.count() * rows.bytes);
  for (std::uint64_t row = 0; row < rows.count(); ++row)
    std::copy_n(&data[rows.offset(row)], rows.bytes, &texels[row * rows.bytes]);
  screen_.batcher.write(target, region, std::move(texels));
}

Bytes Resources::get(const Transfer& transfer, std::uint32_t size, bool present) {
  const ImageRegion& region = transfer.region;
  if (size == 0) return {};
  if (const BufferPtr source = find_buffer(transfer.handle)) {
    write_answer(*source);
    const ByteSpan data = source->read(region.x, size);
    return {data.begin(), data.end()};
  }
  // Mesa would take only the first layer from the socket, and the rest for its next reply.
  if (region.layers > 1) unsupported("reading several layers at once");
  const Image& source = *image(transfer.handle);
  const Rows rows(source, transfer, size);
  const std::optional<Bytes> texels =
      present ? screen_.batcher.present(source, region) : screen_.batcher.read(source, region);
  Bytes data(size);
  for (std::uint64_t row = 0; texels && row < texels->size() / rows.bytes; ++row)
    std::copy_n(&(*texels)[row * rows.bytes], rows.bytes, &data[rows.offset(row)]);
  return data;
}

/// Only now, when the program asks, does a query have to end its pass.
void Resources::write_answer(Buffer& target) {
  if (!target.answer) return;
  const auto& [counter, predicate, offset] = *target.answer;
  const std::uint64_t count = screen_.batcher.read_counter(counter);
  constexpr std::uint32_t done = 1, result_bytes = 8;
  Bytes answer;
  append(answer, std::array{done, result_bytes});
  append(answer, predicate ? std::uint64_t{count != 0} : count);
  target.write(offset, answer);
  target.answer.reset();
}

}  // namespace dtexl::virgl
