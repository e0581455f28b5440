#ifndef DTEXL_PLATFORM_PRELOAD_NEXT_H
#define DTEXL_PLATFORM_PRELOAD_NEXT_H

#include <dlfcn.h>

/* The function that ours hides. It is looked up at its first use, because other libraries' constructors may
 * call ours before our own have run. */
#define DTEXL_NEXT(name)                         \
  __extension__({                                \
    static void* _Atomic found;                  \
    if (!found) found = dlsym(RTLD_NEXT, #name); \
    (__typeof__(&(name)))found;                  \
  })

#endif
