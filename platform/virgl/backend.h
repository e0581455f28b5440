#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "platform/workload/step.h"

namespace dtexl {

/// A live program runs on no machine config, so no parameter gives it more memory.
constexpr std::string_view use_less_memory =
    "that size is fixed, so make the program keep fewer or smaller textures and buffers";

/// Where an OpenGL program's work goes, once its commands have become steps.
class Backend {
public:
  virtual ~Backend() = default;

  /// Throws InputError for a step that is malformed.
  virtual void apply(const Step& step) = 0;

  /// Each sees the effects of every step so far. An image comes as rows, then layers, with no padding.
  virtual Bytes read_buffer(ResourceId id, std::uint64_t offset, std::uint64_t bytes) = 0;
  virtual Bytes read_image(ResourceId id, ImageRegion region) = 0;

  /// The program swapped, and `image` holds its finished frame.
  /// Returns the pixels of `region` to show, or nothing if they were not drawn.
  virtual std::optional<Bytes> present(ResourceId image, ImageRegion region) = 0;

  /// Nothing more is wanted from the program.
  [[nodiscard]] virtual bool finished() const = 0;
};

}  // namespace dtexl
