/* What compressed_program and its tests agree on. */
#ifndef DTEXL_TESTBENCH_SYSTEM_COMPRESSED_PROGRAM_H
#define DTEXL_TESTBENCH_SYSTEM_COMPRESSED_PROGRAM_H

enum { flat, cube, array, volume };
enum { texture_levels = 7, band_width = 800, band_height = 136 };

struct texture {
  int format; /* OpenGL's number */
  int kind;
  int block_width, block_height, block_bytes;
};

struct level {
  int width, height, layers, layer_bytes;
};

/* No side is a whole number of blocks, and the last levels are smaller than one. */
static inline struct level level_of(const struct texture* t, int index) {
  const int layers[] = {1, 6, 2, index == 0 ? 3 : 1};
  struct level level = {(t->kind == cube ? 67 : 127) >> index, 67 >> index, layers[t->kind], 0};
  level.layer_bytes =
      ((level.width - 1) / t->block_width + 1) * ((level.height - 1) / t->block_height + 1) * t->block_bytes;
  return level;
}

#endif
