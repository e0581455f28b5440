#pragma once

#include <span>

#include "models/shader/decoder.h"

namespace dtexl::tgsi {

/// The most temporaries that hold, between two instructions, a component that may yet be read. An array that
/// is indexed indirectly counts whole, from its first access to its last, and through any loop round either.
unsigned count_live_temporaries(const Assembly& assembly, std::span<const ReadMasks> read_masks);

}  // namespace dtexl::tgsi
