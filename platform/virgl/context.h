#pragma once

#include <array>
#include <string>

#include "platform/virgl/resources.h"
#include "platform/virgl/state.h"

namespace dtexl::virgl {

struct Shader {
  std::uint32_t stage = 0;
  std::uint32_t bytes = 0;  ///< Of the whole text, which may arrive in parts.
  std::string tgsi;
  Held id;                     ///< Null until the first draw: Mesa makes many variants that it never uses.
  std::uint32_t samplers = 0;  ///< Known from then on: a bit for each texture slot in use.
  bool one_instruction = false;
};

struct SamplerView {
  ImagePtr image;
  dtexl_format format = DTEXL_FORMAT_NONE;
  dtexl_view view{};
};

struct VertexBuffer {
  std::uint32_t stride = 0, offset = 0;
  BufferPtr buffer;
};

struct IndexBuffer {
  BufferPtr buffer;
  std::uint32_t index_bytes = 0, offset = 0;
};

struct Query {
  BufferPtr result;
  QueryAnswer answer;
};

struct StageState {
  std::shared_ptr<Shader> shader;
  SharedBytes constants;
  std::array<SamplerView, DTEXL_MAX_TEXTURES> views;
  std::array<dtexl_sampler, DTEXL_MAX_TEXTURES> samplers{};
};

/// What is bound in one OpenGL context.
struct Context {
  dtexl_state state = default_state(0, 0);
  Framebuffer framebuffer;
  std::array<StageState, 2> stages;  ///< Vertex, then fragment.
  std::vector<VertexElement> elements;
  std::vector<VertexBuffer> vertex_buffers;
  IndexBuffer indices;
  /// Where the last indexed draw's indices ended, if Mesa uploaded them from the program's memory.
  std::weak_ptr<Buffer> uploaded_to;
  std::uint64_t uploaded_end = 0;
  std::shared_ptr<Query> query;
};

/// Adds a draw with the context's state to the open pass. `assembly.first` is as the program sent it.
void add_draw(Screen& screen, Context& context, const dtexl_assembly& assembly, bool indexed);

}  // namespace dtexl::virgl
