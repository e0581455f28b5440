#ifndef DTEXL_TESTBENCH_SYSTEM_LINK_PROGRAM_H
#define DTEXL_TESTBENCH_SYSTEM_LINK_PROGRAM_H

#include <GLES2/gl2.h>
#include <stddef.h>

static inline GLuint link_program(const char* vertex, const char* fragment) {
  const GLuint program = glCreateProgram();
  for (int i = 0; i < 2; ++i) {
    const GLuint shader = glCreateShader(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
    glShaderSource(shader, 1, i ? &fragment : &vertex, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
  }
  glLinkProgram(program);
  return program;
}

#endif
