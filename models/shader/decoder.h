#pragma once

#include "models/shader/assembly.h"

namespace dtexl::tgsi {

/// For each source of an instruction, the components of its register that it reads.
using ReadMasks = std::array<std::uint8_t, 3>;

struct Decoded {
  Graph graph;
  std::vector<ReadMasks> read_masks;  ///< For each instruction.
  std::uint32_t issued_last = 0;      ///< As in Code.
};

/// Turns instructions on vectors into operations on scalars.
Decoded decode(const Assembly& assembly);

}  // namespace dtexl::tgsi
