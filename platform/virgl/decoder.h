#pragma once

#include "platform/virgl/objects.h"

namespace dtexl::virgl {

/// Runs the command buffers of one connection.
class Decoder {
public:
  Decoder(Screen& screen, Resources& resources)
      : screen_(screen), resources_(resources), objects_(resources) {}

  /// Throws InputError, naming the command, if one is malformed or unsupported.
  void run(Words commands);

private:
  void run_command(Command command, ObjectType type, Words& words);
  void set_state(Command command, Words& words);
  void set_framebuffer(Words& words);
  void set_vertex_buffers(Words& words);
  void set_index_buffer(Words& words);
  void set_textures(Command command, Words& words);
  void set_constants(Words& words);
  void set_uniform_buffer(Words& words);
  void set_stream_targets(Words& words);
  void set_condition(Words& words);
  void bind_shader(Words& words);
  void change_context(Command command, std::uint32_t id);
  void run_query(Command command, Words& words);
  void clear(Words& words);
  void draw(Words& words);
  void inline_write(Words& words);
  void blit(Words& words);
  void copy_region(Words& words);

  Screen& screen_;
  Resources& resources_;
  Objects objects_;
  std::map<std::uint32_t, Context> contexts_;
  Context* context_ = &contexts_[0];
};

}  // namespace dtexl::virgl
