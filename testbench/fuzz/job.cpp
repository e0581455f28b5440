// The input is the address of a job, and then parts of memory: an address, a size and the bytes, each.
// The rest of memory holds zeros. The job's records are made, and then it is drawn.

#include "platform/virgl/words.h"
#include "testbench/fuzz/fuzzer.h"
#include "testbench/fuzz/seeds/seeds.h"
#include "testbench/fuzz/small_device.h"

namespace dtexl::fuzz {
namespace {

using virgl::append;

void run(Input input) {
  SmallDevice device(true);
  virgl::Words words(input);
  const Address job = words.next();
  while (!words.empty()) {
    const Address address = words.next() % (SmallDevice::memory_bytes - input.size());
    std::ranges::copy(words.take(words.next()), &device.memory()[address]);
  }
  device.run(job);
}

/// Saves the ranges that a job lists, without their trailing zeros.
struct JobSaver : Device {
  void run(Address job) override {
    MemoryView view;
    view.add(0, memory.bytes());
    const auto header = view.read<dtexl_job>(job, "the job");
    Bytes& input = inputs.emplace_back();
    append(input, static_cast<std::uint32_t>(job));
    for (const auto& [address, size] : view.read_array<dtexl_range>(header.used, header.used_count, "used")) {
      const Input part = view.bytes({address, round_up(size, 4)}, "a used range");
      const std::size_t kept = round_up(as_text(part).find_last_not_of('\0') + 1, 4);
      append(input, std::array{static_cast<std::uint32_t>(address), static_cast<std::uint32_t>(kept)});
      input.insert(input.end(), part.begin(), part.begin() + kept);
    }
  }

  MemoryImage memory{SmallDevice::memory_bytes};
  std::vector<Bytes> inputs;
};

std::vector<Bytes> seeds() {
  std::vector<Bytes> inputs;
  for (const std::vector<Step>& steps : seed_scenes()) {
    JobSaver saver;
    Driver driver(saver.memory.bytes(), SmallDevice::driver_options, saver);
    for (const Step& step : steps) driver.apply(step);
    driver.finish();
    inputs.push_back(saver.inputs.at(0));
  }
  return inputs;
}

}  // namespace

const Fuzzer job_fuzzer{"job", seeds, mutate_word, run};

}  // namespace dtexl::fuzz
