#include "models/shader/decoder.h"

#include <algorithm>

#include "models/base/error.h"
#include "models/shader/limits.h"
#include "models/shader/register_map.h"

namespace dtexl::tgsi {
namespace {

using Vector = std::array<Value, 4>;

class Decoder {
public:
  explicit Decoder(const Assembly& assembly) : assembly_(assembly), registers_(assembly, b_) {}

  Decoded decode() && {
    const auto& instructions = assembly_.instructions;
    first_return_ = std::ranges::find(instructions, Action::leave,
                                      [](const Instruction& i) { return i.opcode->action; }) -
                    instructions.begin();
    const bool emits = assembly_.program.stage == Stage::geometry;
    if (emits) add_emitted_arrays();
    for (unsigned i = 0; i < instructions.size(); ++i) {
      translate(i);
      if (b_.graph.nodes.size() <= max_operations) continue;
      throw JobFault(
          "a shader takes more than {} scalar operations, the limit, by instruction {}; shorten it",
          max_operations, i);
    }
    registers_.converge();
    if (!emits) for_each_output([&](Value value) { b_.graph.outputs.push_back(b_.in_plane(value)); });
    return {std::move(b_.graph), std::move(read_masks_), uncounted_};
  }

private:
  /// A source of the current instruction, with the components that have been read so far.
  struct Fetched {
    std::optional<RegisterMap::Place> place;
    Vector components{};
  };

  void translate(unsigned position) {
    current_ = &assembly_.instructions[position];
    fetched_ = {};
    read_masks_.emplace_back();
    ++uncounted_;
    switch (current_->opcode->form) {
      case Form::each:
      case Form::replicated: write(arithmetic()); break;
      case Form::texture: write(sample()); break;
      case Form::texture_size: write(texture_size()); break;
      case Form::control: control(position); break;
      case Form::emit: emit_vertex(); break;
      case Form::cut: b_.store(cuts_, emitted_count(), one); break;
      case Form::nothing: break;
    }
  }

  Value fetch(unsigned source, unsigned channel) {
    const SourceRegister& r = current_->sources[source];
    const unsigned component = r.swizzle[channel];
    Fetched& fetched = fetched_[source];
    Value& value = fetched.components[component];
    if (value != no_value) return value;

    read_masks_.back()[source] |= 1U << component;
    if (!fetched.place) fetched.place = registers_.locate(r);
    value = registers_.read(*fetched.place, component);
    const bool integer = (current_->opcode->integers >> source & 1) != 0;
    if (r.absolute) value = b_(integer ? Alu::int_absolute : Alu::absolute, value);
    if (r.negate) value = b_(integer ? Alu::int_negate : Alu::negate, value);
    return value;
  }

  Value evaluate(unsigned channel) {
    const Opcode& opcode = *current_->opcode;
    if (opcode.formula != nullptr)
      return opcode.formula(b_, [this](unsigned source, unsigned c) { return fetch(source, c); }, channel);
    std::array<Value, 3> operands{};
    for (unsigned i = 0; i < opcode.sources; ++i) operands[i] = fetch(i, channel);
    return b_(opcode.alu, operands[0], operands[1], operands[2]);
  }

  /// Every result is complete before any is stored, since the destination may also be a source.
  void write(Vector results) {
    for (unsigned c = x; c <= w; ++c) {
      if (!current_->writes(c)) continue;
      results[c] = current_->saturate ? b_(Alu::saturate, results[c]) : b_.snapshot(results[c]);
    }
    const RegisterMap::Place place = registers_.locate(current_->destination);
    for (unsigned c = x; c <= w; ++c) {
      if (current_->writes(c)) registers_.write(place, c, results[c]);
    }
  }

  Vector arithmetic() {
    Vector results{};
    if (current_->opcode->form == Form::replicated) results.fill(evaluate(x));
    for (unsigned c = x; c <= w; ++c) {
      if (current_->writes(c) && results[c] == no_value) results[c] = evaluate(c);
    }
    return results;
  }

  std::vector<Value> texture_arguments() {
    const Opcode& opcode = *current_->opcode;
    const TextureTarget& target = *current_->target;
    const auto projected = [&](unsigned c) {
      return opcode.extra == Extra::divisor_in_w ? b_(Alu::divide, fetch(0, c), fetch(0, w)) : fetch(0, c);
    };
    std::vector<Value> arguments(TextureRead::arguments);
    for (unsigned c = 0; c < target.dimensions; ++c) {
      arguments[TextureRead::coord + c] = projected(c);
      if (opcode.mode != LodMode::gradients) continue;
      arguments[TextureRead::ddx + c] = fetch(1, c);
      arguments[TextureRead::ddy + c] = fetch(2, c);
    }
    if (target.layered) arguments[TextureRead::coord + target.dimensions] = fetch(0, target.dimensions);
    if (target.reference != 0) arguments[TextureRead::reference] = projected(target.reference);
    if (opcode.extra == Extra::lod_in_second) arguments[TextureRead::lod] = fetch(1, x);
    // A rectangle has one level, and Mesa leaves w undefined when it fetches from one.
    if (opcode.extra == Extra::lod_in_w && (target.normalized || opcode.mode != LodMode::fetch))
      arguments[TextureRead::lod] = fetch(0, w);
    for (Value& argument : arguments) argument = b_.in_plane(argument);
    return arguments;
  }

  /// Gives each lane what `read(slot, chosen)` gives for the slot that its index names, or 0 for none.
  template <class Read>
  Vector select_by_slot(const Read& read) {
    const Value index = registers_.evaluate(current_->sampler, 0);
    Vector results{zero, zero, zero, zero};
    for (std::uint32_t slots = current_->slots; slots != 0; slots &= slots - 1) {
      const unsigned slot = std::countr_zero(slots);
      const Value chosen = b_(Alu::int_equal, index, b_.literal(slot));
      const Vector values = read(slot, chosen);
      for (unsigned c = x; c <= w; ++c) results[c] = b_(Alu::select, chosen, values[c], results[c]);
    }
    return results;
  }

  Vector sample_slot(unsigned slot, const std::vector<Value>& arguments, std::uint32_t issued) {
    LodMode mode = current_->opcode->mode;
    if (mode == LodMode::implicit && assembly_.program.stage != Stage::fragment) mode = LodMode::given;
    const std::uint32_t read = b_.graph.reads.size();
    b_.graph.reads.push_back({slot, mode, current_->target->normalized, current_->texel_offset});

    const Vector results{b_.make(), b_.make(), b_.make(), b_.make()};
    b_.emit({.action = Action::sample, .detail = read, .issued = issued}, {results.begin(), results.end()},
            arguments);
    return results;
  }

  /// A quad issues the instruction once for each slot that its lanes name.
  Vector sample_indirect(const std::vector<Value>& arguments) {
    const auto depth = static_cast<std::uint8_t>(current_->depth);
    --uncounted_;
    return select_by_slot([&](unsigned slot, Value chosen) {
      b_.emit({.action = Action::begin_if, .depth = depth, .issued = std::exchange(uncounted_, 0)}, {},
              {chosen});
      const Vector results = sample_slot(slot, arguments, 1);
      b_.emit({.action = Action::end_if, .depth = depth}, {}, {no_value});
      return results;
    });
  }

  Vector sample() {
    const Index& sampler = current_->sampler;
    const std::vector<Value> arguments = texture_arguments();
    Vector results = sampler.indirect ? sample_indirect(arguments)
                                      : sample_slot(sampler.offset, arguments, std::exchange(uncounted_, 0));
    if (!registers_.divergent()) return results;
    // Idle lanes get any value, which a derivative must not see.
    for (Value& result : results) result = b_.evaluate({.action = Action::select_active}, {result, zero});
    return results;
  }

  Vector texture_size() {
    const TextureTarget& target = *current_->target;
    const Value level = target.normalized ? fetch(0, x) : zero;
    const auto size_of = [&](unsigned slot, Value /*chosen*/) {
      Vector results{};
      for (std::uint8_t c = x; c <= w; ++c)
        results[c] = b_.evaluate({.action = Action::texture_size, .component = c, .detail = slot}, {level});
      if (target.layered) results[target.dimensions] = results[z];
      return results;
    };
    return current_->sampler.indirect ? select_by_slot(size_of) : size_of(current_->sampler.offset, one);
  }

  std::span<const Instruction> between(std::size_t first, std::size_t end) const {
    return std::span{assembly_.instructions}.subspan(first, end - first);
  }

  void control(unsigned position) {
    const Action action = current_->opcode->action;
    const unsigned partner = current_->partner;
    const bool opens = action == Action::begin_if || action == Action::begin_loop;
    if (!registers_.divergent() && (opens || action == Action::leave)) {
      // Lanes that return never rejoin the others.
      region_end_ = opens && partner < first_return_ ? partner : assembly_.instructions.size();
      registers_.diverge(between(position, region_end_));
    }

    // ENDIF is issued by the lanes of both branches, so it counts with what follows.
    const unsigned deferred = action == Action::end_if ? 1 : 0;
    const Op op{.action = action,
                .depth = static_cast<std::uint8_t>(current_->depth),
                .issued = std::exchange(uncounted_, deferred) - deferred};
    b_.emit(op, {}, {current_->opcode->formula != nullptr ? evaluate(x) : no_value});

    if (action == Action::begin_loop) registers_.join(between(position, partner));
    if (action == Action::begin_else || action == Action::end_if || action == Action::end_loop)
      registers_.join(between(partner, position));
    if (position == region_end_) registers_.converge();
  }

  void for_each_output(const auto& visit) {
    const auto& ports = assembly_.declared[out_file];
    for (unsigned i = 0; i < ports.size(); ++i) {
      if (!ports[i]) continue;
      const RegisterMap::Place place = registers_.locate(direct(out_file, i));
      for (unsigned c = x; c <= w; ++c) visit(registers_.read(place, c));
    }
  }

  /// Emitting is storing to arrays, which only the running lanes do. See Code::outputs.
  void add_emitted_arrays() {
    const unsigned length = std::max(assembly_.program.shape.max_vertices, 1U);
    for_each_output([&](Value) { b_.graph.outputs.push_back(b_.make({.array_length = length})); });
    count_ = b_.graph.outputs.emplace_back(b_.array(1, zero));
    cuts_ = b_.graph.outputs.emplace_back(b_.array(length, zero));
  }

  Value emitted_count() { return b_.load(count_, zero); }

  void emit_vertex() {
    const Value vertex = emitted_count();
    std::size_t column = 0;
    for_each_output([&](Value value) { b_.store(b_.graph.outputs[column++], vertex, value); });
    b_.store(count_, zero, b_(Alu::int_add, vertex, b_.literal(1)));
  }

  const Assembly& assembly_;
  Builder b_;
  RegisterMap registers_;
  std::vector<ReadMasks> read_masks_;
  const Instruction* current_ = nullptr;
  std::array<Fetched, 3> fetched_;
  std::uint32_t uncounted_ = 0;  ///< Instructions that no operation counts yet.
  Value count_ = no_value, cuts_ = no_value;
  std::size_t first_return_ = 0;
  std::size_t region_end_ = 0;  ///< Where lanes that diverged will all run again.
};

}  // namespace

Decoded decode(const Assembly& assembly) { return Decoder{assembly}.decode(); }

}  // namespace dtexl::tgsi
