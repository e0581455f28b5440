#include "platform/workload/step_hash.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <type_traits>

namespace dtexl {
namespace {

/// Structs that have padding or pointers are taken apart; those of the job format have neither.
struct Mixer {
  std::uint64_t& hash;

  void bytes(const void* data, std::size_t size) { hash = XXH3_64bits_withSeed(data, size, hash); }

  template <class... Fields>
  void all(const Fields&... fields) {
    ((*this)(fields), ...);
  }

  template <class Plain>
    requires std::is_trivially_copyable_v<Plain>
  void operator()(const Plain& value) {
    bytes(&value, sizeof value);
  }

  template <class T>
  void operator()(const std::vector<T>& items) {
    all(std::uint64_t{items.size()});
    for (const T& item : items) all(item);
  }

  void operator()(const SharedBytes& data) {
    if (data) bytes(data->data(), data->size());
  }
  void operator()(const BufferSlice& s) { all(s.buffer, s.offset); }
  void operator()(const Attribute& a) { all(a.data, a.format); }
  void operator()(const StageBinding& s) { all(s.program, s.constants, s.textures); }
  void operator()(const Draw& d) {
    all(d.assembly, d.indices, d.attributes, d.vertex, d.fragment, d.state, d.query);
  }
  void operator()(const CreateBuffer& s) { all(s.id, s.bytes); }
  void operator()(const CreateImage& s) {
    all(s.id, s.kind, s.format, s.width, s.height, s.layers, s.levels, s.display);
  }
  void operator()(const CreateProgram& s) {
    all(s.id);
    bytes(s.tgsi.data(), s.tgsi.size());
  }
  void operator()(const WriteBuffer& s) { all(s.id, s.offset, s.data); }
  void operator()(const WriteImage& s) { all(s.id, s.region, s.data); }
  void operator()(const Pass& s) { all(s.width, s.height, s.color, s.depth, s.draws); }
};

}  // namespace

void StepHash::add(const Step& step) {
  Mixer mixer{value_};
  mixer(std::uint64_t{step.index()});
  std::visit(mixer, step);
}

std::string StepHash::hex() const { return fmt::format("{:016x}", value_); }

}  // namespace dtexl
