#pragma once

#include <map>
#include <utility>

#include "platform/workload/generated.h"
#include "platform/workload/gltf/document.h"

namespace dtexl::gltf {

/// Decodes each image when it is first used.
class Textures {
public:
  Textures(const Document& document, Assets& assets) : document_(document), assets_(assets) {}

  /// `format` is RGBA8 or RGBA8_SRGB. Throws InputError, naming the image, if it is missing or undecodable.
  TextureBinding bind(int texture, dtexl_format format);

private:
  ResourceId load_image(int index, dtexl_format format);

  const Document& document_;
  Assets& assets_;
  std::map<std::pair<int, dtexl_format>, ResourceId> images_;
  std::uint64_t texels_ = 0;
};

}  // namespace dtexl::gltf
