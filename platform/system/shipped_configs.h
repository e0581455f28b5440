#pragma once

#include <span>
#include <string_view>

namespace dtexl {

/// One of the files in configs/, built into the program.
struct ShippedConfig {
  std::string_view name;
  std::string_view toml;

  /// The comment on its first line.
  std::string_view doc() const;
};

std::span<const ShippedConfig> shipped_configs();

}  // namespace dtexl
