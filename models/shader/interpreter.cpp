#include "models/shader/interpreter.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "models/base/error.h"

namespace dtexl {
namespace {

using namespace tgsi;

float word_at(std::span<const std::uint8_t> buffer, std::uint64_t word) {
  float value = 0;
  if (word < buffer.size() / sizeof value) std::memcpy(&value, &buffer[word * sizeof value], sizeof value);
  return value;
}

}  // namespace

void Interpreter::bind(const Program& program, const Bindings& bindings) {
  const unsigned slots = std::bit_width(program.samplers);
  if (slots > bindings.textures.size())
    throw JobFault("a shader reads texture slot {}, but only {} slots are bound", slots - 1,
                   bindings.textures.size());
  program_ = &program;
  code_ = program.code.get();
  bindings_ = &bindings;
  kernels_ = &kernels_for_this_cpu();
  if (planes_.size() < code_->planes) {
    planes_.resize(code_->planes);
    std::ranges::fill(planes_[one_plane].lane, 1.0F);
  }

  float* const first = memory();
  for (const Literal& literal : code_->literals)
    std::fill_n(first + literal.offset, widest_lanes, std::bit_cast<float>(literal.bits));
  for (const Constant& constant : code_->constants)
    std::fill_n(first + constant.offset, widest_lanes,
                word_at(bindings.constants[constant.buffer], constant.word));
  for (const Op& op : code_->uniform_ops) evaluate(op, widest_lanes);
}

void Interpreter::run(std::span<QuadMask> live) { execute(live, nullptr); }

void Interpreter::run(std::span<QuadMask> live, WorkLog& log, Work* work) {
  execute(live, &log);
  counter_.finish(work);
}

unsigned Interpreter::emitted_count(unsigned lane) const {
  const auto count = std::bit_cast<std::uint32_t>(planes_[code_->outputs.end()[-2]].lane[lane]);
  return std::min(count, program_->shape.max_vertices);
}

bool Interpreter::follows_cut(unsigned vertex, unsigned lane) const {
  return planes_[code_->outputs.back() + vertex].lane[lane] != 0;
}

inline void Interpreter::evaluate(const Op& op, unsigned lanes) {
  if (op.action == Action::compute) {
    kernels_->compute[static_cast<std::size_t>(op.alu)](memory(), op, lanes);
  } else if (op.action == Action::select_active) {
    kernels_->select_active(memory(), op, lanes, flow_.active());
  } else {
    move_data(op, lanes);
  }
}

void Interpreter::execute(std::span<QuadMask> live, WorkLog* log) {
  const unsigned quads = live.size();
  const unsigned lanes = round_up(4 * quads, widest_lanes);
  flow_.start(LaneSet{live}, program_->stage == Stage::fragment);
  counter_.start(quads, flow_.active().quads(), code_->runs_per_quad, log);

  const std::span<const Op> ops = code_->ops;
  for (std::size_t next = 0; next < ops.size();) {
    const Op& op = ops[next++];
    if (op.action < Action::sample) {
      evaluate(op, lanes);
      continue;
    }
    counter_.issue(op.issued);
    if (op.action == Action::sample) {
      sample(code_->reads[op.detail], quads, log);
      continue;
    }
    const bool conditional = op.action == Action::discard || op.action == Action::begin_if;
    const bool repeat =
        flow_.apply(op, conditional ? kernels_->nonzero_lanes(memory(), op.source[0], lanes) : LaneSet{});
    counter_.set_issuing(flow_.active().quads());
    if (repeat) {
      counter_.check_limits();
      next = op.detail;
    } else if (counter_.issuing() == 0) {
      next = flow_.live().any() ? op.skip : ops.size();
    }
  }
  counter_.issue(code_->issued_last);

  if (!program_->may_discard) return;
  for (unsigned q = 0; q < quads; ++q) live[q] = flow_.live().quad(q);
}

void Interpreter::sample(const TextureRead& read, unsigned quads, WorkLog* log) {
  if (counter_.issuing() == 0) return;
  const auto plane = [&](std::uint32_t number) { return number == no_plane ? nullptr : &planes_[number]; };
  const auto three = [&](unsigned first) {
    return std::array<const Lanes*, 3>{plane(read.in[first]), plane(read.in[first + 1]),
                                       plane(read.in[first + 2])};
  };
  SampleRequest request{
      .quads = quads,
      .mode = read.mode,
      .normalized = read.normalized,
      .coord = three(TextureRead::coord),
      .lod = plane(read.in[TextureRead::lod]),
      .reference = plane(read.in[TextureRead::reference]),
      .ddx = three(TextureRead::ddx),
      .ddy = three(TextureRead::ddy),
      .offset = read.offset,
      .out = {plane(read.out[0]), plane(read.out[1]), plane(read.out[2]), plane(read.out[3])}};

  std::array<QuadMask, batch_quads> masks;
  const LaneSet& active = flow_.active();
  if (counter_.issuing() != first_quads(quads) || active != active.whole_quads()) {
    for (unsigned q = 0; q < quads; ++q) masks[q] = active.quad(q);
    request.active = masks.data();
  }

  const Texture& texture = bindings_->textures[read.slot];
  if (log != nullptr) {
    texture.sample(request, footprints_.data(), log->lines);
  } else {
    texture.sample(request);
  }
  counter_.read_texture(footprints_.data());
}

/// Each lane has an index of its own. Out of range, a load gives 0 and a store does nothing.
void Interpreter::move_data(const Op& op, unsigned lanes) {
  float* const first = memory();
  float* const result = first + op.result;
  const Operand a = op.source[0], b = op.source[1];
  const auto value = [&](Operand operand, unsigned i) {
    return first[operand.offset + (i & operand.lane_mask)];
  };
  const auto index = [&](Operand operand, unsigned i) -> std::uint64_t {
    return std::bit_cast<std::uint32_t>(value(operand, i));
  };
  const auto each_lane = [&](const auto& load) {
    for (unsigned i = 0; i < lanes; ++i) result[i] = load(i);
  };

  switch (op.action) {
    case Action::load_constant:
      each_lane([&](unsigned i) {
        if (index(b, i) >= max_constant_buffers) return 0.0F;
        return word_at(bindings_->constants[index(b, i)], 4 * index(a, i) + op.component);
      });
      break;
    case Action::load_immediate:
      each_lane([&, &table = code_->immediates](unsigned i) {
        return index(a, i) < table.size() ? std::bit_cast<float>(table[index(a, i)][op.component]) : 0.0F;
      });
      break;
    case Action::fill_array:
      for (unsigned element = 0; element < op.detail; ++element)
        std::copy_n(first + a.offset, lanes, result + element * batch_lanes);
      break;
    case Action::load_element:
      each_lane([&](unsigned i) {
        return index(b, i) < op.detail ? first[a.offset + index(b, i) * batch_lanes + i] : 0.0F;
      });
      break;
    case Action::store_element:
      for (unsigned i = 0; i < lanes; ++i) {
        if ((flow_.active().from(i) & 1) != 0 && index(b, i) < op.detail)
          result[index(b, i) * batch_lanes + i] = value(a, i);
      }
      break;
    case Action::texture_size:
      each_lane([&, &texture = bindings_->textures[op.detail]](unsigned i) {
        return std::bit_cast<float>(texture.size(static_cast<std::int32_t>(index(a, i)))[op.component]);
      });
      break;
    default: break;
  }
}

}  // namespace dtexl
