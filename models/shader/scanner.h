#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "models/base/error.h"

namespace dtexl::tgsi {

/// Takes words, numbers and signs from a text, whatever the locale and the white space between them.
class Scanner {
public:
  explicit Scanner(std::string_view text) : text_(text) { take(0); }

  bool at_end() const { return position_ == text_.size(); }
  bool at_digit() const;

  bool peek(std::string_view sign) const { return text_.substr(position_).starts_with(sign); }
  /// Takes `sign` if it comes next.
  bool accept(std::string_view sign);
  void expect(std::string_view sign);

  /// The letters, digits and underscores that come next, which may be none.
  std::string_view peek_word() const;
  bool accept_word(std::string_view word);
  /// `what` says, for an error, what the caller wants.
  std::string_view word(std::string_view what);
  std::int64_t integer(std::string_view what, std::int64_t min, std::int64_t max);
  /// A decimal number, or the bits of one in hexadecimal.
  std::uint32_t float_bits();

  /// Throws JobFault, naming the line of what was last taken.
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    fail_at(last_, fmt::format(format, std::forward<Args>(args)...));
  }
  [[noreturn]] void fail_expecting(std::string_view what) const;

private:
  std::string_view take(std::size_t length);
  [[noreturn]] void fail_at(std::size_t position, std::string_view message) const;

  std::string_view text_;
  std::size_t position_ = 0;  ///< Never at white space.
  std::size_t last_ = 0;
};

}  // namespace dtexl::tgsi
