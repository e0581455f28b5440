/* Shows every texel of some compressed textures, with OpenGL ES 3.0 and no window.
 * Usage: compressed_program COUNT TEXTURES PIXELS. It draws two like frames, and writes the last as RGBA8 to
 * PIXELS. TEXTURES holds, for each, a struct texture and then the blocks of each layer of each level. A
 * texture gets a band of rows, with its layers and levels side by side. A channel of value v becomes 32768 +
 * 32767 v, whose high byte is in the lower half of the band, and whose low byte is in the upper. */
#include "testbench/system/compressed_program.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <stdio.h>
#include <stdlib.h>

#include "testbench/system/link_program.h"

enum { max_textures = 64, etc1 = 0x8d64 };

static const char* const vertex_shader =
    "#version 300 es\n"
    "void main() { gl_Position = vec4(gl_VertexID % 2 * 2 - 1, gl_VertexID / 2 * 2 - 1, 0, 1); }";

static const char* const fragment_shader =
    "#version 300 es\n"
    "precision highp float;\n"
    "uniform highp %s image;\n"
    "uniform vec4 box;\n"
    "uniform vec4 part;\n" /* level, layer, layers, and whether to show the low byte */
    "out vec4 color;\n"
    "vec3 on_face(vec2 p, float f) {\n"
    "  return f < 1. ? vec3(1, -p.y, -p.x) : f < 2. ? vec3(-1, -p.y, p.x) : f < 3. ? vec3(p.x, 1, p.y)\n"
    "       : f < 4. ? vec3(p.x, -1, -p.y) : f < 5. ? vec3(p.x, -p.y, 1) : vec3(-p.x, -p.y, -1);\n"
    "}\n"
    "void main() {\n"
    "  vec2 p = (gl_FragCoord.xy - box.xy) / box.zw;\n"
    "  vec4 code = floor(textureLod(image, %s, part.x) * 32767. + 32768.5), high = floor(code / 256.);\n"
    "  color = (part.w == 0. ? high : code - 256. * high) / 255.;\n"
    "}";

static const struct {
  GLenum target;
  const char *sampler, *coordinates;
} kinds[] = {[flat] = {GL_TEXTURE_2D, "sampler2D", "p"},
             [cube] = {GL_TEXTURE_CUBE_MAP, "samplerCube", "on_face(2. * p - 1., part.y)"},
             [array] = {GL_TEXTURE_2D_ARRAY, "sampler2DArray", "vec3(p, part.y)"},
             [volume] = {GL_TEXTURE_3D, "sampler3D", "vec3(p, (part.y + .5) / part.z)"}};

static void require(int condition, const char* what) {
  if (condition) return;
  fprintf(stderr, "cannot %s\n", what);
  exit(3);
}

static void open_context(int height) {
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
  const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RED_SIZE, 8, EGL_ALPHA_SIZE, 8, EGL_NONE};
  EGLConfig configs[256];
  EGLint count = 0, red = 0, i = -1;
  require(eglInitialize(display, NULL, NULL) && eglChooseConfig(display, wanted, configs, 256, &count),
          "start EGL");
  while (red != 8 && ++i < count) eglGetConfigAttrib(display, configs[i], EGL_RED_SIZE, &red);
  require(red == 8, "find RGBA8");
  EGLSurface surface = eglCreatePbufferSurface(
      display, configs[i], (EGLint[]){EGL_WIDTH, band_width, EGL_HEIGHT, height, EGL_NONE});
  EGLContext context =
      eglCreateContext(display, configs[i], NULL, (EGLint[]){EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE});
  require(context != NULL && eglMakeCurrent(display, surface, surface, context) != 0, "open OpenGL ES 3.0");
}

static GLuint make_program(int kind) {
  char text[2048];
  snprintf(text, sizeof text, fragment_shader, kinds[kind].sampler, kinds[kind].coordinates);
  return link_program(vertex_shader, text);
}

/* The first block of a level arrives wrong, and is put right as a sub-image. The last goes again. */
static void upload_face(const struct texture* t, GLenum face, int index, unsigned char* blocks) {
  const struct level level = level_of(t, index);
  const unsigned char spoiled = t->format != etc1 ? 0xff : 0; /* ETC1 has no sub-images */
  blocks[0] ^= spoiled;
  glCompressedTexImage2D(face, index, t->format, level.width, level.height, 0, level.layer_bytes, blocks);
  blocks[0] ^= spoiled;
  if (!spoiled) return;
  const int x = (level.width - 1) / t->block_width * t->block_width;
  const int y = (level.height - 1) / t->block_height * t->block_height;
  glCompressedTexSubImage2D(face, index, 0, 0, x ? t->block_width : level.width,
                            y ? t->block_height : level.height, t->format, t->block_bytes, blocks);
  glCompressedTexSubImage2D(face, index, x, y, level.width - x, level.height - y, t->format, t->block_bytes,
                            blocks + level.layer_bytes - t->block_bytes);
}

static void upload(const struct texture* t, FILE* file) {
  static unsigned char blocks[1 << 20];
  const GLenum target = kinds[t->kind].target;
  /* Mesa makes room for one level, and so has to copy it once there are more. */
  glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  for (int i = 0; i < texture_levels; ++i) {
    const struct level level = level_of(t, i);
    require(fread(blocks, level.layer_bytes, level.layers, file) == (size_t)level.layers, "read the blocks");
    if (t->kind == array || t->kind == volume) {
      glCompressedTexImage3D(target, i, t->format, level.width, level.height, level.layers, 0,
                             level.layer_bytes * level.layers, blocks);
      continue;
    }
    for (int face = 0; face < level.layers; ++face) {
      upload_face(t, t->kind == cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + face : target, i,
                  blocks + (size_t)face * level.layer_bytes);
    }
  }
  glTexParameteri(target, GL_TEXTURE_MAX_LEVEL, texture_levels - 1);
  glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
  glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

static void show(const struct texture* t, int band, GLuint program) {
  glUseProgram(program);
  int x = 0;
  for (int i = 0; i < texture_levels; ++i) {
    const struct level level = level_of(t, i);
    for (int layer = 0; layer < level.layers; ++layer, x += level.width) {
      for (int low = 0; low < 2; ++low) {
        const int y = band * band_height + low * band_height / 2;
        glViewport(x, y, level.width, level.height);
        glUniform4f(glGetUniformLocation(program, "box"), (float)x, (float)y, (float)level.width,
                    (float)level.height);
        glUniform4f(glGetUniformLocation(program, "part"), (float)i, (float)layer, (float)level.layers,
                    (float)low);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
      }
    }
  }
}

int main(int argc, char** argv) {
  require(argc == 4, "run without a count and two files");
  const int count = (int)strtol(argv[1], NULL, 10);
  FILE *in = fopen(argv[2], "rb"), *out = fopen(argv[3], "wb");
  require(in != NULL && out != NULL && count <= max_textures, "open the files");
  open_context(count * band_height);
  const GLuint programs[] = {make_program(flat), make_program(cube), make_program(array),
                             make_program(volume)};

  struct texture textures[max_textures];
  for (int frame = 0; frame < 2; ++frame) {
    glClear(GL_COLOR_BUFFER_BIT);
    for (int i = 0; i < count; ++i) {
      if (frame == 0) require(fread(&textures[i], sizeof textures[i], 1, in) == 1, "read a texture");
      glBindTexture(kinds[textures[i].kind].target, i + 1);
      if (frame == 0) upload(&textures[i], in);
      show(&textures[i], i, programs[textures[i].kind]);
      require(glGetError() == GL_NO_ERROR, "show a texture");
    }
    glFinish();
  }
  static unsigned char pixels[max_textures * band_height][4 * band_width];
  glReadPixels(0, 0, band_width, count * band_height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
  fwrite(pixels, sizeof pixels[0], (size_t)count * band_height, out);
  return fclose(in) | fclose(out);
}
