#pragma once

#include <array>
#include <map>

#include "platform/virgl/image.h"

namespace dtexl::virgl {

struct Clear {
  std::uint32_t buffers = 0;  ///< clear_depth, clear_stencil, and clear_color0 shifted by each target.
  std::array<float, 4> color{};
  float depth = 0;
  std::uint8_t stencil = 0;
};

/// A pass that is still gathering draws. It works out what each attachment must load and store.
class OpenPass {
public:
  explicit OpenPass(Framebuffer framebuffer);

  [[nodiscard]] const Framebuffer& framebuffer() const { return framebuffer_; }

  /// Turns what no draw has touched yet into load operations. Returns the buffers that still need a draw.
  std::uint32_t clear_on_load(const Clear& clear);

  /// The first draw will replace every colour, so that none needs loading.
  void discard_color();

  void add(Draw draw);

  /// Keeps a resource that a draw reads alive until the pass ends.
  ResourceId hold(const Held& resource);
  [[nodiscard]] bool holds(ResourceId id) const { return held_.contains(id); }

  [[nodiscard]] bool attaches(ResourceId image) const;

  /// Whether the pass so far changes one of these levels.
  [[nodiscard]] bool changes(ResourceId image, unsigned first_level, unsigned last_level) const;

  /// Counts memory that is in use only because the pass is still open.
  void add_retained(std::uint64_t bytes) { retained_bytes_ += bytes; }
  [[nodiscard]] bool full() const;

  /// Also updates what the images know of their contents.
  Pass finish();

private:
  void finish_depth();

  Framebuffer framebuffer_;
  Pass pass_;
  std::map<ResourceId, Held> held_;
  /// As in Clear::buffers. `touched_` is by draws, `written_` is the part of it that they may change.
  std::uint32_t present_ = 0, cleared_ = 0, touched_ = 0, written_ = 0;
  std::uint64_t vertices_ = 0, retained_bytes_ = 0;
};

}  // namespace dtexl::virgl
