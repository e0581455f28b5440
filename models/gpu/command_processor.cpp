#include "models/gpu/command_processor.h"

#include "models/gpu/parameter_buffer.h"
#include "models/render/renderer.h"

namespace dtexl {
namespace {

void check_range(const dtexl_range& range) {
  if (range.address <= address_limit && range.bytes <= address_limit - range.address) return;
  throw JobFault("the range of {} bytes at {:#x} ends past the address limit of {:#x}", range.bytes,
                 range.address, address_limit);
}

template <class T>
std::vector<T> read_array(JobBus& bus, Address address, std::uint32_t count) {
  std::vector<T> values(count);
  bus.read(address, {reinterpret_cast<std::uint8_t*>(values.data()), count * sizeof(T)});
  return values;
}

}  // namespace

CommandProcessor::CommandProcessor(const sc_core::sc_module_name& name, Clock& clock, const GpuConfig& config,
                                   RecordSource& source, CounterRegistry& counters)
    : sc_module(name),
      cycles_({counters, ""}, "cycles", "From the start of each job to its last write reaching memory."),
      memory_(counters),
      sleeper(clock),
      records(source),
      registers("registers", clock, *this, counters),
      tile_px_(config.tile.size_px),
      bins_(config.is_tiled()),
      reset_timer_(clock, *this),
      passes_({counters, "command"}, "passes", "Passes run."),
      draws_({counters, "command"}, "draws", "Draws in those passes.") {
  SC_HAS_PROCESS(CommandProcessor);
  SC_THREAD(serve);
  set_stack_size(std::size_t{8} << 20);  // the renderer's geometry runs on this stack
}

void CommandProcessor::start(Address job, Cycle written) {
  job_ = job;
  job_start_ = written + 1;
  sleeper.wake(job_start_);
}

void CommandProcessor::serve() {
  while (true) {
    sleeper.until([&](Cycle now) { return job_start_ <= now || resetting_; });
    if (!resetting_) serve_job();
    if (std::exchange(stopped, false)) recover();
    if (std::exchange(resetting_, false)) {
      fault_ = {};
      registers.end_reset();
    } else {
      registers.end_job(fault_.kind, fault_.address);
    }
  }
}

void CommandProcessor::serve_job() {
  const Cycle start = std::exchange(job_start_, never);
  fault_ = {};
  begin_job();
  try {
    run_job();
  } catch (...) {
    fail();
  }
  memory_.close();
  cycles_ += end_job() - start;
}

void CommandProcessor::run_job() {
  running_ = job_;
  const dtexl_job job = read_array<dtexl_job>(bus(), job_, 1).front();
  check_job(job);
  for (const dtexl_range& range : read_ranges(job.changed, job.changed_count)) {
    drop({range.address, range.bytes});
  }
  const std::vector<dtexl_range> used = read_ranges(job.used, job.used_count);
  for (std::uint32_t i = 0; i < job.pass_count; ++i) {
    running_ = job.passes + i * sizeof(dtexl_pass);
    run_pass(read_array<dtexl_pass>(bus(), running_, 1).front(), used, job.parameter_buffer);
  }
}

std::vector<dtexl_range> CommandProcessor::read_ranges(Address address, std::uint32_t count) {
  std::vector<dtexl_range> ranges = read_array<dtexl_range>(bus(), address, count);
  std::ranges::for_each(ranges, check_range);
  return ranges;
}

void CommandProcessor::run_pass(const dtexl_pass& pass, std::span<const dtexl_range> used,
                                dtexl_range parameter_buffer) {
  const MemoryView& view = memory_.open(bus(), used);
  leave_if_stopped();
  paused = false;
  records.begin_pass(pass, view);

  const PassInfo info{pass.width, pass.height, divide_up(pass.width, tile_px_),
                      divide_up(pass.height, tile_px_), &records.geometry()};
  const AddressRange parameters{
      parameter_buffer.address,
      bins_ ? ParameterBuffer::bytes_for(*info.geometry, info.columns * info.rows) : 0};
  if (parameters.bytes > parameter_buffer.bytes) {
    throw JobFault("a pass needs {} MiB of parameter buffer, and has {}; raise tile.parameter_buffer_mib",
                   divide_up(parameters.bytes, 1 << 20), parameter_buffer.bytes >> 20);
  }
  const std::vector<AddressRange> written = records.written();
  ++passes_;
  draws_ += pass.draw_count;
  draw(info, parameters);
  leave_if_stopped();

  drop(parameters);
  for (const AddressRange& range : written) drop(range);
  const std::vector<QueryResult> queries = records.end_pass();
  memory_.close();
  for_each_final_write(*info.geometry, queries, [&](Address address, std::span<const std::uint8_t> bytes) {
    bus().write(address, bytes);
    drop({address, bytes.size()});
  });
}

/// The workers read through the pointer, so they must have stopped before the revoking call returns.
/// TLM allows no request for another within it.
void CommandProcessor::revoke_direct(Address first, Address last) {
  if (stopped || !memory_.revoke(first, last)) return;
  records.pause();
  paused = true;
  sleeper.wake(sleeper.clock().now());
}

void CommandProcessor::regain_memory() {
  const MemoryView& view = memory_.reopen(bus());
  leave_if_stopped();
  records.resume(view);
  paused = false;
}

/// The first cause is the one reported: what follows from it, such as a refusal by a shut port, is not.
void CommandProcessor::stop(Fault fault) {
  if (std::exchange(stopped, true)) return;
  fault_ = std::move(fault);
  paused = false;
  records.end_pass();
  cut_short();
}

void CommandProcessor::leave_if_stopped() const {
  if (stopped) throw JobStopped();
}

void CommandProcessor::begin_reset() {
  resetting_ = true;
  job_start_ = never;
  stop({});
  sleeper.wake(sleeper.clock().now());
}

void CommandProcessor::bus_error(const Payload& payload) {
  stop({DTEXL_FAULT_BUS_ERROR, payload.get_address(),
        fmt::format("memory refused {} bytes at {:#x}: it answered the {} with {}", payload.get_data_length(),
                    payload.get_address(), payload.is_write() ? "write" : "read",
                    payload.get_response_string())});
}

void CommandProcessor::fail() {
  try {
    throw;
  } catch (const sc_core::sc_report&) {
    throw;  // another model's error, on its way to whoever called sc_start
  } catch (const sc_core::sc_unwind_exception&) {
    throw;
  } catch (const JobFault& fault) {
    stop({DTEXL_FAULT_BAD_JOB, running_, fault.what()});
  } catch (const std::bad_alloc&) {
    stop({DTEXL_FAULT_HOST, running_, "the host has too little memory for a pass; split it, or draw less"});
  } catch (const std::exception& error) {
    stop({DTEXL_FAULT_HOST, running_, error.what()});
  } catch (...) {
    stop({DTEXL_FAULT_HOST, running_, "an exception of unknown type"});
  }
}

}  // namespace dtexl
