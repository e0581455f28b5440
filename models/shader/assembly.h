#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "models/shader/opcodes.h"
#include "models/shader/program.h"

namespace dtexl::tgsi {

enum File { in_file, system_file, out_file, temp_file, address_file, immediate_file, constant_file };
/// The files up to ADDR, in which each lane has values of its own.
inline constexpr unsigned lane_files = address_file + 1;

/// Registers from `first` up to, but not including, `end`.
struct Range {
  unsigned first = 0;
  unsigned end = 0;
};

/// One component of a register, which holds an integer to add to an index.
struct Indirect {
  File file = address_file;
  unsigned index = 0;
  unsigned component = 0;
};

struct Index {
  int offset = 0;
  std::optional<Indirect> indirect;
};

struct Register {
  File file = temp_file;
  Index index;
  Index buffer;  ///< Constants only.
  Range reach;   ///< What an indirect index may address in a lane file.
};

inline Register direct(File file, unsigned index) {
  return {.file = file, .index = {static_cast<int>(index)}};
}

struct SourceRegister : Register {
  std::array<std::uint8_t, 4> swizzle{x, y, z, w};
  bool negate = false;
  bool absolute = false;
};

struct Instruction {
  const Opcode* opcode = nullptr;
  bool saturate = false;
  Register destination;
  unsigned write_mask = 0;
  std::vector<SourceRegister> sources;
  Index sampler;
  std::uint32_t slots = 0;  ///< A bit for each texture slot that `sampler` may name.
  const TextureTarget* target = nullptr;
  std::array<int, 3> texel_offset{};
  /// For IF and BGNLOOP, the instruction that closes them. For ELSE, ENDIF and ENDLOOP, the one that opens.
  unsigned partner = 0;
  unsigned depth = 0;  ///< The nesting of the IF or loop that a control instruction belongs to,
                       ///< or that an indirect `sampler` implies.

  bool writes(unsigned component) const { return (write_mask >> component & 1) != 0; }
};

/// A program as it is written, checked. Direct indices of all files but CONST name declared registers.
struct Assembly {
  Program program;  ///< Its stage and properties.
  std::array<std::vector<std::optional<Port>>, lane_files> declared;
  std::vector<std::array<std::uint32_t, 4>> immediates;
  std::vector<Instruction> instructions;
  unsigned register_bits = 32;  ///< Our own PROPERTY REGISTER_BITS. It changes no result.
};

Assembly parse_assembly(std::string_view text);

/// The registers of a file that indirect indices can reach, as ascending ranges that do not overlap.
std::vector<Range> indexed_ranges(const Assembly& assembly, File file);

}  // namespace dtexl::tgsi
