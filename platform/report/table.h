#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dtexl {

using Row = std::vector<std::string>;

/// The first row is the heading, and every row has its length.
struct Table {
  std::vector<Row> rows;
  std::size_t text_columns = 1;  ///< These come first, and align left. The rest hold numbers.
};

/// Aligned columns, for a terminal.
std::string format_text(const Table& table);
std::string format_markdown(const Table& table);
/// RFC 4180 quoting. Text that a spreadsheet would take for a formula gains a leading apostrophe.
std::string format_csv(const Table& table);

/// Rounded to a whole number, with its digits in threes: "1,234,568".
std::string format_count(double count);

}  // namespace dtexl
