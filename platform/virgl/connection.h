#pragma once

#include <utility>

#include "platform/virgl/decoder.h"

namespace dtexl::virgl {

/// One stream of version 0 of the vtest protocol: bytes in, steps and bytes out. It knows nothing of sockets.
class Connection {
public:
  explicit Connection(Screen& screen) : screen_(screen), resources_(screen), decoder_(screen, resources_) {}

  /// Takes the next bytes, cut anywhere, and runs each request that they complete.
  /// Throws InputError, naming the request, if one is malformed or unsupported.
  void feed(ByteSpan bytes);

  /// The replies since the last call.
  Bytes take_replies() { return std::exchange(replies_, {}); }

  /// What would be wrong if the stream ended here.
  [[nodiscard]] std::optional<InputError> truncation() const;

private:
  [[nodiscard]] std::size_t request_bytes() const;
  void run(Request request, Words& words);
  void wait(Words& words);
  void get(Words& words);
  void reply(Request request, std::initializer_list<std::uint32_t> words);
  void reply_data(Bytes data);

  Screen& screen_;
  Resources resources_;
  Decoder decoder_;
  Bytes request_, replies_;
  std::uint64_t position_ = 0;  ///< Of the request that is arriving.
  std::optional<Request> previous_;
  std::uint32_t announced_ = 0;  ///< The resource of the last wait, unless that followed a get.
  Bytes swapped_;                ///< Pixels that go out after the reply to the next wait.
};

}  // namespace dtexl::virgl
