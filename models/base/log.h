#pragma once

#include <string_view>

namespace dtexl {

/// Both go to spdlog's default logger, which belongs to the host program.
void log_info(std::string_view message);
void log_warning(std::string_view message);

}  // namespace dtexl
