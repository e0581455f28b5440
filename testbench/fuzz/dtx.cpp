// The input is a capture of one block, whose checksums are put right. Or, if it does not start like one, it
// is the records of two frames, and gets a valid container. The frames are drawn.

#include <cstring>

#include "models/base/error.h"
#include "platform/workload/dtx/container.h"
#include "platform/workload/dtx/reader.h"
#include "platform/workload/dtx/writer.h"
#include "testbench/fuzz/fuzzer.h"
#include "testbench/fuzz/seeds/seeds.h"
#include "testbench/fuzz/small_device.h"
#include "testbench/support/scratch_folder.h"

namespace dtexl::fuzz {
namespace {

struct Header {
  std::array<std::uint8_t, 8> magic{0x89, 'D', 'T', 'X', '\r', '\n', 0x1a, '\n'};
  std::uint32_t version = capture_version, frames = 2, width = 1, height = 1;
  std::uint64_t body_bytes = 0;
  XXH128_canonical_t hash{};
  std::uint64_t checksum = 0;
};
constexpr std::size_t checksum_bytes = sizeof Header::checksum;

/// ContainerWriter takes longer to start than an input takes to run.
std::string wrap(Input records) {
  std::string block(ZSTD_compressBound(records.size()), 0);
  block.resize(ZSTD_compress(block.data(), block.size(), records.data(), records.size(), 1) + checksum_bytes);
  Header header{.body_bytes = block.size()};
  XXH128_canonicalFromHash(&header.hash, XXH3_128bits(records.data(), records.size()));
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + block;
}

void sign(std::string& file, std::size_t first, std::size_t end) {
  const std::uint64_t checksum = XXH64(&file[first], end - first - checksum_bytes, first);
  std::memcpy(&file[end - checksum_bytes], &checksum, checksum_bytes);
}

std::filesystem::path save(Input input) {
  static const ScratchFolder folder;
  std::string file = as_text(input).starts_with('\x89') ? std::string(as_text(input)) : wrap(input);
  if (file.size() >= sizeof(Header)) sign(file, 0, sizeof(Header));
  if (file.size() > sizeof(Header) + checksum_bytes) sign(file, sizeof(Header), file.size());
  return folder.write("input.dtx", file);
}

void run(Input input) {
  const auto capture = open_capture(save(input));
  DriverOptions options = SmallDevice::driver_options;
  options.texture_layout = static_cast<dtexl_layout>(input.size() % 2);
  options.texture_compression = static_cast<TextureCompression>(input.size() % 5);
  options.fraction_bits = input.size() % 3 * 4;
  SmallDevice device;
  Driver driver(device.memory(), options, device);
  const StepSink sink = [&](const Step& step) { driver.apply(step); };
  capture->prepare(0, sink);
  for (unsigned frame = 0; frame < capture->info().frame_count; ++frame)
    driver.read_picture(capture->play(frame, sink));
}

Bytes records_of(const std::filesystem::path& path) {
  ContainerReader reader(path);
  Bytes records;
  try {
    while (true) std::ranges::copy(reader.read(SIZE_MAX), std::back_inserter(records));
  } catch (const InputError&) {  // The only sign of the end.
    return records;
  }
}

std::vector<Bytes> seeds() {
  const ScratchFolder folder;
  const std::filesystem::path path = folder.path() / "seed.dtx";
  std::vector<Bytes> inputs;
  for (const std::vector<Step>& steps : seed_scenes()) {
    CaptureWriter writer(path);
    for (const Step& step : steps)
      std::holds_alternative<Pass>(step) ? writer.write(step) : writer.write_setup(step);
    writer.end_frame(seed_screen);
    writer.write(CreateBuffer{100, 64});
    writer.write(Release{100});
    writer.end_frame(seed_screen);
    writer.commit();
    inputs.push_back(records_of(path));
  }
  inputs.push_back(*share_bytes(read_text(path)));
  return inputs;
}

/// Writes an awkward number over a float, or in the place of an integer of one byte.
void mutate(Bytes& input, Random& random) {
  if (input.size() < sizeof(float)) return;
  const std::size_t at = random() % (input.size() - sizeof(float) + 1);
  std::uint64_t value = awkward_word(input[at], random);
  if (random() % 3 == 0) {
    std::memcpy(&input[at], &value, sizeof(float));
    return;
  }
  if (random() % 8 == 0) value = ~value;
  Bytes leading;
  for (; value >= 0x80; value >>= 7) leading.push_back(value | 0x80);
  input[at] = value;
  input.insert(input.begin() + at, leading.begin(), leading.end());
}

}  // namespace

const Fuzzer dtx_fuzzer{"dtx", seeds, mutate, run};

}  // namespace dtexl::fuzz
