#include "platform/virgl/connection.h"

#include <algorithm>

#include "platform/virgl/caps.h"

namespace dtexl::virgl {
namespace {

constexpr std::size_t header_bytes = 8, transfer_bytes = 44;

constexpr std::string_view request_names[] = {
    "unknown", "capabilities", "create resource", "release resource", "get",  "put",
    "submit",  "wait",         "hello",           "capabilities",     "ping", "version"};

Transfer decode_transfer(Words& words) {
  const std::uint32_t handle = words.next(), level = words.next();
  const std::uint32_t row_stride = words.next(), layer_stride = words.next();
  return {handle, decode_region(words, level), row_stride, layer_stride};
}

std::uint32_t decode_size(Words& words) {
  return at_most(words.next(), max_transfer_bytes, "the transfer's size in bytes");
}

/// 0 until the header has arrived, or if it holds no request's number.
std::uint32_t request_number(const Bytes& request) {
  if (request.size() < header_bytes) return 0;
  const std::uint32_t number = Words(ByteSpan(request).subspan(4)).next();
  return number < std::size(request_names) ? number : 0;
}

}  // namespace

void Connection::feed(ByteSpan bytes) {
  try {
    while (!bytes.empty() && !screen_.store.backend().finished()) {
      const std::size_t count = std::min(bytes.size(), request_bytes() - request_.size());
      request_.insert(request_.end(), bytes.begin(), bytes.begin() + count);
      bytes = bytes.subspan(count);
      if (request_.size() < request_bytes()) continue;

      const Request request{request_number(request_)};
      Words words(ByteSpan(request_).subspan(header_bytes));
      run(request, words);
      words.expect_end();
      screen_.store.release_unheld();
      previous_ = request;
      position_ += request_.size();
      request_.clear();
    }
  } catch (const Error& error) {  // A fault of the GPU too: it ran what the stream held.
    throw InputError("frame {}: virgl request at byte {} ({}): {}", screen_.batcher.frames(), position_,
                     request_names[request_number(request_)], error.what());
  }
}

std::optional<InputError> Connection::truncation() const {
  if (request_.empty()) return std::nullopt;
  return InputError("frame {}: the virgl stream stops {} bytes into the request at byte {} ({})",
                    screen_.batcher.frames(), request_.size(), position_,
                    request_names[request_number(request_)]);
}

/// The size of the request that is arriving, as far as its bytes so far can tell.
std::size_t Connection::request_bytes() const {
  if (request_.size() < header_bytes) return header_bytes;
  Words words(request_);
  const std::uint64_t length = words.next();
  const std::uint32_t number = words.next();
  if (request_number(request_) == 0) unsupported(fmt::format("request {}", number));
  if (Request{number} != Request::put)
    return header_bytes + at_most(Request{number} == Request::hello ? length : 4 * length, max_request_bytes,
                                  "its size in bytes");
  // The length of a put is rounded up to whole words, but its data is not padded.
  if (request_.size() < header_bytes + transfer_bytes) return header_bytes + transfer_bytes;
  decode_transfer(words);
  return header_bytes + transfer_bytes + decode_size(words);
}

void Connection::run(Request request, Words& words) {
  if (!swapped_.empty() && request != Request::wait) throw InputError("a wait must follow a swap");
  switch (request) {
    case Request::hello: words.rest(); return;
    case Request::ping: return reply(request, {});
    case Request::version: words.next(); return reply(request, {0});  // Later versions use shared memory.
    case Request::caps:
    case Request::caps2: {
      const std::uint32_t version = request == Request::caps ? 1 : 2;
      Bytes caps = capabilities(version, screen_.opengl);
      append(replies_, std::array{static_cast<std::uint32_t>(caps.size() + 1), version});
      return reply_data(std::move(caps));
    }
    case Request::create_resource: return resources_.create(words);
    case Request::release_resource: return resources_.release(words.next());
    case Request::put: {
      const Transfer transfer = decode_transfer(words);
      return resources_.put(transfer, words.take(decode_size(words)));
    }
    case Request::get: return get(words);
    case Request::wait: return wait(words);
    case Request::submit: return decoder_.run(Words(words.rest()));
  }
}

/// Nothing is ever busy: work that is still gathered runs when its result is read.
void Connection::wait(Words& words) {
  const std::uint32_t handle = words.next();
  const bool blocking = words.next() != 0;
  announced_ = previous_ == Request::get ? 0 : handle;

  const BufferPtr buffer = handle ? resources_.find_buffer(handle) : nullptr;
  const Surface drawn = screen_.batcher.last_target();
  if (screen_.frame_end == FrameEnd::finish && blocking && buffer && buffer->is_fence && drawn.image)
    screen_.batcher.present(*drawn.image, drawn.image->level(0));
  reply(Request::wait, {0});
  reply_data(std::exchange(swapped_, {}));
}

/// There is no request for a swap: Mesa reads the window back, as it does for glReadPixels. But it waits for
/// an image just before it reads for the program. For a swap it waits only afterwards, and takes that reply
/// first.
void Connection::get(Words& words) {
  const Transfer transfer = decode_transfer(words);
  const std::uint32_t size = decode_size(words);
  const ImagePtr image = resources_.find_image(transfer.handle);
  const bool announced = previous_ == Request::wait && announced_ == transfer.handle;
  const bool swap = image && image->shape.display && !announced;

  Bytes data = resources_.get(transfer, size, swap && screen_.frame_end == FrameEnd::swap);
  if (screen_.frame_end == FrameEnd::read && image && image == screen_.batcher.last_target().image)
    screen_.batcher.present(*image, image->level(0));
  if (swap)
    swapped_ = std::move(data);
  else
    reply_data(std::move(data));
}

void Connection::reply(Request request, std::initializer_list<std::uint32_t> words) {
  append(replies_, static_cast<std::uint32_t>(words.size()));
  append(replies_, request);
  for (const std::uint32_t word : words) append(replies_, word);
}

void Connection::reply_data(Bytes data) {
  at_most(replies_.size(), max_transfer_bytes, "the size of the replies not yet read");
  if (replies_.empty())
    replies_ = std::move(data);
  else
    replies_.insert(replies_.end(), data.begin(), data.end());
}

}  // namespace dtexl::virgl
