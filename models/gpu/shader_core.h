#pragma once

#include <bit>
#include <memory>
#include <vector>

#include "models/gpu/barrier.h"
#include "models/gpu/items.h"
#include "models/gpu/observers.h"
#include "models/gpu/texture_unit.h"
#include "models/transport/requester.h"
#include "models/transport/stream.h"

namespace dtexl {

/// What every shader core has, however it issues instructions. Each thread is a quad, or four vertices.
/// It holds as many as its slots and registers allow, and retires them in order. It empties before it ends a
/// tile, and fetches a program through its instruction L1 whenever it changes to it.
class ShaderCore : public sc_core::sc_module, protected Clocked, private Requester::Owner {
public:
  StreamInput<QuadItem> from_early_z;
  StreamOutput<QuadItem> to_blender{"to_blender", *this};
  StreamInput<VertexItem> from_geometry;
  StreamOutput<VertexItem> to_geometry{"to_geometry", *this};
  Requester to_instruction_cache;
  TextureUnit texture_unit;

  /// Makes a core of the kind that `core.model` names.
  static std::unique_ptr<ShaderCore> make(const char* name, Clock& clock, const GpuConfig& config,
                                          unsigned index, Barrier& barrier, CounterRegistry& counters);

  /// The core accounts for every cycle between these two.
  void begin_job(Cycle now);
  void end_job(Cycle now);

  /// Adds its texture L1's counts to each tile's history.
  void watch(const CacheBase& l1) { l1_ = &l1; }
  void report_texture_reads(Observers& observers);

protected:
  struct Thread {
    const Run* run = nullptr;
    const Run* end = nullptr;
    const Line* lines = nullptr;
    std::uint32_t left = 0;  ///< What it has yet to issue of its present work.
    std::uint32_t registers = 0;
    std::uint32_t fragments = 0;  ///< 0 for vertices.
    bool finished = false;
    std::uint16_t slot = 0;
    QuadItem quad;
  };

  /// Why it cannot take another thread now, if it cannot.
  enum class Intake { taken, waiting, at_barrier };

  /// A thread may have `reads` texture reads open: the nth has the texture unit's slot n * slots() + its own.
  ShaderCore(const sc_core::sc_module_name& name, Clock& clock, const GpuConfig& config, unsigned index,
             Barrier& barrier, CounterRegistry& counters, unsigned reads);

  const CoreConfig& config() const { return config_; }
  unsigned slots() const { return slot_mask_ + 1; }
  Thread& thread_in(unsigned slot) { return threads_[slot & slot_mask_]; }
  Thread& thread_of_age(unsigned age) { return thread_in(oldest_->slot + age); }
  unsigned age_of(const Thread& thread) const { return (thread.slot - oldest_->slot) & slot_mask_; }

  bool in_job() const { return doing_ != nullptr; }
  /// Accounts for the cycles since the last step, and returns their number.
  Cycle catch_up(Cycle now);
  /// Says what it does until the next step.
  void note(bool issues, bool waits_for_reads, bool held_back);
  /// Counts a run's instructions. Returns whether it ends in a texture read.
  bool count(const Thread& thread, const Run& run);

  /// Retires the finished threads, and calls `left` for each. Returns false if a finished quad has to stay.
  bool retire(Cycle now, auto left);
  /// Each takes one thread if it can, and calls `start` with it and its program.
  Intake admit_quad(Cycle now, auto start);
  bool admit_vertices(Cycle now, auto start);

private:
  void end_tile(Cycle now);
  void begin_tile(Cycle now);
  CoreCounts counts() const;
  bool can_admit(const ProgramRecord& program, Cycle now);
  bool fetch(AddressRange code);
  Thread& admit(const ProgramRecord& program, const WorkLog& log, Work work, unsigned fragments);
  void answered(std::uintptr_t tag, Cycle cycle) override;
  void unblocked(Cycle now) override { wake(now); }

  CoreConfig config_;
  unsigned index_;
  Barrier::Gate gate_;

  std::vector<Thread> threads_;       ///< A ring, from `oldest_`.
  std::vector<VertexItem> vertices_;  ///< For each slot.
  unsigned slot_mask_;
  Thread* oldest_ = threads_.data();
  unsigned resident_ = 0;
  unsigned registers_used_ = 0;
  unsigned tile_quads_ = 0;
  Cycle tile_started_ = never;
  CoreCounts before_tile_;
  const CacheBase* l1_ = nullptr;

  Address program_ = never;
  std::uint64_t fetched_bytes_ = 0;  ///< Of the next program.
  Answers program_lines_;

  Cycle accounted_until_ = 0;
  Counter* doing_ = nullptr;  ///< Where the cycles since then belong; null between jobs.

  CounterGroup all_;
  Counter quads_{all_, "quads", "Quads shaded."};
  Counter fragments_{all_, "fragments", "Covered fragments shaded."};
  Counter alu_ops_{all_, "alu_ops",
                   "Fragment-program instructions that read no texture, times covered fragments."};
  Counter texture_ops_{all_, "texture_ops",
                       "Fragment-program texture instructions, times covered fragments."};
  Counter instructions_{
      all_, "instructions",
      "Instructions issued, each counted once for a quad, or for four vertices or primitives."};
  Counter resident_cycles_{all_, "resident_cycles", "The sum over cycles and cores of the threads held."};
  CounterGroup own_;
  Counter own_quads_{own_, "quads", "Quads that this core shaded."};
  Counter busy_{own_, "busy_cycles", "Cycles in which it issued an instruction."};
  Counter on_texture_{own_, "texture_cycles",
                      "Cycles in which it had nothing to issue until a texture read ended."};
  Counter at_barrier_{
      own_, "barrier_cycles",
      "Cycles in which it waited at its barrier, or for its blender to take a finished quad."};
  Counter starved_{
      own_, "starved_cycles",
      "Cycles in which it had no work, or no registers for any. The four kinds sum to `cycles`."};
};

// These run for every quad, so they are inline.

inline Cycle ShaderCore::catch_up(Cycle now) {
  const Cycle cycles = now - std::exchange(accounted_until_, now);
  *doing_ += cycles;
  resident_cycles_ += cycles * resident_;
  return cycles;
}

inline void ShaderCore::note(bool issues, bool waits_for_reads, bool held_back) {
  if (issues || waits_for_reads) {
    doing_ = issues ? &busy_ : &on_texture_;
  } else {
    doing_ = held_back ? &at_barrier_ : &starved_;
  }
}

inline bool ShaderCore::count(const Thread& thread, const Run& run) {
  const unsigned reads = run.texture.filter_steps != 0 ? 1 : 0;
  instructions_ += run.instructions;
  alu_ops_ += std::uint64_t{run.instructions - reads} * thread.fragments;
  if (reads != 0) texture_ops_ += thread.fragments;
  return reads != 0;
}

bool ShaderCore::retire(Cycle now, auto left) {
  while (oldest_->finished) {
    Thread& thread = *oldest_;
    if (thread.fragments == 0) {
      to_geometry.send(vertices_[thread.slot], now);  // geometry keeps a place for each group that it sends
    } else {
      if (!to_blender.has_room(now)) return false;
      to_blender.send(thread.quad, now);
    }
    thread.finished = false;
    registers_used_ -= thread.registers;
    --resident_;
    oldest_ = &thread_of_age(1);
    left();
  }
  return true;
}

ShaderCore::Intake ShaderCore::admit_quad(Cycle now, auto start) {
  if (resident_ == config_.resident_quads) return Intake::waiting;
  if (!gate_.is_open(now)) return Intake::at_barrier;
  const QuadItem* next = from_early_z.peek(now);
  if (next == nullptr) return Intake::waiting;
  if (next->ends_tile()) {
    if (resident_ != 0) return Intake::waiting;
    if (to_blender.has_room(now)) end_tile(now);
    return Intake::at_barrier;
  }
  const ProgramRecord& program = next->draw->fragment;
  if (!can_admit(program, now)) return Intake::waiting;
  if (tile_quads_++ == 0) begin_tile(now);
  Thread& thread =
      admit(program, next->tile->record->log, next->record->work, std::popcount(next->record->shaded));
  thread.quad = *next;
  start(thread, program);
  from_early_z.pop(now);
  return Intake::taken;
}

bool ShaderCore::admit_vertices(Cycle now, auto start) {
  const VertexItem* next = from_geometry.peek(now);
  if (next == nullptr) return false;
  const DrawRecord& draw = next->geometry->draws[next->group->draw];
  const ProgramRecord& program = next->group->vertices != 0 ? draw.vertex : draw.geometry;
  if (!can_admit(program, now)) return false;
  Thread& thread = admit(program, next->geometry->log, next->group->work, 0);
  vertices_[thread.slot] = from_geometry.take(now);
  start(thread, program);
  return true;
}

inline bool ShaderCore::can_admit(const ProgramRecord& program, Cycle now) {
  if (program.code.address != program_ && !fetch(program.code)) return false;
  // An empty core takes a thread of any size, as if it spilled for free.
  const bool fits =
      resident_ < config_.resident_quads && registers_used_ + program.registers <= config_.registers;
  return (fits || resident_ == 0) && reached(program_lines_.complete(), now);
}

inline ShaderCore::Thread& ShaderCore::admit(const ProgramRecord& program, const WorkLog& log, Work work,
                                             unsigned fragments) {
  Thread& thread = thread_of_age(resident_++);
  thread.run = log.runs.data() + work.first_run;
  thread.end = thread.run + work.run_count;
  thread.lines = log.lines.data();
  thread.registers = program.registers;
  thread.fragments = fragments;
  registers_used_ += program.registers;
  fragments_ += fragments;
  return thread;
}

}  // namespace dtexl
