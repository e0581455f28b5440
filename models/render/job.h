/* The job format: what software puts in memory for the GPU to draw.
 * Plain, freestanding C. All fields are little-endian, and no struct has hidden padding.
 * Window coordinates start at the first texel in memory, which is the top left of a displayed frame. */
#ifndef DTEXL_MODELS_RENDER_JOB_H
#define DTEXL_MODELS_RENDER_JOB_H

#include <stdint.h>

#include "models/texture/image.h"

enum {
  DTEXL_JOB_MAGIC = 0x4a585444, /* "DTXJ" */
  DTEXL_JOB_VERSION = 1,
  DTEXL_MAX_COLOR_TARGETS = 8,
  DTEXL_MAX_CLIP_PLANES = 8,
  DTEXL_MAX_ATTRIBUTES = 32,
  DTEXL_MAX_TEXTURES = 32,
  DTEXL_MAX_CONSTANT_BUFFERS = 16,
  DTEXL_MAX_STREAM_BUFFERS = 4,
  DTEXL_MAX_STREAM_OUTPUTS = 128,
  DTEXL_INSTRUCTION_BYTES = 16 /* what an instruction takes in the instruction cache */
};

typedef struct dtexl_range {
  uint64_t address, bytes;
} dtexl_range;

enum dtexl_cull { DTEXL_CULL_NONE, DTEXL_CULL_FRONT, DTEXL_CULL_BACK, DTEXL_CULL_BOTH };
enum dtexl_fill { DTEXL_FILL_SOLID, DTEXL_FILL_LINES, DTEXL_FILL_POINTS };

enum dtexl_raster_flag {
  DTEXL_RASTER_FRONT_CCW = 1 << 0,        /* counter-clockwise as displayed, with y down */
  DTEXL_RASTER_BOTTOM_EDGE_RULE = 1 << 1, /* bottom edges own their pixels, instead of top edges */
  DTEXL_RASTER_INTEGER_CENTERS = 1 << 2,  /* pixel centres are at whole coordinates, not at halves */
  DTEXL_RASTER_FLAT_COLORS = 1 << 3,
  DTEXL_RASTER_FIRST_PROVOKES = 1 << 4, /* flat values come from the first vertex, not the last */
  DTEXL_RASTER_TWO_SIDED_COLORS = 1 << 5,
  DTEXL_RASTER_CLAMP_VERTEX_COLORS = 1 << 6,
  DTEXL_RASTER_CLAMP_FRAGMENT_COLORS = 1 << 7,
  DTEXL_RASTER_SCISSOR = 1 << 8,
  DTEXL_RASTER_DEPTH_CLAMP = 1 << 9, /* instead of clipping to the near and far planes */
  DTEXL_RASTER_HALF_Z = 1 << 10,     /* the near plane is z = 0, not z = -w */
  DTEXL_RASTER_DISCARD = 1 << 11,
  DTEXL_RASTER_OFFSET_SOLID = 1 << 12, /* polygon offset, for each way of filling a polygon */
  DTEXL_RASTER_OFFSET_LINES = 1 << 13,
  DTEXL_RASTER_OFFSET_POINTS = 1 << 14,
  DTEXL_RASTER_POLYGON_STIPPLE = 1 << 15,
  DTEXL_RASTER_LINE_STIPPLE = 1 << 16,
  DTEXL_RASTER_LINE_LAST_PIXEL = 1 << 17,
  DTEXL_RASTER_LINE_SMOOTH = 1 << 18,
  DTEXL_RASTER_POINT_SMOOTH = 1 << 19,
  DTEXL_RASTER_POINT_SIZE_PER_VERTEX = 1 << 20,
  DTEXL_RASTER_POINT_SPRITES = 1 << 21,
  DTEXL_RASTER_SPRITE_ORIGIN_BOTTOM = 1 << 22
};

typedef struct dtexl_raster_state {
  uint32_t flags;
  uint8_t cull, fill_front, fill_back;
  uint8_t clip_planes;    /* a bit for each clip distance, or user plane, in use */
  uint32_t sprite_coords; /* a bit for each texture coordinate that a point sprite replaces */
  uint16_t line_stipple_pattern, line_stipple_repeat;
  float point_size, line_width;
  float offset_units, offset_scale, offset_clamp;
  float viewport_scale[3], viewport_offset[3]; /* window = clip / w * scale + offset */
  uint16_t scissor_min[2], scissor_max[2];     /* the maximum is exclusive */
  float user_planes[DTEXL_MAX_CLIP_PLANES][4]; /* for programs that write no clip distances */
  uint32_t polygon_stipple[32];                /* row y % 32; bit 31 is x % 32 = 0 */
} dtexl_raster_state;

enum dtexl_stencil_op {
  DTEXL_STENCIL_KEEP,
  DTEXL_STENCIL_ZERO,
  DTEXL_STENCIL_REPLACE,
  DTEXL_STENCIL_INCREMENT,
  DTEXL_STENCIL_DECREMENT,
  DTEXL_STENCIL_INCREMENT_WRAP,
  DTEXL_STENCIL_DECREMENT_WRAP,
  DTEXL_STENCIL_INVERT
};

typedef struct dtexl_stencil_state {
  uint8_t enable, compare;
  uint8_t on_fail, on_depth_fail, on_pass;
  uint8_t reference, read_mask, write_mask;
} dtexl_stencil_state;

typedef struct dtexl_test_state {
  uint8_t depth_enable, depth_write, depth_compare;
  uint8_t alpha_enable, alpha_compare;
  uint8_t reserved[3];
  float alpha_reference;
  dtexl_stencil_state stencil[2]; /* front, then back; back faces use the front's unless theirs is enabled */
} dtexl_test_state;

enum dtexl_blend_op {
  DTEXL_BLEND_ADD,
  DTEXL_BLEND_SUBTRACT,
  DTEXL_BLEND_REVERSE_SUBTRACT,
  DTEXL_BLEND_MIN,
  DTEXL_BLEND_MAX
};

/* An odd factor is one minus the factor before it. */
enum dtexl_blend_factor {
  DTEXL_FACTOR_ZERO,
  DTEXL_FACTOR_ONE,
  DTEXL_FACTOR_SRC_COLOR,
  DTEXL_FACTOR_INV_SRC_COLOR,
  DTEXL_FACTOR_SRC_ALPHA,
  DTEXL_FACTOR_INV_SRC_ALPHA,
  DTEXL_FACTOR_DST_COLOR,
  DTEXL_FACTOR_INV_DST_COLOR,
  DTEXL_FACTOR_DST_ALPHA,
  DTEXL_FACTOR_INV_DST_ALPHA,
  DTEXL_FACTOR_CONST_COLOR,
  DTEXL_FACTOR_INV_CONST_COLOR,
  DTEXL_FACTOR_CONST_ALPHA,
  DTEXL_FACTOR_INV_CONST_ALPHA,
  DTEXL_FACTOR_SRC_ALPHA_SATURATE, /* has no inverse */
  /* The second source is the program's COLOR[1]. If target 0 blends with it, no other is written. */
  DTEXL_FACTOR_SRC1_COLOR = 16,
  DTEXL_FACTOR_INV_SRC1_COLOR,
  DTEXL_FACTOR_SRC1_ALPHA,
  DTEXL_FACTOR_INV_SRC1_ALPHA
};

typedef struct dtexl_target_blend {
  uint8_t enable;
  uint8_t color_op, color_src, color_dst;
  uint8_t alpha_op, alpha_src, alpha_dst;
  uint8_t write_mask; /* bit 0 is red */
} dtexl_target_blend;

typedef struct dtexl_blend_state {
  dtexl_target_blend targets[DTEXL_MAX_COLOR_TARGETS];
  float constant[4];
  uint8_t logic_enable;
  uint8_t logic_op; /* a truth table: bit 2 * source + destination is the result */
  uint8_t reserved[2];
} dtexl_blend_state;

typedef struct dtexl_state {
  dtexl_raster_state raster;
  dtexl_test_state tests;
  dtexl_blend_state blend;
} dtexl_state;

enum dtexl_component_type {
  DTEXL_COMPONENT_F32,
  DTEXL_COMPONENT_F16,
  DTEXL_COMPONENT_F64,
  DTEXL_COMPONENT_FIXED, /* signed 16.16 */
  DTEXL_COMPONENT_U8,
  DTEXL_COMPONENT_S8,
  DTEXL_COMPONENT_U16,
  DTEXL_COMPONENT_S16,
  DTEXL_COMPONENT_U32,
  DTEXL_COMPONENT_S32,
  DTEXL_COMPONENT_U10_10_10_2,
  DTEXL_COMPONENT_S10_10_10_2
};

/* How an integer component reaches the program. */
enum dtexl_conversion { DTEXL_CONVERT_SCALED, DTEXL_CONVERT_NORMALIZED, DTEXL_CONVERT_INTEGER };

typedef struct dtexl_attribute_format {
  uint8_t type, components, conversion;
  uint8_t swap_red_blue;
  uint32_t stride;
  uint32_t instance_divisor; /* 0: one element for each vertex */
  uint32_t reserved;
} dtexl_attribute_format;

/* An element that lies past the end of `data` reads as (0, 0, 0, 1). */
typedef struct dtexl_attribute {
  dtexl_range data;
  dtexl_attribute_format format;
} dtexl_attribute;

typedef struct dtexl_stage {
  dtexl_range program;       /* TGSI text */
  uint64_t constant_buffers; /* dtexl_range[constant_buffer_count] */
  uint64_t textures;         /* dtexl_texture[texture_count]; later slots are unbound */
  uint32_t constant_buffer_count, texture_count;
} dtexl_stage;

enum dtexl_topology {
  DTEXL_TRIANGLES,
  DTEXL_TRIANGLE_STRIP,
  DTEXL_TRIANGLE_FAN,
  DTEXL_POINTS,
  DTEXL_LINES,
  DTEXL_LINE_STRIP,
  DTEXL_LINE_LOOP,
  DTEXL_QUADS,
  DTEXL_QUAD_STRIP,
  DTEXL_POLYGON,
  DTEXL_LINES_ADJACENCY, /* only a geometry program sees the adjacent vertices */
  DTEXL_LINE_STRIP_ADJACENCY,
  DTEXL_TRIANGLES_ADJACENCY,
  DTEXL_TRIANGLE_STRIP_ADJACENCY
};

enum dtexl_draw_flag {
  DTEXL_DRAW_RESTART = 1 << 0, /* restart_index starts a new strip */
  DTEXL_DRAW_UTILITY = 1 << 1  /* a clear or a blit: timed, but left out of blend.fragments */
};

typedef struct dtexl_assembly {
  uint8_t topology;
  uint8_t index_bytes; /* 1, 2 or 4; 0 without indices */
  uint16_t flags;
  uint32_t first, count; /* indices, or vertices without them */
  int32_t index_bias;
  uint32_t restart_index;
  uint32_t first_instance, instances;
  uint32_t reserved;
} dtexl_assembly;

/* Transform feedback. Each vertex of each primitive takes `stride` bytes of a buffer. A primitive that does
 * not fit in all the buffers goes to none. The bytes are written when the pass ends. */
typedef struct dtexl_stream_buffer {
  dtexl_range data;
  uint64_t position; /* a uint64_t that counts the bytes filled, or 0 if the buffer is absent */
  uint32_t stride, reserved;
} dtexl_stream_buffer;

/* Some components of an OUT register, of the geometry program if there is one, else of the vertex program. */
typedef struct dtexl_stream_output {
  uint8_t output, first_component, components;
  uint8_t buffer;
  uint32_t offset; /* in bytes, within the stride */
} dtexl_stream_output;

enum dtexl_query {
  DTEXL_QUERY_PASSED,    /* fragments that pass every test */
  DTEXL_QUERY_GENERATED, /* primitives, before clipping */
  DTEXL_QUERY_STREAMED,  /* primitives written to the stream buffers */
  DTEXL_QUERIES
};

/* What few draws need. */
typedef struct dtexl_extras {
  uint64_t queries[DTEXL_QUERIES]; /* each is a uint64_t that the pass adds to, or 0 */
  dtexl_stage geometry;            /* absent if its program is empty */
  dtexl_stream_buffer stream_buffers[DTEXL_MAX_STREAM_BUFFERS];
  uint64_t stream_outputs; /* dtexl_stream_output[stream_output_count] */
  uint32_t stream_output_count;
  uint16_t layered, layer; /* if layered, only what the geometry program sends to that layer is drawn */
} dtexl_extras;

typedef struct dtexl_draw {
  dtexl_assembly assembly;
  dtexl_range indices;
  uint64_t state;      /* dtexl_state */
  uint64_t attributes; /* dtexl_attribute[attribute_count] */
  uint64_t extras;     /* dtexl_extras, or 0 */
  uint32_t attribute_count, reserved;
  dtexl_stage vertex, fragment;
} dtexl_draw;

/* What a tile holds when it starts. A discarded one holds zeros. */
enum dtexl_load { DTEXL_LOAD_KEEP, DTEXL_LOAD_CLEAR, DTEXL_LOAD_DISCARD };

typedef struct dtexl_attachment_use {
  uint32_t level, layer;
  uint8_t load; /* colour or depth */
  uint8_t stencil_load;
  uint8_t store; /* 0: the result never leaves the chip */
  uint8_t clear_stencil;
  uint32_t reserved;
  float clear[4]; /* linear RGBA, or depth first */
} dtexl_attachment_use;

/* Absent if its image has no format. */
typedef struct dtexl_attachment {
  dtexl_image image;
  dtexl_attachment_use use;
} dtexl_attachment;

typedef struct dtexl_pass {
  uint32_t width, height; /* no larger than any attachment */
  uint64_t draws;         /* dtexl_draw[draw_count] */
  uint32_t draw_count, reserved;
  dtexl_attachment color[DTEXL_MAX_COLOR_TARGETS];
  dtexl_attachment depth;
} dtexl_pass;

typedef struct dtexl_job {
  uint32_t magic, version;
  uint64_t passes; /* dtexl_pass[pass_count] */
  /* dtexl_range[used_count]: all that the passes read or draw to, their descriptions included.
   * Each object lies within one range, and software leaves them alone until the interrupt. */
  uint64_t used;
  /* dtexl_range[changed_count]: what software wrote since the last job, for the caches to drop. */
  uint64_t changed;
  uint32_t pass_count, used_count, changed_count, reserved;
  dtexl_range parameter_buffer; /* scratch memory for binning, starting on a line */
} dtexl_job;

#endif
