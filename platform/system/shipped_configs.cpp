#include "platform/system/shipped_configs.h"

namespace dtexl {

std::string_view ShippedConfig::doc() const {
  constexpr std::string_view comment = "# ";
  const std::string_view line = toml.substr(0, toml.find('\n'));
  return line.starts_with(comment) ? line.substr(comment.size()) : "";
}

std::span<const ShippedConfig> shipped_configs() {
  static constexpr ShippedConfig table[] = {
#include "shipped_configs.inc"
  };
  return table;
}

}  // namespace dtexl
