#include "models/shader/scanner.h"

#include <algorithm>
#include <bit>
#include <charconv>

namespace dtexl::tgsi {
namespace {

constexpr std::size_t longest_word = 64;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_in_word(char c) {
  return is_digit(c) || c == '_' || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
}
/// Mesa ends and pads its text with zeros.
bool is_space(char c) { return c == ' ' || c == '\0' || (c >= '\t' && c <= '\r'); }

}  // namespace

std::string_view Scanner::take(std::size_t length) {
  last_ = position_;
  position_ += length;
  while (!at_end() && is_space(text_[position_])) ++position_;
  return text_.substr(last_, length);
}

bool Scanner::at_digit() const { return !at_end() && is_digit(text_[position_]); }

bool Scanner::accept(std::string_view sign) {
  if (!peek(sign)) return false;
  take(sign.size());
  return true;
}

void Scanner::expect(std::string_view sign) {
  if (!accept(sign)) fail_expecting(fmt::format("\"{}\"", sign));
}

std::string_view Scanner::peek_word() const {
  const std::string_view rest = text_.substr(position_, longest_word);
  return {rest.begin(), std::ranges::find_if_not(rest, is_in_word)};
}

bool Scanner::accept_word(std::string_view word) { return peek_word() == word && accept(word); }

std::string_view Scanner::word(std::string_view what) {
  if (peek_word().empty()) fail_expecting(what);
  return take(peek_word().size());
}

std::int64_t Scanner::integer(std::string_view what, std::int64_t min, std::int64_t max) {
  const bool negative = accept("-");
  const int base = accept("0x") ? 16 : 10;
  const char* first = text_.data() + position_;
  std::uint32_t magnitude = 0;
  const auto [end, error] = std::from_chars(first, text_.data() + text_.size(), magnitude, base);
  if (end == first) fail_expecting(what);
  const std::string_view digits = take(end - first).substr(0, longest_word);
  const std::int64_t value = negative ? -std::int64_t{magnitude} : magnitude;
  if (error != std::errc{} || value < min || value > max)
    fail("{} is {}{}, but must be from {} to {}", what, negative ? "-" : "", digits, min, max);
  return value;
}

std::uint32_t Scanner::float_bits() {
  if (peek_word().starts_with("0x")) return integer("a float's bits", 0, UINT32_MAX);
  accept("+");
  const char* first = text_.data() + position_;
  float value = 0;
  const auto [end, error] = std::from_chars(first, text_.data() + text_.size(), value);
  if (error != std::errc{}) fail_expecting("a number that fits a float");
  take(end - first);
  return std::bit_cast<std::uint32_t>(value);
}

void Scanner::fail_expecting(std::string_view what) const {
  if (at_end()) fail("expected {}, but the text ends", what);
  std::string found{text_.substr(position_, std::max<std::size_t>(peek_word().size(), 1))};
  if (found[0] < ' ' || found[0] > '~') found = fmt::format("\\x{:02x}", static_cast<std::uint8_t>(found[0]));
  fail_at(position_, fmt::format("expected {}, but found \"{}\"", what, found));
}

void Scanner::fail_at(std::size_t position, std::string_view message) const {
  throw JobFault("shader line {}: {}", 1 + std::ranges::count(text_.substr(0, position), '\n'), message);
}

}  // namespace dtexl::tgsi
