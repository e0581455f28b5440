// Only in programs built with ASan. Before a throw, ASan clears its marks from the frames that will go. But
// SystemC 2.3.4 makes it forget where the main stack is, and marks that are left there look like faults.

#include <pthread.h>

#include <cstddef>
#include <cstdint>

extern "C" {

void __asan_unpoison_memory_region(const volatile void* first, std::size_t bytes);
void __real___asan_handle_no_return();

[[gnu::no_sanitize_address]] void __wrap___asan_handle_no_return() {
  pthread_attr_t attributes;
  void* bottom = nullptr;
  std::size_t bytes = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &bottom, &bytes);
  pthread_attr_destroy(&attributes);

  const void* frame = __builtin_frame_address(0);
  const std::size_t below =
      reinterpret_cast<std::uintptr_t>(frame) - reinterpret_cast<std::uintptr_t>(bottom);
  if (below >= bytes) return __real___asan_handle_no_return();  // One of SystemC's own stacks.
  __asan_unpoison_memory_region(frame, bytes - below);
}
}
