#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "models/render/job.h"

// The steps that every workload is made of. They use the job format's state, with numbered
// resources in place of addresses, so that a workload knows nothing of the machine.

namespace dtexl {

/// Names a buffer, an image or a program. 0 is none. A number may be used again after its release.
using ResourceId = std::uint32_t;

using Bytes = std::vector<std::uint8_t>;
using SharedBytes = std::shared_ptr<const Bytes>;

/// New buffers and images hold zeros.
struct CreateBuffer {
  ResourceId id = 0;
  std::uint64_t bytes = 0;
};

struct CreateImage {
  ResourceId id = 0;
  dtexl_image_kind kind = DTEXL_IMAGE_2D;
  dtexl_format format = DTEXL_FORMAT_RGBA8;
  std::uint32_t width = 1, height = 1, layers = 1, levels = 1;
  bool display = false;  ///< A frame buffer, which is linear whatever the texture layout.
};

struct CreateProgram {
  ResourceId id = 0;
  std::string tgsi;
};

struct Release {
  ResourceId id = 0;
};

struct WriteBuffer {
  ResourceId id = 0;
  std::uint64_t offset = 0;
  SharedBytes data;
};

struct ImageRegion {
  std::uint32_t level = 0;
  std::uint32_t x = 0, y = 0, layer = 0;
  std::uint32_t width = 1, height = 1, layers = 1;
};

struct WriteImage {
  ResourceId id = 0;
  ImageRegion region;
  SharedBytes data;  ///< Rows, then layers, with no padding.
};

/// A buffer from `offset` to its end.
struct BufferSlice {
  ResourceId buffer = 0;
  std::uint64_t offset = 0;
};

struct BufferRange {
  ResourceId buffer = 0;  ///< 0 for none.
  std::uint64_t offset = 0, bytes = 0;
};

struct Attribute {
  BufferSlice data;
  dtexl_attribute_format format{};
};

struct TextureBinding {
  ResourceId image = 0;  ///< Or a buffer, which is read whole as one row of texels of `format`.
  dtexl_format format = DTEXL_FORMAT_NONE;  ///< Reads the image as another format of its texel size.
  /// Levels and layers past the image's last are cut off.
  dtexl_view view{{DTEXL_SWIZZLE_R, DTEXL_SWIZZLE_G, DTEXL_SWIZZLE_B, DTEXL_SWIZZLE_A},
                  0,
                  DTEXL_MAX_IMAGE_LEVELS - 1,
                  0,
                  DTEXL_MAX_IMAGE_LAYERS - 1};
  dtexl_sampler sampler{.max_lod = DTEXL_MAX_IMAGE_LEVELS};
};

struct StageBinding {
  ResourceId program = 0;
  SharedBytes constants;  ///< Constant buffer 0; may be null.
  std::vector<TextureBinding> textures;
  std::vector<BufferRange> uniform_buffers;  ///< Constant buffers from 1 on.
};

/// As dtexl_stream_buffer.
struct StreamBuffer {
  BufferRange data;
  BufferSlice position;
  std::uint32_t stride = 0;
};

struct Draw {
  dtexl_assembly assembly{.instances = 1};
  BufferSlice indices;
  std::vector<Attribute> attributes;
  StageBinding vertex, fragment;
  dtexl_state state{};
  BufferSlice query;  ///< A 64-bit count that the draw's passing fragments are added to.

  // As in dtexl_extras.
  BufferSlice generated_query, streamed_query;
  StageBinding geometry;  ///< Absent if it has no program.
  std::vector<StreamBuffer> stream_buffers;
  std::vector<dtexl_stream_output> stream_outputs;
  bool layered = false;
  std::uint16_t layer = 0;

  std::array<const StageBinding*, 3> stages() const { return {&vertex, &geometry, &fragment}; }
};

struct Attachment {
  ResourceId image = 0;
  dtexl_format format = DTEXL_FORMAT_NONE;  ///< Draws to the image as another format of its texel size.
  dtexl_attachment_use use{.store = 1};
};

struct Pass {
  std::uint32_t width = 0, height = 0;
  std::vector<Attachment> color;
  Attachment depth;
  std::vector<Draw> draws;
};

/// Each step sees the effects of all the steps before it.
using Step = std::variant<CreateBuffer, CreateImage, CreateProgram, Release, WriteBuffer, WriteImage, Pass>;
using StepSink = std::function<void(const Step&)>;

/// Fills the whole of a target of this size, with clip-space +y at the top: no culling, tests or blending.
dtexl_state default_state(std::uint32_t width, std::uint32_t height);

/// A copy of an array of plain values.
template <class Container>
SharedBytes share_bytes(const Container& values) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(std::data(values));
  return std::make_shared<const Bytes>(first, first + std::size(values) * sizeof(*std::data(values)));
}

}  // namespace dtexl
