#pragma once

#include <gmock/gmock.h>

#include <bit>
#include <string>
#include <vector>

#include "platform/virgl/connection.h"
#include "platform/virgl/render_backend.h"

// The protocol's numbers are spelt out here, so that the tests do not share the server's declarations.

namespace dtexl::virgl {

using Message = std::vector<std::uint32_t>;

inline constexpr std::uint32_t rgba8 = 67, srgb8 = 104, z16 = 16, z24s8 = 19, s8z24 = 20;
inline constexpr std::uint32_t red = 0xff0000ff, green = 0xff00ff00, blue = 0xffff0000;

inline std::uint32_t word(float value) { return std::bit_cast<std::uint32_t>(value); }

inline Message to_words(ByteSpan bytes) {
  Message words((bytes.size() + 3) / 4);
  std::ranges::copy(bytes, reinterpret_cast<std::uint8_t*>(words.data()));
  return words;
}

inline Message operator+(Message first, const Message& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Draws, and keeps the steps.
class WatchedBackend : public RenderBackend {
public:
  WatchedBackend() : RenderBackend(1) {}

  void apply(const Step& step) override {
    steps.push_back(step);
    RenderBackend::apply(step);
  }

  template <class T>
  [[nodiscard]] std::vector<T> all() const {
    std::vector<T> found;
    for (const Step& step : steps)
      if (const T* match = std::get_if<T>(&step)) found.push_back(*match);
    return found;
  }

  std::vector<Step> steps;
};

/// Speaks to a connection as Mesa would. It starts with a window, a depth buffer, and state for flat colours.
class FakeMesa {
public:
  static constexpr std::uint32_t size = 4;

  explicit FakeMesa(FrameEnd frame_end = FrameEnd::swap) : screen(backend, frame_end) {
    window = image(rgba8, size, size, {.bind = 0x80});
    depth = image(z24s8, size, size);
    target(window, depth);
    command(4, {0, word(2), word(2), word(0.5F), word(2), word(2), word(0.5F)});
    bind(5, {0, 0, 0, 29});
    vertices = buffer(1024);
    put_rectangle(0, -1, 1);
    command(6, {8, 0, vertices});
    command(31, {shader(0, "VERT\nDCL IN[0]\nDCL OUT[0], POSITION\nMOV OUT[0], IN[0]\nEND\n"), 0});
    command(31, {shader(1, "FRAG\nDCL OUT[0], COLOR\nDCL CONST[0]\nMOV OUT[0], CONST[0]\nEND\n"), 1});
  }

  void send(const Message& words) {
    const SharedBytes bytes = share_bytes(words);
    sent.insert(sent.end(), bytes->begin(), bytes->end());
    connection.feed(*bytes);
  }

  void request(std::uint32_t id, const Message& body) { send(Message{length(body), id} + body); }
  void command(std::uint32_t id, const Message& body) { request(6, Message{id | length(body) << 16} + body); }
  Message replies() { return to_words(connection.take_replies()); }

  struct Shape {
    std::uint32_t target = 2, bind = 0, depth = 1, layers = 1, last_level = 0;
  };

  std::uint32_t image(std::uint32_t format, std::uint32_t width, std::uint32_t height, Shape shape) {
    request(2, {++handles, shape.target, format, shape.bind, width, height, shape.depth, shape.layers,
                shape.last_level, 0});
    return handles;
  }
  std::uint32_t image(std::uint32_t format, std::uint32_t width, std::uint32_t height) {
    return image(format, width, height, Shape());
  }
  std::uint32_t buffer(std::uint32_t bytes, std::uint32_t bind = 0) {
    return image(64, bytes, 1, {.target = 0, .bind = bind});
  }

  std::uint32_t object(std::uint32_t type, const Message& body) {
    command(1 | type << 8, Message{++handles} + body);
    return handles;
  }
  void bind(std::uint32_t type, const Message& body) { command(2 | type << 8, {object(type, body)}); }

  std::uint32_t shader(std::uint32_t stage, const std::string& text) {
    const Bytes bytes(text.c_str(), text.c_str() + text.size() + 1);
    return object(4, Message{stage, length(bytes), 0, 0} + to_words(bytes));
  }

  void target(std::uint32_t color, std::uint32_t z = 0) {
    command(5, {1, z ? object(8, {z, z24s8, 0, 0}) : 0, object(8, {color, rgba8, 0, 0})});
  }

  /// Later draws show the middle of this image.
  void sample(std::uint32_t source) {
    command(10, {1, 0, object(6, {source, rgba8, 0, 0, 03210})});
    command(18, {1, 0, object(7, {2 << 11, 0, 0, 0, 0, 0, 0, 0})});
    command(31, {shader(1,
                        "FRAG\nDCL OUT[0], COLOR\nDCL SAMP[0]\nIMM[0] FLT32 {0.5, 0.5, 0, 0}\n"
                        "TEX OUT[0], IMM[0], SAMP[0], 2D\nEND\n"),
                 1});
  }

  void test_depth(bool write) { bind(3, {1U | write << 1 | 3 << 2, 0, 0, 0}); }

  void put(std::uint32_t handle, const ImageRegion& box, const Message& data, std::uint32_t stride = 0) {
    request(5, transfer(handle, box, stride, 4 * length(data)) + data);
  }
  void put_buffer(std::uint32_t handle, std::uint32_t offset, const Message& data) {
    put(handle, {.x = offset, .width = 4 * length(data)}, data);
  }

  /// Four vertices, from `first`, that span the height of the window.
  void put_rectangle(std::uint32_t first, float left, float right) {
    put_buffer(vertices, 8 * first,
               {word(left), word(-1), word(right), word(-1), word(left), word(1), word(right), word(1)});
  }

  void draw(std::uint32_t color = red, std::uint32_t first = 0, std::uint32_t indexed = 0) {
    command(12, Message{1, 0} + channels(color));
    command(8, {first, 4, 5, indexed, 1, 0, 0, 0, 0, 0, ~0U, 0});
  }

  /// The depth is 1.
  void clear(std::uint32_t buffers, std::uint32_t color = blue, std::uint32_t stencil = 0) {
    command(7, Message{buffers} + channels(color) + Message{0, 0x3ff00000, stencil});
  }

  /// As for glReadPixels.
  Message read(std::uint32_t handle, const ImageRegion& box, std::uint32_t texel_bytes = 4) {
    request(7, {handle, 1});
    replies();
    request(4, transfer(handle, box, 0, box.width * box.height * texel_bytes));
    Message data = replies();
    request(7, {handle, 1});
    replies();
    return data;
  }
  Message top_row() { return read(window, {.width = size}); }

  /// Rows are 16 words apart.
  Message swap() {
    request(4, transfer(window, {.width = size, .height = size}, 64, 64 * size));
    request(7, {window, 1});
    return replies();
  }

  static Message transfer(std::uint32_t handle, const ImageRegion& box, std::uint32_t stride,
                          std::uint32_t bytes) {
    return {handle, box.level, stride, 0, box.x, box.y, box.layer, box.width, box.height, box.layers, bytes};
  }

  [[nodiscard]] std::vector<Pass> passes() const { return backend.all<Pass>(); }

  WatchedBackend backend;
  Screen screen;
  Connection connection{screen};
  Bytes sent;
  std::uint32_t handles = 0, window = 0, depth = 0, vertices = 0;

private:
  template <class T>
  static std::uint32_t length(const std::vector<T>& values) {
    return static_cast<std::uint32_t>(values.size());
  }

  static Message channels(std::uint32_t color) {
    Message floats;
    for (unsigned i = 0; i < 4; ++i) floats.push_back(word(static_cast<float>(color >> 8 * i & 0xff) / 255));
    return floats;
  }
};

}  // namespace dtexl::virgl
