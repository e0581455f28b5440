#include "models/gpu/texture_unit.h"

namespace dtexl {

TextureUnit::TextureUnit(Clocked& core, const TextureConfig& config, unsigned slots,
                         CounterRegistry& counters)
    : to_l1("to_l1", core.clock(), *this),
      core_(core),
      config_(config),
      queue_(slots),
      answers_(slots),
      group_{counters, "texture"} {}

void TextureUnit::start(Cycle now) {
  if (!to_l1.ready() || !core_.reached(free_from_, now)) return;
  const Read read = queue_.front();
  queue_.pop();
  ++reads_;
  filter_steps_ += read.filter_steps;
  free_from_ = now + Cycle{read.filter_steps} * config_.filter_cycles;
  if (!queue_.empty()) core_.wake(free_from_);

  Answers& answers = answers_[read.slot] = {};
  answers.expect(free_from_);
  for (const Line line : read.lines) answers.expect(to_l1.read_line(line, read.slot));
  post_result(read.slot);
}

Cycle TextureUnit::post_result(unsigned slot) {
  const Cycle complete = answers_[slot].complete();
  if (complete == never) return never;
  const Cycle result = complete + config_.latency_cycles;
  results_.push(result << slot_bits | slot);
  return result;
}

void TextureUnit::answered(std::uintptr_t tag, Cycle cycle) {
  answers_[tag].arrive(cycle);
  core_.wake(post_result(tag));
}

}  // namespace dtexl
