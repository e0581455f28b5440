#include "models/memory/dram_mapping.h"

#include "models/base/error.h"

namespace dtexl {
namespace {

unsigned low_digit(std::uint64_t value, unsigned bits) { return value & ((1U << bits) - 1); }

unsigned xor_of_digits(std::uint64_t value, unsigned bits) {
  unsigned sum = 0;
  for (; bits != 0 && value != 0; value >>= bits) sum ^= low_digit(value, bits);
  return sum;
}

/// The address with its channel's bits taken out.
Address in_channel(Address address, const DramShape& shape) {
  return address >> (shape.interleave_bits + shape.channel_bits) << shape.interleave_bits |
         low_digit(address, shape.interleave_bits);
}

DramPlace row_bank_column(Address address, const DramShape& shape) {
  const std::uint64_t rows = in_channel(address, shape) >> shape.row_bits;
  return {low_digit(address >> shape.interleave_bits, shape.channel_bits), low_digit(rows, shape.bank_bits),
          rows >> shape.bank_bits};
}

DramPlace row_column_bank(Address address, const DramShape& shape) {
  DramPlace place = row_bank_column(address, shape);
  place.bank = low_digit(in_channel(address, shape) / line_bytes, shape.bank_bits);
  return place;
}

DramPlace hashed(Address address, const DramShape& shape) {
  const std::uint64_t rows = in_channel(address, shape) >> shape.row_bits;
  return {xor_of_digits(address >> shape.interleave_bits, shape.channel_bits),
          xor_of_digits(rows, shape.bank_bits), rows >> shape.bank_bits};
}

constexpr DramMapping mappings[] = {
    {"row-bank-column", "Within a channel, banks take consecutive rows in turn.", row_bank_column},
    {"row-column-bank", "Within a channel, banks take consecutive lines in turn.", row_column_bank},
    {"hashed", "As row-bank-column, with all higher bits XORed into channel and bank, to spread strides.",
     hashed},
};

}  // namespace

std::span<const DramMapping> dram_mappings() { return mappings; }

const DramMapping& dram_mapping(std::string_view name) {
  for (const DramMapping& mapping : mappings) {
    if (mapping.name == name) return mapping;
  }
  throw InputError(R"(dram.mapping cannot be "{}"; "dtexl list policies" gives its values)", name);
}

}  // namespace dtexl
