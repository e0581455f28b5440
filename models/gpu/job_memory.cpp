#include "models/gpu/job_memory.h"

#include <limits>

namespace dtexl {

JobMemory::JobMemory(Sleeper& sleeper, std::function<void()> revoked, CounterRegistry& counters)
    : socket("to_memory", sleeper.clock(), *this),
      sleeper_(sleeper),
      revoked_(std::move(revoked)),
      group_{counters, "command"} {}

template <class Send>
void JobMemory::by_lines(AddressRange range, Send send) {
  const std::uint64_t errors = socket.errors();
  for (std::uint64_t done = 0; done < range.bytes && socket.errors() == errors;) {
    sleeper_.until([&](Cycle now) { return socket.ready() && rate_.take(now); });
    const unsigned bytes = std::min(range.bytes - done, line_bytes - (range.address + done) % line_bytes);
    answers_.expect(send(done, bytes));
    done += bytes;
  }
  sleeper_.until([&](Cycle now) { return sleeper_.reached(answers_.complete(), now); });
  if (socket.errors() != errors)
    throw BusError("memory refused {} bytes at {:#x}", range.bytes, range.address);
}

void JobMemory::read(Address address, std::span<std::uint8_t> bytes) {
  by_lines({address, bytes.size()}, [&](std::uint64_t offset, unsigned size) {
    return socket.read(address + offset, size, &bytes[offset], 0);
  });
}

void JobMemory::write(Address address, std::span<const std::uint8_t> bytes) {
  by_lines({address, bytes.size()}, [&](std::uint64_t offset, unsigned size) {
    return socket.write(address + offset, bytes.subspan(offset, size), 0);
  });
}

const MemoryView& JobMemory::open(std::span<const dtexl_range> ranges) {
  close();
  for (const dtexl_range& range : ranges) {
    if (range.bytes != 0) view_.add(range.address, resolve({range.address, range.bytes}));
  }
  return view_;
}

void JobMemory::close() {
  view_ = {};
  direct_.clear();
  copies_.clear();
}

std::span<const std::uint8_t> JobMemory::resolve(AddressRange range) {
  Payload payload;
  payload.set_read();
  payload.set_address(range.address);
  tlm::tlm_dmi dmi;
  if (socket->get_direct_mem_ptr(payload, dmi) && dmi.is_read_allowed() &&
      dmi.get_start_address() <= range.address && range.end() - 1 <= dmi.get_end_address()) {
    direct_.push_back(range);
    return {dmi.get_dmi_ptr() + (range.address - dmi.get_start_address()), range.bytes};
  }

  if (range.bytes > std::numeric_limits<unsigned>::max()) {
    throw JobFault("the range at {:#x} has {} bytes; without DMI the limit is 4 GiB", range.address,
                   range.bytes);
  }
  payload.set_address(range.address);
  std::vector<std::uint8_t>& copy = copies_.emplace_back(range.bytes);
  payload.set_data_ptr(copy.data());
  payload.set_data_length(copy.size());
  if (socket->transport_dbg(payload) != copy.size()) {
    const Cycle start = sleeper_.clock().now();
    read(range.address, copy);
    copied_bytes_ += copy.size();
    copy_cycles_ += sleeper_.clock().now() - start;
  }
  return copy;
}

void JobMemory::answered(std::uintptr_t, Cycle cycle) {
  answers_.arrive(cycle);
  sleeper_.wake(answers_.complete());
}

void JobMemory::revoke_direct(Address first, Address last) {
  const auto affected = [&](const AddressRange& range) {
    return range.address <= last && first < range.end();
  };
  if (std::ranges::any_of(direct_, affected)) revoked_();
}

}  // namespace dtexl
