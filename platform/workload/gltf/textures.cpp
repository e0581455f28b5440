#include "platform/workload/gltf/textures.h"

#include <stb_image.h>
#include <webp/decode.h>

#include "platform/workload/bitmap.h"
#include "platform/workload/drawing.h"
#include "platform/workload/gltf/limits.h"

namespace dtexl::gltf {
namespace {

/// Throws InputError unless it is WebP, PNG or JPEG.
bool is_webp(ByteSpan file) {
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  if (text.starts_with("RIFF")) return true;
  if (text.starts_with("\x89PNG") || text.starts_with("\xff\xd8")) return false;
  throw InputError("it is {}; convert it to PNG, JPEG or WebP",
                   text.starts_with("\xabKTX") ? "KTX2" : "not a known image");
}

/// From the header.
std::uint64_t count_texels(ByteSpan file) {
  const bool webp = is_webp(file);
  const auto size = static_cast<int>(file.size());
  int width = 0, height = 0, channels = 0;
  if ((webp ? WebPGetInfo(file.data(), file.size(), &width, &height)
            : stbi_info_from_memory(file.data(), size, &width, &height, &channels)) == 0) {
    throw InputError("cannot decode it: its header is damaged, or it has more than {} texels a side",
                     int{DTEXL_MAX_IMAGE_SIZE});
  }
  if (std::max(width, height) > DTEXL_MAX_IMAGE_SIZE) {
    throw InputError("it is {}x{}; scale it down to {} texels a side", width, height,
                     int{DTEXL_MAX_IMAGE_SIZE});
  }
  return static_cast<std::uint64_t>(width) * height;
}

Bitmap decode(ByteSpan file) {
  const bool webp = is_webp(file);
  const auto size = static_cast<int>(file.size());
  int width = 0, height = 0, channels = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> rgba(
      webp ? WebPDecodeRGBA(file.data(), file.size(), &width, &height)
           : stbi_load_from_memory(file.data(), size, &width, &height, &channels, 4),
      webp ? WebPFree : stbi_image_free);
  if (!rgba) throw InputError("cannot decode it: it is damaged or cut short");
  return {static_cast<unsigned>(width), static_cast<unsigned>(height),
          Bytes(rgba.get(), rgba.get() + std::size_t{4} * width * height)};
}

dtexl_wrap wrap_mode(int mode) {
  switch (mode) {
    case TINYGLTF_TEXTURE_WRAP_REPEAT: return DTEXL_WRAP_REPEAT;
    case TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE: return DTEXL_WRAP_CLAMP_TO_EDGE;
    case TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT: return DTEXL_WRAP_MIRROR_REPEAT;
    default: throw InputError("{} is not a wrap mode that glTF allows", mode);
  }
}

std::pair<dtexl_filter, dtexl_mip_filter> filter_mode(int mode) {
  switch (mode) {
    case TINYGLTF_TEXTURE_FILTER_NEAREST: return {DTEXL_FILTER_NEAREST, DTEXL_MIP_NONE};
    case TINYGLTF_TEXTURE_FILTER_LINEAR: return {DTEXL_FILTER_LINEAR, DTEXL_MIP_NONE};
    case TINYGLTF_TEXTURE_FILTER_NEAREST_MIPMAP_NEAREST: return {DTEXL_FILTER_NEAREST, DTEXL_MIP_NEAREST};
    case TINYGLTF_TEXTURE_FILTER_LINEAR_MIPMAP_NEAREST: return {DTEXL_FILTER_LINEAR, DTEXL_MIP_NEAREST};
    case TINYGLTF_TEXTURE_FILTER_NEAREST_MIPMAP_LINEAR: return {DTEXL_FILTER_NEAREST, DTEXL_MIP_LINEAR};
    case -1:  // not given
    case TINYGLTF_TEXTURE_FILTER_LINEAR_MIPMAP_LINEAR: return {DTEXL_FILTER_LINEAR, DTEXL_MIP_LINEAR};
    default: throw InputError("{} is not a filter that glTF allows", mode);
  }
}

void apply(const tinygltf::Sampler& from, dtexl_sampler& to) {
  to.wrap[0] = wrap_mode(from.wrapS);
  to.wrap[1] = wrap_mode(from.wrapT);
  to.mag_filter = filter_mode(from.magFilter).first;
  std::tie(to.min_filter, to.mip_filter) = filter_mode(from.minFilter);
}

}  // namespace

int Textures::image_of(int texture) const {
  const tinygltf::Texture& source = item(document_.model.textures, texture, "textures");
  const tinygltf::Value* webp = property(source.extensions, "EXT_texture_webp", "source");
  const int index = webp ? webp->GetNumberAsInt() : source.source;
  if (index < 0) {
    throw InputError("textures[{}] has no PNG, JPEG or WebP image as its source; convert any KTX2 or DDS one",
                     texture);
  }
  return index;
}

std::string Textures::place_of(int image) const {
  const tinygltf::Image& source = item(document_.model.images, image, "images");
  return place("images", image,
               source.uri.empty() || source.uri.starts_with("data:") ? source.name : source.uri);
}

void Textures::count(int texture, dtexl_format format) {
  const int index = image_of(texture);
  const auto [entry, is_new] = images_.try_emplace({index, format});
  if (!is_new) return;
  Blob& file = entry->second.file;
  within(place_of(index), [&] {
    const tinygltf::Image& image = document_.model.images[index];
    if (image.uri.empty() && image.bufferView < 0) throw InputError("it has neither a uri nor a bufferView");
    file = image.uri.empty() ? Blob{document_.view(image.bufferView)} : read_uri(image.uri, document_.folder);
    texels_ += count_texels(file.bytes);
  });
  if (texels_ > max_texels)
    throw InputError("the images pass the limit of {} texels; scale them down", max_texels);
}

TextureBinding Textures::bind(int texture, dtexl_format format) {
  const int index = image_of(texture);
  Image& image = images_.at({index, format});
  if (image.id == 0) {
    const Blob file = std::move(image.file);
    image.id = add_texture(assets_, within(place_of(index), [&] { return decode(file.bytes); }), format);
  }

  const tinygltf::Texture& source = document_.model.textures[texture];
  TextureBinding binding = filtered(image.id, DTEXL_WRAP_REPEAT, DTEXL_MIP_LINEAR);
  if (source.sampler >= 0) {
    const tinygltf::Sampler& sampler = item(document_.model.samplers, source.sampler, "samplers");
    within(place("samplers", source.sampler), [&] { apply(sampler, binding.sampler); });
  }
  return binding;
}

void Textures::ignore_unsampled() {
  std::set<int> shown;
  for (const auto& [key, image] : images_) {
    if (sampled_.contains(image.id)) shown.insert(key.first);
  }
  for (const tinygltf::Texture& texture : document_.model.textures) {
    const tinygltf::Value* webp = property(texture.extensions, "EXT_texture_webp", "source");
    if (webp != nullptr && shown.contains(webp->GetNumberAsInt()))
      shown.insert(texture.source);  // its fallback
  }
  std::vector<std::string> others;
  for (int i = 0; i < std::ssize(document_.model.images); ++i) {
    if (!shown.contains(i)) others.push_back(place_of(i));
  }
  ignore_some(document_, "images that no draw samples", others);
}

}  // namespace dtexl::gltf
