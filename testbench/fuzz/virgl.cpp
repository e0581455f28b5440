// The input is what Mesa would send down the socket. All that it asks for is drawn.

#include "platform/virgl/connection.h"
#include "testbench/fuzz/fuzzer.h"
#include "testbench/fuzz/seeds/seeds.h"
#include "testbench/fuzz/small_device.h"

namespace dtexl::fuzz {
namespace {

using namespace virgl;

/// RenderBackend, on a SmallDevice.
class SmallBackend : public Backend {
public:
  void apply(const Step& step) override { driver.apply(step); }
  Bytes read_buffer(ResourceId id, std::uint64_t offset, std::uint64_t bytes) override {
    return driver.read_buffer(id, offset, bytes);
  }
  Bytes read_image(ResourceId id, ImageRegion region) override { return driver.read_image(id, region); }
  std::optional<Bytes> present(ResourceId id, ImageRegion region) override { return read_image(id, region); }
  bool finished() const override { return false; }

  SmallDevice device;
  Driver driver{device.memory(), SmallDevice::driver_options, device};
};

/// Buffers and replies are in the host's memory, and may have a gigabyte. This finds their requests by the
/// header alone, wherever it lies.
void skip_large_transfers(Input input) {
  const auto skip = [&](Request request, std::uint32_t length, std::size_t size_word) {
    const std::array header{length, static_cast<std::uint32_t>(request)};
    const std::string_view text = as_text(input), pattern(reinterpret_cast<const char*>(&header), 8);
    for (std::size_t at = text.find(pattern); at < text.size(); at = text.find(pattern, at + 1)) {
      if (const std::size_t place = at + pattern.size() + 4 * size_word; place + 4 <= input.size())
        skip_between(Words(input.subspan(place)).next(), SmallDevice::memory_bytes, max_transfer_bytes);
    }
  };
  skip(Request::create_resource, 10, 4);
  skip(Request::get, 11, 10);
}

void run(Input input) {
  skip_large_transfers(input);
  SmallBackend backend;
  Screen screen(backend, std::array{FrameEnd::swap, FrameEnd::finish, FrameEnd::read}[input.size() / 4 % 3]);
  Connection connection(screen);
  connection.feed(input.first(input.size() / 2));
  connection.feed(input.subspan(input.size() / 2));
  screen.batcher.end_pass();
  backend.driver.finish();
  if (const auto error = connection.truncation()) throw InputError("{}", error->what());
}

}  // namespace

const Fuzzer virgl_fuzzer{"virgl", seed_streams, mutate_word, run};

}  // namespace dtexl::fuzz
