#pragma once

#include "platform/virgl/context.h"

namespace dtexl::virgl {

/// The state objects of one connection, which all its contexts can use.
class Objects {
public:
  explicit Objects(Resources& resources) : resources_(resources) {}

  void create(ObjectType type, Words& words);
  void destroy(std::uint32_t handle) { handles_.remove(handle); }
  void bind(ObjectType type, std::uint32_t handle, Context& context);

  /// Handle 0 gives an empty value.
  Surface surface(std::uint32_t handle);
  SamplerView view(std::uint32_t handle);
  dtexl_sampler sampler(std::uint32_t handle) { return handles_.get_or_none<dtexl_sampler>(handle); }
  std::shared_ptr<Shader> shader(std::uint32_t handle) {
    return handles_.get_or_none<std::shared_ptr<Shader>>(handle);
  }

  std::shared_ptr<StreamTarget> stream_target(std::uint32_t handle) {
    return handles_.get_or_none<std::shared_ptr<StreamTarget>>(handle);
  }

  const std::shared_ptr<Query>& query(std::uint32_t handle) {
    return handles_.get<std::shared_ptr<Query>>(handle);
  }

private:
  /// Blend, rasterizer or test state. It is decoded when bound, since it owns only some of the fields there.
  struct Encoded {
    ObjectType type;
    Bytes words;
  };

  /// Mesa does not always destroy these, so they do not keep their image alive until they are bound.
  template <class T>
  struct OfImage {
    std::weak_ptr<Image> image;
    T value;
  };

  struct BufferView {
    std::weak_ptr<Buffer> buffer;
    SamplerView value;
  };

  template <class T>
  T with_image(std::uint32_t handle);

  void create_shader(std::uint32_t handle, Words& words);
  OfImage<Surface> decode_surface(Words& words);
  void create_sampler_view(std::uint32_t handle, Words& words);
  std::shared_ptr<Query> decode_query(Words& words);

  Resources& resources_;
  Handles<Encoded, std::vector<VertexElement>, dtexl_sampler, OfImage<Surface>, OfImage<SamplerView>,
          BufferView, std::shared_ptr<Shader>, std::shared_ptr<Query>, std::shared_ptr<StreamTarget>>
      handles_{"object"};
};

/// Throws InputError for any stage but vertex (0), fragment (1) and geometry (2).
std::uint32_t supported_stage(std::uint32_t stage);

}  // namespace dtexl::virgl
