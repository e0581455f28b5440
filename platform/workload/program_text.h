#pragma once

#include <string>
#include <string_view>

// Completes TGSI programs from their instructions, one a line, by declaring the registers that they use.
//
// `$name` stands for a temporary, and `{x, y, z, w}` for an immediate; `{x}` repeats x four times.
// A vertex program's OUT[0] is the position, and its OUT[n] reaches the fragment program as IN[n].
// A fragment program's IN[0] is the face, and its OUT[0] the colour.

namespace dtexl {

std::string vertex_program(std::string_view instructions);

/// `properties` are whole PROPERTY lines.
std::string fragment_program(std::string_view instructions, std::string_view properties = {});

}  // namespace dtexl
