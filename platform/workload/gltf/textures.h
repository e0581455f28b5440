#pragma once

#include <map>
#include <utility>

#include "platform/workload/generated.h"
#include "platform/workload/gltf/document.h"

namespace dtexl::gltf {

/// Decodes each image when it is first used.
class Textures {
public:
  Textures(Document& document, Assets& assets) : document_(document), assets_(assets) {}

  /// `format` is RGBA8 or RGBA8_SRGB. Each throws InputError, naming the image, if it is missing or damaged.
  /// `count` reads only the image's header, and holds it to the limits.
  void count(int texture, dtexl_format format);
  /// Needs `count` first.
  TextureBinding bind(int texture, dtexl_format format);

  void note_sampled(ResourceId image) { sampled_.insert(image); }
  /// Lists the file's other images among what the document ignores.
  void ignore_unsampled();

private:
  struct Image {
    Blob file;
    ResourceId id = 0;  ///< 0 until it is decoded.
  };

  int image_of(int texture) const;
  std::string place_of(int image) const;

  Document& document_;
  Assets& assets_;
  std::map<std::pair<int, dtexl_format>, Image> images_;
  std::set<ResourceId> sampled_;
  std::uint64_t texels_ = 0;
};

}  // namespace dtexl::gltf
