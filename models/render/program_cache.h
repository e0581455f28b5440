#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "models/shader/code.h"
#include "models/shader/program.h"

namespace dtexl::render {

/// Most of the host's memory that a cached program takes. It may be a thousand times that of its text.
inline std::size_t host_bytes(std::string_view text, const Program& program) {
  const Code& code = *program.code;
  return text.size() + (code.ops.size() + code.uniform_ops.size()) * sizeof(tgsi::Op) +
         code.reads.size() * sizeof(tgsi::TextureRead);
}

/// Parsed programs, found by their text, so that software may move or rewrite one between passes.
class ProgramCache {
public:
  /// Valid until the next trim. Throws JobFault as parse_program does.
  const Program& get(std::string_view text) {
    if (const auto found = programs_.find(text); found != programs_.end()) return found->second;
    const Program& program = programs_.emplace(text, parse_program(text)).first->second;
    bytes_ += host_bytes(text, program);
    return program;
  }

  /// Starts afresh if it has grown large. That is far more than a game uses, so no finer policy would pay.
  void trim() {
    if (programs_.size() <= max_programs && bytes_ <= max_bytes) return;
    programs_.clear();
    bytes_ = 0;
  }

private:
  static constexpr std::size_t max_programs = 4096;
  static constexpr std::size_t max_bytes = 256U << 20;

  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  std::unordered_map<std::string, Program, Hash, std::equal_to<>> programs_;
  std::size_t bytes_ = 0;
};

}  // namespace dtexl::render
