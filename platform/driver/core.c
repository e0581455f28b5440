#include "platform/driver/core.h"

/* A hosted compiler turns this into memcpy, or into one move where the size is a constant. */
static inline void copy_bytes(uint8_t* restrict to, const uint8_t* restrict from, size_t bytes) {
  for (size_t i = 0; i < bytes; ++i) to[i] = from[i];
}

static uint64_t put_aligned(dtexl_arena* arena, const void* data, size_t bytes, size_t alignment) {
  const size_t padding = (0 - arena->used) & (alignment - 1);
  const size_t room = arena->bytes - arena->used;
  if (bytes == 0) return 0;
  if (padding > room || bytes > room - padding) {
    arena->overflowed = 1;
    return 0;
  }
  const size_t offset = arena->used + padding;
  copy_bytes(arena->memory + offset, data, bytes);
  arena->used = offset + bytes;
  return arena->address + offset;
}

uint64_t dtexl_put(dtexl_arena* arena, const void* data, size_t bytes) {
  return put_aligned(arena, data, bytes, DTEXL_ARENA_ALIGNMENT);
}

dtexl_range dtexl_put_program(dtexl_arena* arena, const char* text, size_t bytes) {
  return (dtexl_range){put_aligned(arena, text, bytes, DTEXL_LINE_BYTES), bytes};
}

static const uint8_t* arena_pointer(const dtexl_arena* arena, uint64_t address) {
  return arena->memory + (size_t)(address - arena->address);
}

/* Returns `earlier` if the arena already has these bytes there. */
static uint64_t put_shared(dtexl_arena* arena, const void* data, size_t bytes, uint64_t earlier) {
  if (earlier != 0 && bytes != 0 && bytes <= arena->address + arena->used - earlier) {
    const uint8_t* held = arena_pointer(arena, earlier);
    size_t same = 0;
    while (same < bytes && held[same] == ((const uint8_t*)data)[same]) ++same;
    if (same == bytes) return earlier;
  }
  return dtexl_put(arena, data, bytes);
}

void dtexl_put_stage(dtexl_arena* arena, const dtexl_stage_source* source, const dtexl_stage* previous,
                     dtexl_stage* stage) {
  const uint64_t earlier_list = previous ? previous->constant_buffers : 0;
  dtexl_range list[DTEXL_MAX_CONSTANT_BUFFERS];
  list[0].address = 0;
  if (earlier_list != 0) copy_bytes((uint8_t*)list, arena_pointer(arena, earlier_list), sizeof *list);
  list[0].address = put_shared(arena, source->constants, source->constant_bytes, list[0].address);
  list[0].bytes = source->constant_bytes;
  const uint32_t others = source->uniform_buffer_count % DTEXL_MAX_CONSTANT_BUFFERS;
  copy_bytes((uint8_t*)&list[1], (const uint8_t*)source->uniform_buffers, others * sizeof *list);

  stage->program = source->program;
  stage->constant_buffer_count = others != 0 || source->constant_bytes != 0 ? 1 + others : 0;
  stage->constant_buffers =
      put_shared(arena, list, stage->constant_buffer_count * sizeof *list, earlier_list);
  stage->texture_count = source->texture_count;
  stage->textures = put_shared(arena, source->textures, source->texture_count * sizeof(dtexl_texture),
                               previous ? previous->textures : 0);
}

void dtexl_put_draw(dtexl_arena* arena, const dtexl_draw_source* source, const dtexl_draw* previous,
                    dtexl_draw* draw) {
  draw->assembly = source->assembly;
  draw->indices = source->indices;
  draw->extras = source->extras;
  draw->reserved = 0;
  draw->state = put_shared(arena, source->state, sizeof(dtexl_state), previous ? previous->state : 0);
  draw->attribute_count = source->attribute_count;
  draw->attributes = put_shared(arena, source->attributes, source->attribute_count * sizeof(dtexl_attribute),
                                previous ? previous->attributes : 0);
  dtexl_put_stage(arena, &source->vertex, previous ? &previous->vertex : NULL, &draw->vertex);
  dtexl_put_stage(arena, &source->fragment, previous ? &previous->fragment : NULL, &draw->fragment);
}

uint64_t dtexl_put_job(dtexl_arena* arena, const dtexl_job_source* source) {
  dtexl_job job;
  job.magic = DTEXL_JOB_MAGIC;
  job.version = DTEXL_JOB_VERSION;
  job.passes = dtexl_put(arena, source->passes, source->pass_count * sizeof(dtexl_pass));
  job.used = dtexl_put(arena, source->used, source->used_count * sizeof(dtexl_range));
  job.changed = dtexl_put(arena, source->changed, source->changed_count * sizeof(dtexl_range));
  job.pass_count = source->pass_count;
  job.used_count = source->used_count;
  job.changed_count = source->changed_count;
  job.reserved = 0;
  job.parameter_buffer = source->parameter_buffer;
  const uint64_t address = dtexl_put(arena, &job, sizeof job);
  return arena->overflowed ? 0 : address;
}

/* A walk along a row, which counts in the offset bits that `mask` selects and skips the others. */
typedef struct row_walk {
  uint32_t offset, mask;
} row_walk;

static inline void copy_units(uint8_t* to, row_walk t, const uint8_t* from, row_walk f, uint32_t count,
                              size_t unit_bytes) {
  for (; count != 0; --count) {
    copy_bytes(to + t.offset, from + f.offset, unit_bytes);
    t.offset = (t.offset - t.mask) & t.mask;
    f.offset = (f.offset - f.mask) & f.mask;
  }
}

/* Either `to` or `from` is a row of the level, and the other a packed row. */
static void copy_row(const dtexl_level* level, uint8_t* to, const uint8_t* from, int to_level, uint32_t x,
                     uint32_t width) {
  const uint32_t texel = level->texel_bytes;
  const uint32_t shift = level->block_shift;
  const uint32_t column_bits = (dtexl_spread_bits((1U << shift) - 1) | ~0U << 2 * shift) * texel;
  for (uint32_t done = 0; done < width;) {
    const row_walk in_level = {dtexl_column_offset(level, x + done), column_bits & ~texel};
    const row_walk in_row = {0, ~0U * 2 * texel};
    const row_walk t = to_level ? in_level : in_row;
    const row_walk f = to_level ? in_row : in_level;
    uint8_t* target = to_level ? to : to + done * texel;
    const uint8_t* source = to_level ? from + done * texel : from;

    /* In Morton order a texel at an even x has its neighbour next to it, so the two move as one. */
    const uint32_t pairs = shift == 0 || (x + done) % 2 != 0 ? 0 : (width - done) / 2;
    if (pairs == 0) {
      const uint32_t run = shift == 0 ? width : 1;
      copy_bytes(target + t.offset, source + f.offset, run * texel);
      done += run;
      continue;
    }
    switch (texel) {
      case 1: copy_units(target, t, source, f, pairs, 2); break;
      case 2: copy_units(target, t, source, f, pairs, 4); break;
      case 4: copy_units(target, t, source, f, pairs, 8); break;
      default: copy_units(target, t, source, f, pairs, 2 * texel); break;
    }
    done += 2 * pairs;
  }
}

void dtexl_write_row(const dtexl_level* level, uint8_t* layer, uint32_t x, uint32_t y, uint32_t width,
                     const uint8_t* row) {
  copy_row(level, layer + (size_t)dtexl_row_offset(level, y), row, 1, x, width);
}

void dtexl_read_row(const dtexl_level* level, const uint8_t* layer, uint32_t x, uint32_t y, uint32_t width,
                    uint8_t* row) {
  copy_row(level, row, layer + (size_t)dtexl_row_offset(level, y), 0, x, width);
}

static uint64_t read_pair(const dtexl_registers* registers, uint32_t low, uint32_t high) {
  const uint32_t low_word = registers->read(registers->context, low);
  return (uint64_t)registers->read(registers->context, high) << 32 | low_word;
}

static void unmask(const dtexl_registers* registers) {
  registers->write(registers->context, DTEXL_REG_IRQ_MASK, DTEXL_IRQ_DONE | DTEXL_IRQ_FAULT);
}

int dtexl_probe(const dtexl_registers* registers) {
  if (registers->read(registers->context, DTEXL_REG_ID) != DTEXL_GPU_ID) return DTEXL_PROBE_NO_GPU;
  if (registers->read(registers->context, DTEXL_REG_VERSION) !=
      (DTEXL_MAP_VERSION << 16 | DTEXL_JOB_VERSION)) {
    return DTEXL_PROBE_WRONG_VERSION;
  }
  unmask(registers);
  return DTEXL_PROBE_OK;
}

void dtexl_submit(const dtexl_registers* registers, uint64_t job) {
  registers->write(registers->context, DTEXL_REG_JOB_LOW, (uint32_t)job);
  registers->write(registers->context, DTEXL_REG_JOB_HIGH, (uint32_t)(job >> 32));
  registers->write(registers->context, DTEXL_REG_START, 1);
}

uint32_t dtexl_acknowledge(const dtexl_registers* registers) {
  const uint32_t fault = registers->read(registers->context, DTEXL_REG_FAULT);
  registers->write(registers->context, DTEXL_REG_IRQ_CLEAR, DTEXL_IRQ_DONE | DTEXL_IRQ_FAULT);
  return fault;
}

uint64_t dtexl_fault_address(const dtexl_registers* registers) {
  return read_pair(registers, DTEXL_REG_FAULT_ADDRESS_LOW, DTEXL_REG_FAULT_ADDRESS_HIGH);
}

int dtexl_reset(const dtexl_registers* registers, uint32_t polls) {
  registers->write(registers->context, DTEXL_REG_RESET, 1);
  for (; polls != 0; --polls) {
    if (registers->read(registers->context, DTEXL_REG_STATUS) != DTEXL_STATUS_IDLE) continue;
    unmask(registers);
    return 1;
  }
  return 0;
}

uint32_t dtexl_counter_count(const dtexl_registers* registers) {
  return registers->read(registers->context, DTEXL_REG_COUNTER_COUNT);
}

/* Reads no further than the name's end. */
static void read_name(const dtexl_registers* registers, char* name) {
  uint32_t word = 0;
  for (uint32_t i = 0; i < DTEXL_COUNTER_NAME_BYTES - 1; ++i, word >>= 8) {
    if (i % 4 == 0) word = registers->read(registers->context, DTEXL_REG_COUNTER_NAME + i);
    name[i] = (char)(word & 0xff);
    if (name[i] == 0) return;
  }
  name[DTEXL_COUNTER_NAME_BYTES - 1] = 0;
}

uint64_t dtexl_read_counter(const dtexl_registers* registers, uint32_t index, char* name) {
  registers->write(registers->context, DTEXL_REG_COUNTER_SELECT, index);
  if (name) read_name(registers, name);
  return read_pair(registers, DTEXL_REG_COUNTER_LOW, DTEXL_REG_COUNTER_HIGH);
}

int32_t dtexl_find_counter(const dtexl_registers* registers, const char* name) {
  const uint32_t count = dtexl_counter_count(registers);
  for (uint32_t index = 0; index < count; ++index) {
    char found[DTEXL_COUNTER_NAME_BYTES];
    dtexl_read_counter(registers, index, found);
    size_t same = 0;
    while (found[same] != 0 && found[same] == name[same]) ++same;
    if (found[same] == name[same]) return (int32_t)index;
  }
  return -1;
}
