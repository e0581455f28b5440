#ifndef DTEXL_PLATFORM_PRELOAD_CLOCK_H
#define DTEXL_PLATFORM_PRELOAD_CLOCK_H

#include <stdint.h>

/* Names a file that holds a dtexl_clock. dtexl updates it before it lets a swap return. */
#define DTEXL_CLOCK_VARIABLE "DTEXL_CLOCK_FILE"

typedef struct dtexl_clock {
  uint64_t frames, hz;
} dtexl_clock;

#endif
