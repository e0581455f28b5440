#include "models/shader/program.h"

#include <algorithm>

#include "models/base/units.h"
#include "models/shader/decoder.h"
#include "models/shader/linker.h"
#include "models/shader/liveness.h"

namespace dtexl {
namespace {

using namespace tgsi;

std::vector<Port> input_ports(const Assembly& assembly, const Code& code) {
  std::vector<Port> ports;
  for (const File file : {in_file, system_file}) {
    for (const auto& port : assembly.declared[file]) {
      if (port) ports.push_back(*port);
    }
  }
  for (std::size_t i = 0; i < code.inputs.size(); ++i) {
    if (code.inputs[i] != unread_plane) ports[i / 4].components |= 1U << i % 4;
  }
  return ports;
}

std::vector<Port> output_ports(const Assembly& assembly) {
  auto declared = assembly.declared[out_file];
  for (const Instruction& instruction : assembly.instructions) {
    const Register& r = instruction.destination;
    if (r.file != out_file) continue;
    const auto index = static_cast<unsigned>(r.index.offset);
    const Range written = r.index.indirect ? r.reach : Range{index, index + 1};
    for (unsigned i = written.first; i < written.end; ++i) {
      if (declared[i]) declared[i]->components |= instruction.write_mask;
    }
  }
  std::vector<Port> ports;
  for (const auto& port : declared) {
    if (port) ports.push_back(*port);
  }
  return ports;
}

}  // namespace

std::string_view name_of(Stage stage) {
  constexpr std::array<std::string_view, 3> names{"vertex", "fragment", "geometry"};
  return names[static_cast<unsigned>(stage)];
}

Program parse_program(std::string_view tgsi) {
  Assembly assembly = parse_assembly(tgsi);
  Decoded decoded = decode(assembly);
  Code code = link(std::move(decoded.graph));
  code.immediates = std::move(assembly.immediates);
  code.issued_last = decoded.issued_last;

  Program program = assembly.program;
  bool straight = true;
  for (const Instruction& instruction : assembly.instructions) {
    program.samplers |= instruction.slots;
    program.compound_instructions += instruction.opcode->compound ? 1 : 0;
    program.may_discard |= instruction.opcode->action == Action::discard;
    straight &= instruction.opcode->form != Form::control && !instruction.sampler.indirect;
  }
  if (straight) code.runs_per_quad = code.reads.size() + (code.issued_last != 0 ? 1 : 0);

  program.inputs = input_ports(assembly, code);
  program.outputs = output_ports(assembly);
  program.instructions = assembly.instructions.size();
  const unsigned temporaries = std::max(1U, count_live_temporaries(assembly, decoded.read_masks));
  program.registers = divide_up(temporaries * assembly.register_bits, 32);
  program.code = std::make_shared<const Code>(std::move(code));
  return program;
}

}  // namespace dtexl
