/* A small OpenGL ES program with no window, for the tests of exec and capture.
 * Usage: opengl_program FRAMES [wait]. Each frame is blue on the right, and on the left a red that follows
 * the clock. It prints each frame's time in microseconds and two of its pixels.
 * Or: opengl_program coordinates. It prints gl_FragCoord at pixel (3, 5), rounded down. */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "testbench/system/link_program.h"

enum { width = 64, height = 32 };

static long now_us(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void open_context(void) {
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
  const EGLint wanted[] = {
      EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT, EGL_RED_SIZE, 8, EGL_NONE};
  EGLConfig config = NULL;
  EGLint count = 0;
  if (!eglInitialize(display, NULL, NULL) || !eglChooseConfig(display, wanted, &config, 1, &count)) exit(3);
  EGLSurface surface =
      eglCreatePbufferSurface(display, config, (EGLint[]){EGL_WIDTH, width, EGL_HEIGHT, height, EGL_NONE});
  EGLContext context =
      eglCreateContext(display, config, NULL, (EGLint[]){EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE});
  if (!eglMakeCurrent(display, surface, surface, context)) exit(3);
}

static GLuint use_program(const char* fragment) {
  const GLuint program =
      link_program("attribute vec4 corner; void main() { gl_Position = corner; }", fragment);
  glUseProgram(program);
  return program;
}

/* Lets 20 ms pass in each of four ways that a stopped clock would hang. */
static void wait_without_swapping(void) {
  const long pause = 20000;
  long end = now_us(CLOCK_MONOTONIC) + pause;
  while (now_us(CLOCK_MONOTONIC) < end) continue;
  for (end += pause; now_us(CLOCK_MONOTONIC) < end;) usleep(1000);
  for (end += pause; now_us(CLOCK_MONOTONIC) < end;) poll(NULL, 0, 5);

  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t never = PTHREAD_COND_INITIALIZER;
  end = now_us(CLOCK_REALTIME) + pause;
  pthread_mutex_lock(&mutex);
  while (pthread_cond_timedwait(&never, &mutex, &(struct timespec){end / 1000000, end % 1000000 * 1000}) == 0)
    continue;
  pthread_mutex_unlock(&mutex);
}

static void print_coordinates(void) {
  use_program("void main() { gl_FragColor = floor(gl_FragCoord) / 255.0; }");
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
  GLubyte pixel[4];
  glReadPixels(3, 5, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
  printf("%d %d\n", pixel[0], pixel[1]);
}

int main(int argc, char** argv) {
  open_context();
  const float left_half[] = {-1, -1, 0, -1, -1, 1, 0, 1};
  glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, left_half);
  glEnableVertexAttribArray(0);
  if (strcmp(argv[1], "coordinates") == 0) {
    print_coordinates();
    return 0;
  }
  const GLint color = glGetUniformLocation(
      use_program("uniform mediump vec4 color; void main() { gl_FragColor = color; }"), "color");
  printf("%s, %s\n", glGetString(GL_RENDERER), glGetString(GL_VERSION));

  const long start = now_us(CLOCK_MONOTONIC);
  for (long frame = 0; frame < strtol(argv[1], NULL, 10); ++frame) {
    if (argc > 2) wait_without_swapping();
    const long time = now_us(CLOCK_MONOTONIC) - start, shade = 255 - time / 1000 % 256;
    glClearColor(0, 1, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glUniform4f(color, (float)shade / 255, 0, 0, 1);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glEnable(GL_SCISSOR_TEST);
    glScissor(width / 2, 0, width / 2, height);
    glClearColor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glDisable(GL_SCISSOR_TEST);

    GLubyte pixels[8];
    glReadPixels(width / 2 - 1, 0, 2, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    printf("%ld: %d %d %d, %d %d %d\n", time, pixels[0], pixels[1], pixels[2], pixels[4], pixels[5],
           pixels[6]);
    glFinish();
  }
  return 0;
}
