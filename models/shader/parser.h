#pragma once

#include <map>

#include "models/shader/assembly.h"
#include "models/shader/scanner.h"

namespace dtexl::tgsi {

/// Reads TGSI text, as Mesa prints it or as a person writes it.
class Parser {
public:
  explicit Parser(std::string_view text) : in_(text) {}
  Assembly parse() &&;

private:
  // parse_declarations.cpp
  void property();
  bool geometry_property(std::string_view name);
  void check_geometry() const;
  void immediate();
  void declaration();
  void register_declaration(File file);
  void view_declaration();
  Range range(unsigned limit);
  Port port_attributes(File file, Range registers);
  unsigned array_number();
  const TextureTarget* target();
  File file();
  static std::string_view name_of(File file);

  // parse_instructions.cpp
  void instruction();
  void texture_operands(Instruction& instruction);
  void sampler(Instruction& instruction);
  unsigned next_depth() const;
  void nest(Instruction& instruction);
  Register register_operand();
  void choose_corner(Register& r);
  SourceRegister source();
  Index index();
  void check_declared(File file, int index) const;
  std::array<std::uint8_t, 4> swizzle();
  unsigned write_mask();

  struct Open {
    unsigned instruction;
    Action last;  ///< begin_if, begin_else or begin_loop
  };

  Scanner in_;
  Assembly assembly_;
  std::map<std::pair<File, unsigned>, Range> arrays_;
  std::vector<Open> open_;
  std::uint32_t declared_samplers_ = 0;
};

}  // namespace dtexl::tgsi
