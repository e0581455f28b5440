#include "models/render/attributes.h"

#include <bit>
#include <cstring>
#include <limits>

namespace dtexl::render {
namespace {

using Elements = std::span<const std::uint8_t* const>;

unsigned element_bytes(const dtexl_attribute_format& format) {
  constexpr std::array<std::uint8_t, DTEXL_COMPONENT_S32 + 1> component_bytes{4, 2, 8, 4, 1, 1, 2, 2, 4, 4};
  return format.type < component_bytes.size() ? component_bytes[format.type] * format.components : 4;
}

template <class T>
T load(const std::uint8_t* element, unsigned component) {
  T value;
  std::memcpy(&value, element + component * sizeof(T), sizeof(T));
  return value;
}

float convert(std::int64_t value, float largest, unsigned conversion) {
  switch (conversion) {
    case DTEXL_CONVERT_SCALED: return static_cast<float>(value);
    case DTEXL_CONVERT_NORMALIZED: return std::max(static_cast<float>(value) / largest, -1.0F);
    default: return std::bit_cast<float>(static_cast<std::uint32_t>(value));
  }
}

float read_half(const std::uint8_t* element, unsigned component) {
  std::array<std::uint8_t, 8> texel{element[2 * component], element[2 * component + 1]};
  std::array<float, 4> rgba{};
  unpack_texels(format_of(DTEXL_FORMAT_RGBA16F), texel.data(), 1, {&rgba[0], &rgba[1], &rgba[2], &rgba[3]});
  return rgba[0];
}

float read_packed(const std::uint8_t* element, unsigned component, const dtexl_attribute_format& format) {
  const unsigned bits = component == 3 ? 2 : 10;
  const std::uint32_t at_top = load<std::uint32_t>(element, 0) << (32 - bits - 10 * component);
  if (format.type == DTEXL_COMPONENT_U10_10_10_2) {
    return convert(at_top >> (32 - bits), (1 << bits) - 1, format.conversion);
  }
  return convert(static_cast<std::int32_t>(at_top) >> (32 - bits), (1 << (bits - 1)) - 1, format.conversion);
}

void read_component(Elements elements, unsigned c, const dtexl_attribute_format format, float absent,
                    float* out) {
  const auto each = [&](auto read) {
    for (std::size_t i = 0; i < elements.size(); ++i) out[i] = elements[i] ? read(elements[i]) : absent;
  };
  const auto integers = [&]<class T>(T) {
    each([&](auto* e) {
      return convert(load<T>(e, c), static_cast<float>(std::numeric_limits<T>::max()), format.conversion);
    });
  };
  switch (format.type) {
    case DTEXL_COMPONENT_F32: return each([&](auto* e) { return load<float>(e, c); });
    case DTEXL_COMPONENT_F16: return each([&](auto* e) { return read_half(e, c); });
    case DTEXL_COMPONENT_F64: return each([&](auto* e) { return static_cast<float>(load<double>(e, c)); });
    case DTEXL_COMPONENT_FIXED: return each([&](auto* e) { return load<std::int32_t>(e, c) / 65536.0F; });
    case DTEXL_COMPONENT_U8: return integers(std::uint8_t{});
    case DTEXL_COMPONENT_S8: return integers(std::int8_t{});
    case DTEXL_COMPONENT_U16: return integers(std::uint16_t{});
    case DTEXL_COMPONENT_S16: return integers(std::int16_t{});
    case DTEXL_COMPONENT_U32: return integers(std::uint32_t{});
    case DTEXL_COMPONENT_S32: return integers(std::int32_t{});
    default: return each([&](auto* e) { return read_packed(e, c, format); });
  }
}

}  // namespace

AddressRange element_range(const DecodedAttribute& attribute, const VertexBatch& batch, std::size_t i) {
  const dtexl_attribute_format& format = attribute.format;
  const std::uint32_t element = format.instance_divisor == 0
                                    ? batch.vertices[i]
                                    : batch.first_instance + batch.instance / format.instance_divisor;
  const std::uint64_t offset = std::uint64_t{element} * format.stride;
  const unsigned bytes = element_bytes(format);
  if (offset + bytes > attribute.data.size()) return {};
  return {attribute.address + offset, bytes};
}

void fetch_attribute(const DecodedAttribute& attribute, const VertexBatch& batch, std::array<Lanes*, 4> out) {
  const dtexl_attribute_format& format = attribute.format;
  const std::size_t count = batch.vertices.size();
  std::array<const std::uint8_t*, batch_lanes> elements;
  for (std::size_t i = 0; i < count; ++i) {
    const AddressRange range = element_range(attribute, batch, i);
    elements[i] = range.bytes == 0 ? nullptr : &attribute.data[range.address - attribute.address];
  }
  if (format.swap_red_blue) std::swap(out[0], out[2]);
  const bool integer = format.type >= DTEXL_COMPONENT_U8 && format.conversion == DTEXL_CONVERT_INTEGER;
  for (unsigned c = 0; c < 4; ++c) {
    if (out[c] == nullptr) continue;
    const float absent = c < 3 ? 0 : integer ? std::bit_cast<float>(1) : 1;
    if (c < format.components) {
      read_component({elements.data(), count}, c, format, absent, out[c]->lane);
    } else {
      std::fill_n(out[c]->lane, count, absent);
    }
  }
}

}  // namespace dtexl::render
