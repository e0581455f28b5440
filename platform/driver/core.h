/* The part of the driver that firmware can use alone: job layout, texel copies and the registers.
 * Freestanding C. It allocates nothing and calls no library. */
#ifndef DTEXL_PLATFORM_DRIVER_CORE_H
#define DTEXL_PLATFORM_DRIVER_CORE_H

#include <stddef.h>
#include <stdint.h>

#include "models/gpu/registers.h"
#include "models/render/job.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Memory that the processor sees at `memory` and the GPU at `address`, filled from its start. */
typedef struct dtexl_arena {
  uint8_t* memory;
  uint64_t address; /* a multiple of a line, and not 0 */
  size_t bytes;
  size_t used;
  int overflowed; /* something did not fit, and was left out */
} dtexl_arena;

enum { DTEXL_ARENA_ALIGNMENT = 16 };

/* Copies `data` in and returns its GPU address, or 0 if it is empty or does not fit. */
uint64_t dtexl_put(dtexl_arena* arena, const void* data, size_t bytes);

/* The same for TGSI text, which starts on a line. */
dtexl_range dtexl_put_program(dtexl_arena* arena, const char* text, size_t bytes);

/* A stage and a draw, with the processor's pointers in place of GPU addresses. */
typedef struct dtexl_stage_source {
  dtexl_range program;
  const void* constants; /* constant buffer 0 */
  size_t constant_bytes;
  const dtexl_texture* textures;
  uint32_t texture_count;
  const dtexl_range* uniform_buffers; /* constant buffers from 1 on, which are not copied */
  uint32_t uniform_buffer_count;      /* below DTEXL_MAX_CONSTANT_BUFFERS */
} dtexl_stage_source;

typedef struct dtexl_draw_source {
  dtexl_assembly assembly;
  dtexl_range indices;
  uint64_t extras; /* the address of a dtexl_extras, or 0 */
  const dtexl_state* state;
  const dtexl_attribute* attributes;
  uint32_t attribute_count;
  dtexl_stage_source vertex, fragment;
} dtexl_draw_source;

/* Copies in all that `source` points to, and fills in `draw`. What is the same as in `previous` is shared
 * with it. `previous` is null, or another draw that was put in this arena. */
void dtexl_put_draw(dtexl_arena* arena, const dtexl_draw_source* source, const dtexl_draw* previous,
                    dtexl_draw* draw);

/* The same for one stage, such as the geometry stage of a dtexl_extras. */
void dtexl_put_stage(dtexl_arena* arena, const dtexl_stage_source* source, const dtexl_stage* previous,
                     dtexl_stage* stage);

/* The lists are those of dtexl_job, and must cover the arena itself. */
typedef struct dtexl_job_source {
  const dtexl_pass* passes;
  const dtexl_range* used;
  const dtexl_range* changed;
  uint32_t pass_count, used_count, changed_count;
  dtexl_range parameter_buffer;
} dtexl_job_source;

/* Returns the address to submit, or 0 if the arena has overflowed. */
uint64_t dtexl_put_job(dtexl_arena* arena, const dtexl_job_source* source);

/* Copy `width` texels, from (x, y) rightwards, between a packed row and one layer of `level`.
 * `layer` points to that layer's first byte. The texels must lie within the level. */
void dtexl_write_row(const dtexl_level* level, uint8_t* layer, uint32_t x, uint32_t y, uint32_t width,
                     const uint8_t* row);
void dtexl_read_row(const dtexl_level* level, const uint8_t* layer, uint32_t x, uint32_t y, uint32_t width,
                    uint8_t* row);

/* How to reach the GPU's registers. */
typedef struct dtexl_registers {
  uint32_t (*read)(void* context, uint32_t offset);
  void (*write)(void* context, uint32_t offset, uint32_t value);
  void* context;
} dtexl_registers;

enum dtexl_probe_result { DTEXL_PROBE_OK, DTEXL_PROBE_NO_GPU, DTEXL_PROBE_WRONG_VERSION };

/* Checks the ID and both versions, and unmasks the interrupts. Returns a dtexl_probe_result. */
int dtexl_probe(const dtexl_registers* registers);

/* Starts a job. The one before must have raised its interrupt. */
void dtexl_submit(const dtexl_registers* registers, uint64_t job);

/* Clears the interrupt, and returns the job's dtexl_fault. */
uint32_t dtexl_acknowledge(const dtexl_registers* registers);

/* Where the last job faulted: the request that memory refused, or the job or pass that was being run. */
uint64_t dtexl_fault_address(const dtexl_registers* registers);

/* Resets the GPU, whatever it is doing, waits until it is idle, and unmasks the interrupts again.
 * Returns 0 if it is still resetting after `polls` reads of its status. Calling again goes on waiting. */
int dtexl_reset(const dtexl_registers* registers, uint32_t polls);

/* Counters are numbered from 0. Which there are depends on the GPU's config, so find them by name. */
uint32_t dtexl_counter_count(const dtexl_registers* registers);

/* Returns the counter's index, or -1 if the GPU has none of that name. */
int32_t dtexl_find_counter(const dtexl_registers* registers, const char* name);

/* The count since the last reset. `index` is below dtexl_counter_count. `name` is null, or has room for
 * DTEXL_COUNTER_NAME_BYTES. */
uint64_t dtexl_read_counter(const dtexl_registers* registers, uint32_t index, char* name);

#ifdef __cplusplus
}
#endif

#endif
