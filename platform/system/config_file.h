#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "platform/system/settings.h"

namespace dtexl {

/// The settings of a shipped config, or else of the file with this path from `folder`. Throws InputError.
Settings read_config(const std::string& source, const std::filesystem::path& folder = {});

/// What to call it in a table: the shipped config's name, or else the stem of the file's.
std::string config_name(const std::string& source);

/// The settings of a TOML text, in the order of their lines. Messages call it `name`. Throws InputError.
Settings parse_config(std::string_view text, const std::string& name);

/// TOML that sets every parameter, and resolves to the same config.
std::string format_config(const Config& config);

}  // namespace dtexl
