#pragma once

#include "platform/virgl/buffer.h"
#include "platform/virgl/handles.h"
#include "platform/virgl/screen.h"

namespace dtexl::virgl {

using BufferPtr = std::shared_ptr<Buffer>;
using ImagePtr = std::shared_ptr<Image>;

/// A box of a resource, and how the program lays its texels out.
struct Transfer {
  std::uint32_t handle = 0;
  ImageRegion region;
  std::uint32_t row_stride = 0, layer_stride = 0;  ///< 0 if there are no gaps.
};

/// One connection's buffers and images, and the moving of data to and from them.
class Resources {
public:
  explicit Resources(Screen& screen) : screen_(screen) {}

  void create(Words& words);
  void release(std::uint32_t handle);

  /// Each gives null if the resource is of the other kind.
  BufferPtr find_buffer(std::uint32_t handle) { return find<BufferPtr>(handle); }
  ImagePtr find_image(std::uint32_t handle) { return find<ImagePtr>(handle); }

  const BufferPtr& buffer(std::uint32_t handle) { return handles_.get<BufferPtr>(handle); }
  const ImagePtr& image(std::uint32_t handle) { return handles_.get<ImagePtr>(handle); }

  void put(const Transfer& transfer, ByteSpan data);

  /// Returns `size` bytes. With `present`, an image's transfer ends the frame.
  Bytes get(const Transfer& transfer, std::uint32_t size, bool present);

private:
  template <class T>
  T find(std::uint32_t handle) {
    const T* value = std::get_if<T>(&handles_.at(handle));
    return value ? *value : nullptr;
  }

  void write_answer(Buffer& target);

  Screen& screen_;
  Handles<BufferPtr, ImagePtr> handles_{"resource"};
  std::uint64_t buffer_bytes_ = 0;
};

}  // namespace dtexl::virgl
