#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "models/base/counters.h"
#include "models/display/scan_out_config.h"
#include "models/transport/requester.h"

namespace dtexl {

/// Rows of pixels, top row first, as DTEXL_LAYOUT_LINEAR has them: each starts on a line.
struct DisplaySurface {
  Address address = 0;
  unsigned width = 0, height = 0;
};

struct DisplayCounters {
  CounterGroup group;
  Counter read_bytes{group, "read_bytes", "Bytes that the display read from memory."};
  Counter underruns{group, "underruns", "Lines of memory that the display needed before they had come."};
};

/// A display controller's scan-out. It reads a surface into a FIFO, at most a line of memory a cycle, while
/// the beam empties the FIFO at an even rate. The beam never waits: a line that is late shows as zeros.
/// No blanking, scaling or overlays. While off or stopped it schedules nothing.
class ScanOut final : public sc_core::sc_module, private Requester::Owner {
  Clock clock_;

public:
  Requester memory{"memory", clock_, *this};

  /// Gets each finished frame: where it was read from, and its rows as the beam saw them, without padding.
  using FrameHandler = std::function<void(Address address, std::span<const std::uint8_t> pixels)>;

  /// Throws ConfigConflict.
  ScanOut(const sc_core::sc_module_name& name, const DisplayConfig& config, double clock_mhz,
          CounterRegistry& counters, FrameHandler on_frame = {});

  const DisplayConfig& config() const { return config_; }

  /// Scans from the surface's first row, unless the refresh rate is 0.
  /// Throws InputError for a surface that is empty, misaligned, or too much to read at that rate.
  void start(const DisplaySurface& surface);

  /// Moves the surface, from the next frame that the FIFO begins to fetch. Throws InputError if misaligned.
  void flip(Address address);

  /// Holds the beam where it is, and lets it go on.
  void stop();
  void resume();

private:
  /// A place in the FIFO. The surface's lines take the places in turn.
  struct Place {
    Address address = 0;
    unsigned bytes = 0;
    bool asked = false;  ///< For this line. If not, `arrival` and `data` are still those of an earlier one.
    Cycle arrival = 0;
    std::array<std::uint8_t, line_bytes> data{};
  };

  struct Stepper final : Clocked {
    explicit Stepper(ScanOut& parent) : Clocked(parent.clock_), scan_out(parent) {}
    void step(Cycle now) override { scan_out.step(now); }
    ScanOut& scan_out;
  };

  void step(Cycle now);
  /// Gives a line of the endless scan its place in the FIFO.
  void plan(std::uint64_t line);
  void fetch(Cycle now);
  void show_line(Cycle now);
  Cycle beam_cycle() const;

  void answered(std::uintptr_t tag, Cycle cycle) override;
  void unblocked(Cycle now) override { stepper_.wake(now); }

  DisplayConfig config_;
  double clock_mhz_;
  DisplayCounters counters_;
  FrameHandler on_frame_;
  Stepper stepper_{*this};
  Rate rate_{stepper_, 1};

  std::uint64_t row_bytes_ = 0, frame_bytes_ = 0, frame_lines_ = 0;
  double cycles_per_byte_ = 0;
  Address next_address_ = 0, fetch_address_ = 0, beam_address_ = 0;

  std::vector<Place> fifo_;
  std::uint64_t depth_ = 0;  ///< The places in use: no more than a frame's. 0 until it has started.
  std::uint64_t fetched_lines_ = 0, shown_lines_ = 0, shown_bytes_ = 0;
  Cycle beam_start_ = 0;
  Cycle stopped_at_ = 0;  ///< `never` while it runs.
  std::vector<std::uint8_t> frame_;
};

}  // namespace dtexl
