#include "platform/virgl/formats.h"

#include <vector>

#include "platform/virgl/words.h"

namespace dtexl::virgl {
namespace {

/// Mesa would keep a missing format in a wider one, and then blend with the alpha that it should not have.
/// OpenGL 2.1's come first, and end at 239.
constexpr ImageFormat offered[] = {{1, DTEXL_FORMAT_BGRA8},
                                   {2, DTEXL_FORMAT_BGRX8},
                                   {5, DTEXL_FORMAT_B5G5R5A1},
                                   {6, DTEXL_FORMAT_B4G4R4A4},
                                   {7, DTEXL_FORMAT_B5G6R5},
                                   {9, DTEXL_FORMAT_L8},
                                   {10, DTEXL_FORMAT_A8},
                                   {12, DTEXL_FORMAT_L8A8},
                                   {16, DTEXL_FORMAT_Z16},
                                   {18, DTEXL_FORMAT_Z32F},
                                   {19, DTEXL_FORMAT_Z24S8},
                                   {20, DTEXL_FORMAT_S8Z24},
                                   {21, DTEXL_FORMAT_Z24X8},
                                   {28, DTEXL_FORMAT_R32F},
                                   {29, DTEXL_FORMAT_RG32F},
                                   {31, DTEXL_FORMAT_RGBA32F},
                                   {48, DTEXL_FORMAT_R16},
                                   {49, DTEXL_FORMAT_RG16},
                                   {51, DTEXL_FORMAT_RGBA16},
                                   {64, DTEXL_FORMAT_R8},
                                   {65, DTEXL_FORMAT_RG8},
                                   {67, DTEXL_FORMAT_RGBA8},
                                   {91, DTEXL_FORMAT_R16F},
                                   {92, DTEXL_FORMAT_RG16F},
                                   {94, DTEXL_FORMAT_RGBA16F},
                                   {100, DTEXL_FORMAT_BGRA8_SRGB},
                                   {101, DTEXL_FORMAT_BGRX8_SRGB},
                                   {104, DTEXL_FORMAT_RGBA8_SRGB},
                                   {122, DTEXL_FORMAT_B5G5R5X1},
                                   {134, DTEXL_FORMAT_RGBX8},
                                   {135, DTEXL_FORMAT_B4G4R4X4},
                                   {230, DTEXL_FORMAT_RGBX8_SRGB},
                                   {234, DTEXL_FORMAT_RGBX16},
                                   {236, DTEXL_FORMAT_RGBX16F},
                                   {239, DTEXL_FORMAT_RGBX32F},
                                   {8, DTEXL_FORMAT_RGB10A2},
                                   {13, DTEXL_FORMAT_L16},
                                   {56, DTEXL_FORMAT_R16_SNORM},
                                   {57, DTEXL_FORMAT_RG16_SNORM},
                                   {59, DTEXL_FORMAT_RGBA16_SNORM},
                                   {74, DTEXL_FORMAT_R8_SNORM},
                                   {75, DTEXL_FORMAT_RG8_SNORM},
                                   {77, DTEXL_FORMAT_RGBA8_SNORM},
                                   {95, DTEXL_FORMAT_L8_SRGB},
                                   {96, DTEXL_FORMAT_L8A8_SRGB},
                                   {124, DTEXL_FORMAT_R11G11B10F},
                                   {125, DTEXL_FORMAT_RGB9E5},
                                   {126, DTEXL_FORMAT_Z32F_S8X24},
                                   {140, DTEXL_FORMAT_L16A16},
                                   {141, DTEXL_FORMAT_A16},
                                   {147, DTEXL_FORMAT_A8_SNORM},
                                   {148, DTEXL_FORMAT_L8_SNORM},
                                   {149, DTEXL_FORMAT_L8A8_SNORM},
                                   {151, DTEXL_FORMAT_A16_SNORM},
                                   {152, DTEXL_FORMAT_L16_SNORM},
                                   {153, DTEXL_FORMAT_L16A16_SNORM},
                                   {155, DTEXL_FORMAT_A16F},
                                   {156, DTEXL_FORMAT_L16F},
                                   {157, DTEXL_FORMAT_L16A16F},
                                   {159, DTEXL_FORMAT_A32F},
                                   {160, DTEXL_FORMAT_L32F},
                                   {161, DTEXL_FORMAT_L32A32F},
                                   {177, DTEXL_FORMAT_R8_UINT},
                                   {178, DTEXL_FORMAT_RG8_UINT},
                                   {180, DTEXL_FORMAT_RGBA8_UINT},
                                   {181, DTEXL_FORMAT_R8_SINT},
                                   {182, DTEXL_FORMAT_RG8_SINT},
                                   {184, DTEXL_FORMAT_RGBA8_SINT},
                                   {185, DTEXL_FORMAT_R16_UINT},
                                   {186, DTEXL_FORMAT_RG16_UINT},
                                   {188, DTEXL_FORMAT_RGBA16_UINT},
                                   {189, DTEXL_FORMAT_R16_SINT},
                                   {190, DTEXL_FORMAT_RG16_SINT},
                                   {192, DTEXL_FORMAT_RGBA16_SINT},
                                   {193, DTEXL_FORMAT_R32_UINT},
                                   {194, DTEXL_FORMAT_RG32_UINT},
                                   {196, DTEXL_FORMAT_RGBA32_UINT},
                                   {197, DTEXL_FORMAT_R32_SINT},
                                   {198, DTEXL_FORMAT_RG32_SINT},
                                   {200, DTEXL_FORMAT_RGBA32_SINT},
                                   {229, DTEXL_FORMAT_RGBX8_SNORM},
                                   {231, DTEXL_FORMAT_RGBX8_UINT},
                                   {232, DTEXL_FORMAT_RGBX8_SINT},
                                   {235, DTEXL_FORMAT_RGBX16_SNORM},
                                   {237, DTEXL_FORMAT_RGBX16_UINT},
                                   {238, DTEXL_FORMAT_RGBX16_SINT},
                                   {240, DTEXL_FORMAT_RGBX32_UINT},
                                   {241, DTEXL_FORMAT_RGBX32_SINT},
                                   {253, DTEXL_FORMAT_RGB10A2_UINT},
                                   {308, DTEXL_FORMAT_RGB10X2}};

/// Mesa would unpack a missing family, and send its texels at several times their size.
constexpr ImageFormat compressed[] = {{105, DTEXL_FORMAT_DXT1_RGB},
                                      {106, DTEXL_FORMAT_DXT1_RGBA},
                                      {107, DTEXL_FORMAT_DXT3},
                                      {108, DTEXL_FORMAT_DXT5},
                                      {109, DTEXL_FORMAT_DXT1_RGB_SRGB},
                                      {110, DTEXL_FORMAT_DXT1_RGBA_SRGB},
                                      {111, DTEXL_FORMAT_DXT3_SRGB},
                                      {112, DTEXL_FORMAT_DXT5_SRGB},
                                      {113, DTEXL_FORMAT_RGTC1},
                                      {114, DTEXL_FORMAT_RGTC1_SNORM},
                                      {115, DTEXL_FORMAT_RGTC2},
                                      {116, DTEXL_FORMAT_RGTC2_SNORM},
                                      {226, DTEXL_FORMAT_ETC1},
                                      {269, DTEXL_FORMAT_ETC2_RGB8},
                                      {270, DTEXL_FORMAT_ETC2_RGB8_SRGB},
                                      {271, DTEXL_FORMAT_ETC2_RGB8A1},
                                      {272, DTEXL_FORMAT_ETC2_RGB8A1_SRGB},
                                      {273, DTEXL_FORMAT_ETC2_RGBA8},
                                      {274, DTEXL_FORMAT_ETC2_RGBA8_SRGB},
                                      {275, DTEXL_FORMAT_EAC_R11},
                                      {276, DTEXL_FORMAT_EAC_R11_SNORM},
                                      {277, DTEXL_FORMAT_EAC_RG11},
                                      {278, DTEXL_FORMAT_EAC_RG11_SNORM},
                                      {279, DTEXL_FORMAT_ASTC_4X4},
                                      {280, DTEXL_FORMAT_ASTC_5X4},
                                      {281, DTEXL_FORMAT_ASTC_5X5},
                                      {282, DTEXL_FORMAT_ASTC_6X5},
                                      {283, DTEXL_FORMAT_ASTC_6X6},
                                      {284, DTEXL_FORMAT_ASTC_8X5},
                                      {285, DTEXL_FORMAT_ASTC_8X6},
                                      {286, DTEXL_FORMAT_ASTC_8X8},
                                      {287, DTEXL_FORMAT_ASTC_10X5},
                                      {288, DTEXL_FORMAT_ASTC_10X6},
                                      {289, DTEXL_FORMAT_ASTC_10X8},
                                      {290, DTEXL_FORMAT_ASTC_10X10},
                                      {291, DTEXL_FORMAT_ASTC_12X10},
                                      {292, DTEXL_FORMAT_ASTC_12X12},
                                      {293, DTEXL_FORMAT_ASTC_4X4_SRGB},
                                      {294, DTEXL_FORMAT_ASTC_5X4_SRGB},
                                      {295, DTEXL_FORMAT_ASTC_5X5_SRGB},
                                      {296, DTEXL_FORMAT_ASTC_6X5_SRGB},
                                      {297, DTEXL_FORMAT_ASTC_6X6_SRGB},
                                      {298, DTEXL_FORMAT_ASTC_8X5_SRGB},
                                      {299, DTEXL_FORMAT_ASTC_8X6_SRGB},
                                      {300, DTEXL_FORMAT_ASTC_8X8_SRGB},
                                      {301, DTEXL_FORMAT_ASTC_10X5_SRGB},
                                      {302, DTEXL_FORMAT_ASTC_10X6_SRGB},
                                      {303, DTEXL_FORMAT_ASTC_10X8_SRGB},
                                      {304, DTEXL_FORMAT_ASTC_10X10_SRGB},
                                      {305, DTEXL_FORMAT_ASTC_12X10_SRGB},
                                      {306, DTEXL_FORMAT_ASTC_12X12_SRGB}};

constexpr ImageFormat intensities[] = {
    {11, DTEXL_FORMAT_R8}, {142, DTEXL_FORMAT_R16}, {158, DTEXL_FORMAT_R16F}, {162, DTEXL_FORMAT_R32F}};

constexpr auto scaled = DTEXL_CONVERT_SCALED;
constexpr auto normalized = DTEXL_CONVERT_NORMALIZED;
constexpr auto integer = DTEXL_CONVERT_INTEGER;

struct VertexFormat {
  std::uint32_t number;
  std::uint8_t type, conversion;
  bool swap_red_blue = false;
};

/// Each is the first of four numbers, for one to four components.
constexpr VertexFormat vertex_families[] = {
    {24, DTEXL_COMPONENT_F64, scaled},     {28, DTEXL_COMPONENT_F32, scaled},
    {32, DTEXL_COMPONENT_U32, normalized}, {36, DTEXL_COMPONENT_U32, scaled},
    {40, DTEXL_COMPONENT_S32, normalized}, {44, DTEXL_COMPONENT_S32, scaled},
    {48, DTEXL_COMPONENT_U16, normalized}, {52, DTEXL_COMPONENT_U16, scaled},
    {56, DTEXL_COMPONENT_S16, normalized}, {60, DTEXL_COMPONENT_S16, scaled},
    {64, DTEXL_COMPONENT_U8, normalized},  {69, DTEXL_COMPONENT_U8, scaled},
    {74, DTEXL_COMPONENT_S8, normalized},  {82, DTEXL_COMPONENT_S8, scaled},
    {87, DTEXL_COMPONENT_FIXED, scaled},   {91, DTEXL_COMPONENT_F16, scaled},
    {177, DTEXL_COMPONENT_U8, integer},    {181, DTEXL_COMPONENT_S8, integer},
    {185, DTEXL_COMPONENT_U16, integer},   {189, DTEXL_COMPONENT_S16, integer},
    {193, DTEXL_COMPONENT_U32, integer},   {197, DTEXL_COMPONENT_S32, integer}};

/// Four components in one word.
constexpr VertexFormat packed_vertex_formats[] = {
    {1, DTEXL_COMPONENT_U8, normalized, true},           {8, DTEXL_COMPONENT_U10_10_10_2, normalized},
    {123, DTEXL_COMPONENT_U10_10_10_2, scaled},          {131, DTEXL_COMPONENT_U10_10_10_2, normalized, true},
    {172, DTEXL_COMPONENT_S10_10_10_2, scaled},          {173, DTEXL_COMPONENT_S10_10_10_2, normalized},
    {174, DTEXL_COMPONENT_U10_10_10_2, scaled, true},    {175, DTEXL_COMPONENT_S10_10_10_2, scaled, true},
    {176, DTEXL_COMPONENT_S10_10_10_2, normalized, true}};

}  // namespace

std::span<const ImageFormat> image_formats() {
  static const std::vector<ImageFormat> all = [] {
    std::vector rows(std::begin(offered), std::end(offered));
    rows.insert(rows.end(), std::begin(compressed), std::end(compressed));
    return rows;
  }();
  return all;
}

dtexl_format image_format(std::uint32_t number) {
  for (const ImageFormat& row : image_formats())
    if (row.number == number) return row.format;
  unsupported(fmt::format("image format {}", number));
}

dtexl_format buffer_format(std::uint32_t number, dtexl_view& view) {
  constexpr std::uint8_t r = DTEXL_SWIZZLE_R, g = DTEXL_SWIZZLE_G, zero = DTEXL_SWIZZLE_ZERO,
                         one = DTEXL_SWIZZLE_ONE;
  enum Kind : std::uint8_t { alpha, intensity, luminance, luminance_alpha };
  constexpr std::uint8_t swizzles[][4] = {{zero, zero, zero, r}, {r, r, r, r}, {r, r, r, one}, {r, r, r, g}};
  const auto read_as = [&](unsigned kind, dtexl_format format) {
    for (std::uint8_t& source : view.swizzle)
      if (source <= DTEXL_SWIZZLE_A) source = swizzles[kind][source];
    return format;
  };
  for (const ImageFormat& row : intensities)
    if (row.number == number) return read_as(intensity, row.format);
  // Each type of integer has four numbers among the kinds, and four for one to four channels.
  constexpr std::uint32_t first_of_kinds = 201, first_of_channels = 177, types = 6;
  const std::uint32_t type = (number - first_of_kinds) / 4, kind = (number - first_of_kinds) % 4;
  if (type >= types) return image_format(number);
  return read_as(kind, image_format(first_of_channels + 4 * type + (kind == luminance_alpha ? 1 : 0)));
}

dtexl_attribute_format vertex_format(std::uint32_t number) {
  for (const VertexFormat& row : vertex_families)
    if (number - row.number < 4)
      return {row.type, static_cast<std::uint8_t>(number - row.number + 1), row.conversion};
  for (const VertexFormat& row : packed_vertex_formats)
    if (number == row.number) return {row.type, 4, row.conversion, row.swap_red_blue};
  unsupported(fmt::format("vertex format {}", number));
}

std::uint32_t vertex_bytes(const dtexl_attribute_format& format) {
  switch (format.type) {
    case DTEXL_COMPONENT_F64: return 8 * format.components;
    case DTEXL_COMPONENT_F16:
    case DTEXL_COMPONENT_U16:
    case DTEXL_COMPONENT_S16: return 2 * format.components;
    case DTEXL_COMPONENT_U8:
    case DTEXL_COMPONENT_S8: return format.components;
    case DTEXL_COMPONENT_U10_10_10_2:
    case DTEXL_COMPONENT_S10_10_10_2: return 4;
    default: return 4 * format.components;
  }
}

}  // namespace dtexl::virgl
