/* How images and samplers are described to the GPU, and where each texel lies in memory.
 * Plain, freestanding C. All fields are little-endian, and no struct has hidden padding. */
#ifndef DTEXL_MODELS_TEXTURE_IMAGE_H
#define DTEXL_MODELS_TEXTURE_IMAGE_H

#include <stdint.h>

enum {
  DTEXL_LINE_BYTES = 64,
  DTEXL_MAX_IMAGE_SIZE = 16384, /* texels along a side */
  DTEXL_MAX_BUFFER_TEXELS = 1 << 24,
  DTEXL_MAX_IMAGE_LAYERS = 2048,
  DTEXL_MAX_IMAGE_LEVELS = 15,
  DTEXL_MAX_ANISOTROPY = 16,
  DTEXL_MAX_FRACTION_BITS = 12
};

/* The high byte is the size of a texel. Channels are named from the lowest bit up; X is unused.
 * Programs, borders and clears hold the channels of a UINT or SINT format as 32-bit integers. */
enum dtexl_format {
  DTEXL_FORMAT_NONE = 0,
  DTEXL_FORMAT_R8 = 0x0101,
  DTEXL_FORMAT_A8 = 0x0102,
  DTEXL_FORMAT_L8 = 0x0103,
  DTEXL_FORMAT_R8_SNORM = 0x0104,
  DTEXL_FORMAT_R8_UINT = 0x0105,
  DTEXL_FORMAT_R8_SINT = 0x0106,
  DTEXL_FORMAT_L8_SRGB = 0x0107,
  DTEXL_FORMAT_A8_SNORM = 0x0108,
  DTEXL_FORMAT_L8_SNORM = 0x0109,
  DTEXL_FORMAT_RG8 = 0x0201,
  DTEXL_FORMAT_L8A8 = 0x0202,
  DTEXL_FORMAT_B5G6R5 = 0x0203,
  DTEXL_FORMAT_B5G5R5A1 = 0x0204,
  DTEXL_FORMAT_B4G4R4A4 = 0x0205,
  DTEXL_FORMAT_Z16 = 0x0206,
  DTEXL_FORMAT_B5G5R5X1 = 0x0207,
  DTEXL_FORMAT_B4G4R4X4 = 0x0208,
  DTEXL_FORMAT_R16 = 0x0209,
  DTEXL_FORMAT_R16F = 0x020a,
  DTEXL_FORMAT_RG8_SNORM = 0x020b,
  DTEXL_FORMAT_R16_SNORM = 0x020c,
  DTEXL_FORMAT_RG8_UINT = 0x020d,
  DTEXL_FORMAT_R16_UINT = 0x020e,
  DTEXL_FORMAT_RG8_SINT = 0x020f,
  DTEXL_FORMAT_R16_SINT = 0x0210,
  DTEXL_FORMAT_L8A8_SRGB = 0x0211,
  DTEXL_FORMAT_A16 = 0x0212,
  DTEXL_FORMAT_L16 = 0x0213,
  DTEXL_FORMAT_A16F = 0x0214,
  DTEXL_FORMAT_L16F = 0x0215,
  DTEXL_FORMAT_L8A8_SNORM = 0x0216,
  DTEXL_FORMAT_A16_SNORM = 0x0217,
  DTEXL_FORMAT_L16_SNORM = 0x0218,
  DTEXL_FORMAT_RGBA8 = 0x0401,
  DTEXL_FORMAT_RGBX8 = 0x0402,
  DTEXL_FORMAT_BGRA8 = 0x0403,
  DTEXL_FORMAT_BGRX8 = 0x0404,
  DTEXL_FORMAT_RGBA8_SRGB = 0x0405,
  DTEXL_FORMAT_RGBX8_SRGB = 0x0406,
  DTEXL_FORMAT_BGRA8_SRGB = 0x0407,
  DTEXL_FORMAT_BGRX8_SRGB = 0x0408,
  DTEXL_FORMAT_Z24X8 = 0x0409,
  DTEXL_FORMAT_Z24S8 = 0x040a,
  DTEXL_FORMAT_S8Z24 = 0x040b,
  DTEXL_FORMAT_Z32F = 0x040c,
  DTEXL_FORMAT_RG16 = 0x040d,
  DTEXL_FORMAT_RG16F = 0x040e,
  DTEXL_FORMAT_R32F = 0x040f,
  DTEXL_FORMAT_RGBX8_SNORM = 0x0410,
  DTEXL_FORMAT_RGBA8_SNORM = 0x0411,
  DTEXL_FORMAT_RG16_SNORM = 0x0412,
  DTEXL_FORMAT_RGBX8_UINT = 0x0413,
  DTEXL_FORMAT_RGBA8_UINT = 0x0414,
  DTEXL_FORMAT_RG16_UINT = 0x0415,
  DTEXL_FORMAT_R32_UINT = 0x0416,
  DTEXL_FORMAT_RGBX8_SINT = 0x0417,
  DTEXL_FORMAT_RGBA8_SINT = 0x0418,
  DTEXL_FORMAT_RG16_SINT = 0x0419,
  DTEXL_FORMAT_R32_SINT = 0x041a,
  DTEXL_FORMAT_RGB10A2 = 0x041b,
  DTEXL_FORMAT_RGB10X2 = 0x041c,
  DTEXL_FORMAT_RGB10A2_UINT = 0x041d,
  DTEXL_FORMAT_R11G11B10F = 0x041e,
  DTEXL_FORMAT_RGB9E5 = 0x041f,
  DTEXL_FORMAT_L16A16 = 0x0420,
  DTEXL_FORMAT_L16A16F = 0x0421,
  DTEXL_FORMAT_A32F = 0x0422,
  DTEXL_FORMAT_L32F = 0x0423,
  DTEXL_FORMAT_L16A16_SNORM = 0x0424,
  DTEXL_FORMAT_RGBA16 = 0x0801,
  DTEXL_FORMAT_RGBA16F = 0x0802,
  DTEXL_FORMAT_RGBX16 = 0x0803,
  DTEXL_FORMAT_RGBX16F = 0x0804,
  DTEXL_FORMAT_RG32F = 0x0805,
  DTEXL_FORMAT_RGBX16_SNORM = 0x0806,
  DTEXL_FORMAT_RGBA16_SNORM = 0x0807,
  DTEXL_FORMAT_RGBX16_UINT = 0x0808,
  DTEXL_FORMAT_RGBA16_UINT = 0x0809,
  DTEXL_FORMAT_RG32_UINT = 0x080a,
  DTEXL_FORMAT_RGBX16_SINT = 0x080b,
  DTEXL_FORMAT_RGBA16_SINT = 0x080c,
  DTEXL_FORMAT_RG32_SINT = 0x080d,
  DTEXL_FORMAT_Z32F_S8X24 = 0x080e,
  DTEXL_FORMAT_L32A32F = 0x080f,
  DTEXL_FORMAT_RGBA32F = 0x1001,
  DTEXL_FORMAT_RGBX32F = 0x1002,
  DTEXL_FORMAT_RGBX32_UINT = 0x1003,
  DTEXL_FORMAT_RGBA32_UINT = 0x1004,
  DTEXL_FORMAT_RGBX32_SINT = 0x1005,
  DTEXL_FORMAT_RGBA32_SINT = 0x1006,

  /* Compressed, and only for sampling. Bit 7 is set, and the high byte is the size of a block of 4x4. */
  DTEXL_FORMAT_ETC1 = 0x0880,
  DTEXL_FORMAT_ETC2_RGB8 = 0x0881,
  DTEXL_FORMAT_ETC2_RGB8_SRGB = 0x0882,
  DTEXL_FORMAT_ETC2_RGB8A1 = 0x0883,
  DTEXL_FORMAT_ETC2_RGB8A1_SRGB = 0x0884,
  DTEXL_FORMAT_EAC_R11 = 0x0885,
  DTEXL_FORMAT_EAC_R11_SNORM = 0x0886,
  DTEXL_FORMAT_DXT1_RGB = 0x0887,
  DTEXL_FORMAT_DXT1_RGB_SRGB = 0x0888,
  DTEXL_FORMAT_DXT1_RGBA = 0x0889,
  DTEXL_FORMAT_DXT1_RGBA_SRGB = 0x088a,
  DTEXL_FORMAT_RGTC1 = 0x088b,
  DTEXL_FORMAT_RGTC1_SNORM = 0x088c,
  DTEXL_FORMAT_ETC2_RGBA8 = 0x1080,
  DTEXL_FORMAT_ETC2_RGBA8_SRGB = 0x1081,
  DTEXL_FORMAT_EAC_RG11 = 0x1082,
  DTEXL_FORMAT_EAC_RG11_SNORM = 0x1083,
  DTEXL_FORMAT_DXT3 = 0x1084,
  DTEXL_FORMAT_DXT3_SRGB = 0x1085,
  DTEXL_FORMAT_DXT5 = 0x1086,
  DTEXL_FORMAT_DXT5_SRGB = 0x1087,
  DTEXL_FORMAT_RGTC2 = 0x1088,
  DTEXL_FORMAT_RGTC2_SNORM = 0x1089,
  /* Bit 6 is set too, and the lowest four bits give the shape of a block. LDR only. */
  DTEXL_FORMAT_ASTC_4X4 = 0x10c0,
  DTEXL_FORMAT_ASTC_5X4 = 0x10c1,
  DTEXL_FORMAT_ASTC_5X5 = 0x10c2,
  DTEXL_FORMAT_ASTC_6X5 = 0x10c3,
  DTEXL_FORMAT_ASTC_6X6 = 0x10c4,
  DTEXL_FORMAT_ASTC_8X5 = 0x10c5,
  DTEXL_FORMAT_ASTC_8X6 = 0x10c6,
  DTEXL_FORMAT_ASTC_8X8 = 0x10c7,
  DTEXL_FORMAT_ASTC_10X5 = 0x10c8,
  DTEXL_FORMAT_ASTC_10X6 = 0x10c9,
  DTEXL_FORMAT_ASTC_10X8 = 0x10ca,
  DTEXL_FORMAT_ASTC_10X10 = 0x10cb,
  DTEXL_FORMAT_ASTC_12X10 = 0x10cc,
  DTEXL_FORMAT_ASTC_12X12 = 0x10cd,
  DTEXL_FORMAT_ASTC_4X4_SRGB = 0x10d0,
  DTEXL_FORMAT_ASTC_5X4_SRGB = 0x10d1,
  DTEXL_FORMAT_ASTC_5X5_SRGB = 0x10d2,
  DTEXL_FORMAT_ASTC_6X5_SRGB = 0x10d3,
  DTEXL_FORMAT_ASTC_6X6_SRGB = 0x10d4,
  DTEXL_FORMAT_ASTC_8X5_SRGB = 0x10d5,
  DTEXL_FORMAT_ASTC_8X6_SRGB = 0x10d6,
  DTEXL_FORMAT_ASTC_8X8_SRGB = 0x10d7,
  DTEXL_FORMAT_ASTC_10X5_SRGB = 0x10d8,
  DTEXL_FORMAT_ASTC_10X6_SRGB = 0x10d9,
  DTEXL_FORMAT_ASTC_10X8_SRGB = 0x10da,
  DTEXL_FORMAT_ASTC_10X10_SRGB = 0x10db,
  DTEXL_FORMAT_ASTC_12X10_SRGB = 0x10dc,
  DTEXL_FORMAT_ASTC_12X12_SRGB = 0x10dd
};

enum dtexl_image_kind {
  DTEXL_IMAGE_2D,
  DTEXL_IMAGE_1D,
  DTEXL_IMAGE_3D,   /* its layers are slices, and halve with each level */
  DTEXL_IMAGE_CUBE, /* six layers: +X, -X, +Y, -Y, +Z, -Z */
  DTEXL_IMAGE_1D_ARRAY,
  DTEXL_IMAGE_2D_ARRAY,
  DTEXL_IMAGE_BUFFER /* one linear row of up to DTEXL_MAX_BUFFER_TEXELS; its sampler is ignored */
};

enum dtexl_layout {
  DTEXL_LAYOUT_MORTON, /* square blocks in rows, each in Morton order: a line holds 4x4 RGBA8 texels */
  DTEXL_LAYOUT_LINEAR  /* rows, with a pitch that is a multiple of a line */
};

/* Changes only which lines a texture read touches, not how the texels are stored. It has no effect on an
 * image whose format is compressed. */
enum dtexl_compression {
  DTEXL_UNCOMPRESSED,
  DTEXL_BLOCKS_4X4_64_BITS,
  DTEXL_BLOCKS_4X4_128_BITS,
  DTEXL_BLOCKS_6X6_128_BITS,
  DTEXL_BLOCKS_8X8_128_BITS
};

/* Levels follow each other from level 0, and each holds its layers in order. */
typedef struct dtexl_image {
  uint64_t address; /* a multiple of a line */
  uint32_t width, height, layers;
  uint16_t format;
  uint8_t kind, layout;
  uint32_t levels;
  uint8_t compression;
  uint8_t reserved[3];
} dtexl_image;

enum dtexl_wrap {
  DTEXL_WRAP_REPEAT,
  DTEXL_WRAP_CLAMP, /* OpenGL's GL_CLAMP: filtering reaches half way into the border */
  DTEXL_WRAP_CLAMP_TO_EDGE,
  DTEXL_WRAP_CLAMP_TO_BORDER,
  DTEXL_WRAP_MIRROR_REPEAT,
  DTEXL_WRAP_MIRROR_CLAMP,
  DTEXL_WRAP_MIRROR_CLAMP_TO_EDGE,
  DTEXL_WRAP_MIRROR_CLAMP_TO_BORDER
};

enum dtexl_filter { DTEXL_FILTER_NEAREST, DTEXL_FILTER_LINEAR };
enum dtexl_mip_filter { DTEXL_MIP_NONE, DTEXL_MIP_NEAREST, DTEXL_MIP_LINEAR };

/* One bit each for passing when the new value is less than, equal to and greater than the stored one. */
enum dtexl_compare {
  DTEXL_COMPARE_NEVER,
  DTEXL_COMPARE_LESS,
  DTEXL_COMPARE_EQUAL,
  DTEXL_COMPARE_LEQUAL,
  DTEXL_COMPARE_GREATER,
  DTEXL_COMPARE_NOTEQUAL,
  DTEXL_COMPARE_GEQUAL,
  DTEXL_COMPARE_ALWAYS
};

enum dtexl_swizzle {
  DTEXL_SWIZZLE_R,
  DTEXL_SWIZZLE_G,
  DTEXL_SWIZZLE_B,
  DTEXL_SWIZZLE_A,
  DTEXL_SWIZZLE_ZERO,
  DTEXL_SWIZZLE_ONE
};

typedef struct dtexl_sampler {
  uint8_t wrap[3];
  uint8_t max_anisotropy; /* 0 or 1: off */
  uint8_t min_filter, mag_filter, mip_filter;
  uint8_t seamless_cube;
  uint8_t compare_enable, compare;
  uint8_t fraction_bits; /* not 0: formats of linear 8-bit channels are filtered in fixed point */
  uint8_t reserved;
  float lod_bias, min_lod, max_lod;
  float border[4];
} dtexl_sampler;

/* The part of an image that a shader sees. A depth format reads as (z, z, z, 1) before the swizzle. */
typedef struct dtexl_view {
  uint8_t swizzle[4];
  uint16_t first_level, last_level;
  uint32_t first_layer, last_layer; /* arrays and cubes; a 3D image is seen whole */
} dtexl_view;

/* A slot whose image has no format is unbound, and reads as (0, 0, 0, 1). */
typedef struct dtexl_texture {
  dtexl_image image;
  dtexl_view view;
  dtexl_sampler sampler;
} dtexl_texture;

/* Where one level lies. A texel is at
 * address + layer * layer_bytes + dtexl_row_offset(y) + dtexl_column_offset(x).
 * A compressed format has a compressed block in the place of each texel, and x and y count those. */
typedef struct dtexl_level {
  uint64_t address;
  uint64_t layer_bytes; /* a multiple of a line */
  uint32_t width, height, layers;
  uint32_t texel_bytes;
  uint32_t block_shift;   /* a block is 1 << block_shift texels on a side; 0 in the linear layout */
  uint32_t pitch_bytes;   /* from one row of blocks to the next */
  uint32_t columns, rows; /* the width and height, in compressed blocks if the format has them */
} dtexl_level;

static inline uint32_t dtexl_texel_bytes(uint32_t format) { return format >> 8; }

static inline uint32_t dtexl_is_compressed(uint32_t format) { return format >> 7 & 1; }

/* The texels that a compressed block covers along x (axis 0) or y (axis 1). 1 for any other format. */
static inline uint32_t dtexl_block_texels(uint32_t format, uint32_t axis) {
  static const uint8_t astc[2][16] = {{4, 5, 5, 6, 6, 8, 8, 8, 10, 10, 10, 10, 12, 12, 1, 1},
                                      {4, 4, 5, 5, 6, 5, 6, 8, 5, 6, 8, 10, 10, 12, 1, 1}};
  if (!dtexl_is_compressed(format)) return 1;
  return format & 0x40 ? astc[axis][format & 0xf] : 4;
}

/* How many such blocks it takes to cover `texels`. */
static inline uint32_t dtexl_blocks_over(uint32_t format, uint32_t axis, uint32_t texels) {
  if (!dtexl_is_compressed(format) || texels == 0) return texels;
  return (texels - 1) / dtexl_block_texels(format, axis) + 1;
}

static inline uint32_t dtexl_minify(uint32_t size, uint32_t level) {
  return size >> level ? size >> level : 1;
}

/* Moves bit i of an 8-bit value to bit 2i. */
static inline uint32_t dtexl_spread_bits(uint32_t value) {
  value = (value | value << 4) & 0x0f0fU;
  value = (value | value << 2) & 0x3333U;
  return (value | value << 1) & 0x5555U;
}

/* Level `image->levels` starts where the image ends. */
static inline dtexl_level dtexl_image_level(const dtexl_image* image, uint32_t index) {
  dtexl_level level = {image->address, 0, 0, 0, 0, dtexl_texel_bytes(image->format), 0, 0, 0, 0};
  for (uint32_t i = 0; i <= index; ++i) {
    level.address += level.layer_bytes * level.layers;
    level.width = dtexl_minify(image->width, i);
    level.height = dtexl_minify(image->height, i);
    level.layers = image->kind == DTEXL_IMAGE_3D ? dtexl_minify(image->layers, i) : image->layers;
    level.columns = dtexl_blocks_over(image->format, 0, level.width);
    level.rows = dtexl_blocks_over(image->format, 1, level.height);
    /* Blocks are as large as the shorter side, from a line up to 256 texels, which bounds the padding. */
    uint32_t shift = 0;
    if (image->layout == DTEXL_LAYOUT_MORTON) {
      const uint32_t shorter = level.columns < level.rows ? level.columns : level.rows;
      while (shift < 8 && (1U << shift < shorter || level.texel_bytes << 2 * shift < DTEXL_LINE_BYTES))
        ++shift;
    }
    const uint32_t row_bytes = (((level.columns - 1) >> shift) + 1) * level.texel_bytes << 2 * shift;
    level.block_shift = shift;
    level.pitch_bytes = (row_bytes + DTEXL_LINE_BYTES - 1) / DTEXL_LINE_BYTES * DTEXL_LINE_BYTES;
    level.layer_bytes = (uint64_t)level.pitch_bytes * (((level.rows - 1) >> shift) + 1);
  }
  return level;
}

static inline uint64_t dtexl_image_bytes(const dtexl_image* image) {
  return dtexl_image_level(image, image->levels).address - image->address;
}

static inline uint32_t dtexl_column_offset(const dtexl_level* level, uint32_t x) {
  const uint32_t shift = level->block_shift;
  return ((x >> shift << 2 * shift) + dtexl_spread_bits(x & ((1U << shift) - 1))) * level->texel_bytes;
}

static inline uint64_t dtexl_row_offset(const dtexl_level* level, uint32_t y) {
  const uint32_t shift = level->block_shift;
  return (uint64_t)(y >> shift) * level->pitch_bytes +
         2 * dtexl_spread_bits(y & ((1U << shift) - 1)) * level->texel_bytes;
}

#endif
