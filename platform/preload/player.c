/* Stands in for the player of a game in the suite: gives it input at fixed frames, a home, and fixed luck.
 *
 * After swap N, counted from 0, the value of DTEXL_INPUT_N, if there is one, is run as an xdotool command.
 * The game waits meanwhile, so it meets the input in the same frame on any host. */
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "platform/preload/next.h"

/* Extreme Tux Racer ignores HOME, and would write its settings to the account's folder. */
struct passwd* getpwuid(uid_t uid) {
  struct passwd* account = DTEXL_NEXT(getpwuid)(uid);
  char* home = getenv("HOME");
  if (account && home) account->pw_dir = home;
  return account;
}

/* OpenArena seeds its smoke and sparks from there. The other games use the clock, which is fixed. */
FILE* fopen(const char* restrict filename, const char* restrict modes) {
  return DTEXL_NEXT(fopen)(filename && strcmp(filename, "/dev/urandom") == 0 ? "/dev/zero" : filename, modes);
}

static void after_swap(void) {
  static unsigned frame;
  char name[32], command[64];
  (void)snprintf(name, sizeof name, "DTEXL_INPUT_%u", frame++);
  if (!getenv(name)) return;
  (void)snprintf(command, sizeof command, "LD_PRELOAD= xdotool $%s", name);
  if (system(command) == 0) return; /* NOLINT(cert-env33-c): the shell only splits the variable into words */
  (void)fprintf(stderr, "error: xdotool could not send \"%s\"\n", getenv(name));
  _exit(EXIT_FAILURE); /* Or the capture would be of a menu. */
}

/* SDL finds GLX with dlsym, so a game passes through just one of these three. */
void SDL_GL_SwapWindow(void* window) { /* NOLINT(readability-identifier-naming) */
  DTEXL_NEXT(SDL_GL_SwapWindow)(window);
  after_swap();
}

void SDL_GL_SwapBuffers(void) { /* NOLINT(readability-identifier-naming) */
  DTEXL_NEXT(SDL_GL_SwapBuffers)();
  after_swap();
}

void glXSwapBuffers(void* display, unsigned long drawable) { /* NOLINT(readability-identifier-naming) */
  DTEXL_NEXT(glXSwapBuffers)(display, drawable);
  after_swap();
}
