#include "models/display/scan_out.h"

#include <algorithm>
#include <cmath>

namespace dtexl {

ScanOut::ScanOut(const sc_core::sc_module_name& name, const DisplayConfig& config, double clock_mhz,
                 CounterRegistry& counters, FrameHandler on_frame)
    : sc_module(name),
      clock_("clock", clock_mhz),
      config_(config),
      clock_mhz_(clock_mhz),
      counters_{{counters, "display"}},
      on_frame_(std::move(on_frame)),
      fifo_(config.fifo_kib * (1024 / line_bytes)) {
  config.check();
}

void ScanOut::start(const DisplaySurface& surface) {
  if (config_.refresh_hz == 0) return;
  const std::uint64_t lines = config_.surface_bytes(surface.width, surface.height) / line_bytes;
  const double frame_cycles = clock_mhz_ * 1e6 / config_.refresh_hz;
  if (lines == 0) throw InputError("{} cannot show {}x{} pixels", name(), surface.width, surface.height);
  config_.check_rate(surface.width, surface.height, clock_mhz_);
  flip(surface.address);

  row_bytes_ = std::uint64_t{surface.width} * config_.pixel_bits / 8;
  frame_bytes_ = row_bytes_ * surface.height;
  frame_lines_ = lines;
  cycles_per_byte_ = frame_cycles / static_cast<double>(frame_bytes_);
  if (on_frame_) frame_.resize(frame_bytes_);

  depth_ = std::min<std::uint64_t>(fifo_.size(), frame_lines_);
  fetched_lines_ = shown_lines_ = shown_bytes_ = 0;
  for (std::uint64_t line = 0; line < depth_; ++line) plan(line);
  // The first line gets as long to arrive as any later one.
  stopped_at_ = clock_.now();
  beam_start_ = stopped_at_ + static_cast<Cycle>(frame_cycles * depth_ / frame_lines_);
  resume();
}

void ScanOut::flip(Address address) {
  if (address % line_bytes != 0) {
    throw InputError("{} cannot show a surface at {:#x}; put it at a multiple of {}", name(), address,
                     line_bytes);
  }
  next_address_ = address;
}

void ScanOut::stop() { stopped_at_ = std::min(stopped_at_, clock_.now()); }

void ScanOut::resume() {
  if (depth_ == 0 || stopped_at_ == never) return;
  beam_start_ += clock_.now() - std::exchange(stopped_at_, never);
  stepper_.wake(clock_.now());
}

Cycle ScanOut::beam_cycle() const {
  return beam_start_ + static_cast<Cycle>(std::ceil(static_cast<double>(shown_bytes_) * cycles_per_byte_));
}

void ScanOut::step(Cycle now) {
  // The frame's handler may stop it.
  while (stopped_at_ == never && stepper_.reached(beam_cycle(), now)) show_line(now);
  if (stopped_at_ == never) fetch(now);
}

void ScanOut::plan(std::uint64_t line) {
  const std::uint64_t offset = line % frame_lines_ * line_bytes;
  if (offset == 0) fetch_address_ = next_address_;
  Place& place = fifo_[line % depth_];
  place.address = fetch_address_ + offset;
  place.bytes = std::min<std::uint64_t>(line_bytes, row_bytes_ - offset % round_up(row_bytes_, line_bytes));
  place.asked = false;
}

void ScanOut::fetch(Cycle now) {
  // Lines that the beam has passed are of no more use.
  fetched_lines_ = std::max(fetched_lines_, shown_lines_);
  for (; fetched_lines_ < shown_lines_ + depth_; ++fetched_lines_) {
    const std::uint64_t index = fetched_lines_ % depth_;
    Place& place = fifo_[index];
    if (!stepper_.reached(place.arrival, now) || !memory.ready() || !rate_.take(now)) return;
    place.asked = true;
    place.data = {};  // what shows if memory refuses the read
    place.arrival = memory.read(place.address, place.bytes, place.data.data(), index);
    counters_.read_bytes += place.bytes;
  }
}

void ScanOut::show_line(Cycle now) {
  const Place& place = fifo_[shown_lines_ % depth_];
  const bool in_time = place.asked && place.arrival <= now;
  if (!in_time) ++counters_.underruns;
  if (shown_lines_ % frame_lines_ == 0) beam_address_ = place.address;
  if (on_frame_) {
    std::uint8_t* pixels = &frame_[shown_bytes_ % frame_bytes_];
    in_time ? std::copy_n(place.data.data(), place.bytes, pixels) : std::fill_n(pixels, place.bytes, 0);
  }
  shown_bytes_ += place.bytes;
  plan(shown_lines_++ + depth_);
  if (on_frame_ && shown_lines_ % frame_lines_ == 0) on_frame_(beam_address_, frame_);
}

void ScanOut::answered(std::uintptr_t tag, Cycle cycle) {
  fifo_[tag].arrival = cycle;
  if (!fifo_[tag].asked) stepper_.wake(cycle);  // a later line is waiting for the place
}

}  // namespace dtexl
