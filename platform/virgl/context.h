#pragma once

#include <array>
#include <string>

#include "models/shader/program.h"
#include "platform/virgl/resources.h"
#include "platform/virgl/state.h"

namespace dtexl::virgl {

struct Shader {
  std::uint32_t stage = 0;
  std::uint32_t bytes = 0;  ///< Of the whole text, which may arrive in parts.
  std::array<std::uint32_t, DTEXL_MAX_STREAM_BUFFERS> stream_strides{};
  std::vector<dtexl_stream_output> stream_outputs;
  std::string tgsi;
  Held id;          ///< Null until the first draw: Mesa makes many variants that it never uses.
  Program program;  ///< Known from then on, without its code.
};

struct SamplerView {
  ImagePtr image;
  dtexl_format format = DTEXL_FORMAT_NONE;
  dtexl_view view{};
  BufferPtr buffer;  ///< In place of the image.
};

struct BoundRange {
  BufferPtr buffer;
  std::uint32_t offset = 0, bytes = 0;
};

struct StreamTarget {
  BoundRange range;
  Held position;  ///< Null until a draw writes to it.
  bool has_been_bound = false;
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
  std::optional<dtexl_query> counts;  ///< Nothing for a timer: `exec` keeps no time, and answers 0.
  BufferPtr result;
  QueryAnswer answer;
};

struct StageState {
  std::shared_ptr<Shader> shader;
  SharedBytes constants;
  std::array<BoundRange, DTEXL_MAX_CONSTANT_BUFFERS> uniform_buffers;  ///< The first is not used.
  std::array<SamplerView, DTEXL_MAX_TEXTURES> views;
  std::array<dtexl_sampler, DTEXL_MAX_TEXTURES> samplers{};
};

/// What is bound in one OpenGL context.
struct Context {
  dtexl_state state = default_state(0, 0);
  Framebuffer framebuffer;
  std::array<StageState, 3> stages;  ///< Vertex, fragment, geometry.
  std::vector<VertexElement> elements;
  std::vector<VertexBuffer> vertex_buffers;
  IndexBuffer indices;
  /// Where the last indexed draw's indices ended, if Mesa uploaded them from the program's memory.
  std::weak_ptr<Buffer> uploaded_to;
  std::uint64_t uploaded_end = 0;
  std::array<std::shared_ptr<Query>, DTEXL_QUERIES> queries;
  std::vector<std::shared_ptr<StreamTarget>> stream_targets;
  bool skipping = false;  ///< Conditional rendering has turned drawing off.
};

/// Adds a draw with the context's state to the open pass. `assembly.first` is as the program sent it.
void add_draw(Screen& screen, Context& context, const dtexl_assembly& assembly, bool indexed);

}  // namespace dtexl::virgl
