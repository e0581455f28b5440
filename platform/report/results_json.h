#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "platform/system/run.h"

namespace dtexl {

/// The project's version, such as "0.1.0".
std::string_view version();

/// The text of results.json.
std::string format_results(const RunPlan& plan, const RunResult& result);

/// The totals in a results.json, without their docs. Throws InputError.
Measures read_totals(const std::filesystem::path& file);

}  // namespace dtexl
