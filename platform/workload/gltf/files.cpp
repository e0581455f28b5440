#include "platform/workload/gltf/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <tiny_gltf.h>
#include <unistd.h>

#include <charconv>

#include "models/base/error.h"
#include "platform/workload/gltf/limits.h"

namespace dtexl::gltf {
namespace {

std::string percent_decoded(const std::string& uri) {
  std::string text;
  for (std::size_t i = 0; i < uri.size(); ++i) {
    std::uint8_t byte = 0;
    const char* digits = &uri[i + 1];
    const bool escape = uri[i] == '%' && i + 2 < uri.size() &&
                        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    text += escape ? static_cast<char>(byte) : uri[i];
    if (escape) i += 2;
  }
  return text;
}

Blob decode_data_uri(const std::string& uri) {
  const std::size_t marker = uri.find(";base64,");
  const auto data = std::make_shared<Bytes>();
  std::string type;
  // tinygltf knows only a few media types, and the content says what it is anyway.
  if (marker == std::string::npos ||
      !tinygltf::DecodeDataURI(data.get(), type, "data:application/octet-stream" + uri.substr(marker), 0,
                               false)) {
    throw InputError("its data URI holds no base64 data");
  }
  return {*data, data};
}

}  // namespace

Blob map_file(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw InputError(R"(cannot read "{}": {})", path.string(), error.message());
  if (size >= max_file_bytes) {
    throw InputError(R"("{}" has {} bytes; a file must be under {} GiB)", path.string(), size,
                     max_file_bytes >> 30);
  }
  if (size == 0) return {};
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  void* const start = file < 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  const int cause = errno;
  if (file >= 0) close(file);
  if (start == MAP_FAILED)
    throw InputError(R"(cannot read "{}": {})", path.string(), std::generic_category().message(cause));
  return {{static_cast<const std::uint8_t*>(start), size},
          std::shared_ptr<void>(start, [size](void* mapped) { munmap(mapped, size); })};
}

Blob read_uri(const std::string& uri, const std::filesystem::path& folder) {
  if (uri.starts_with("data:")) return decode_data_uri(uri);
  if (uri.find("://") != std::string::npos) {
    throw InputError(R"("{}" is a URL; save it beside the scene, and name it by a relative path)", uri);
  }
  return map_file(folder / percent_decoded(uri));
}

Chunks split_chunks(ByteSpan file) {
  constexpr std::size_t header_bytes = 12, chunk_header_bytes = 8;
  constexpr std::uint32_t magic = 0x46546c67, json_chunk = 0x4e4f534a, binary_chunk = 0x004e4942;
  if (file.size() < header_bytes || load<std::uint32_t>(file.data()) != magic) return {.json = file};

  const auto version = load<std::uint32_t>(&file[4]);
  if (version != 2) throw InputError("this is GLB version {}; export it as glTF 2.0", version);
  const std::size_t length = load<std::uint32_t>(&file[8]);
  if (length > file.size()) {
    throw InputError("the file is cut short: it has {} of its {} bytes", file.size(), length);
  }
  Chunks chunks;
  for (std::size_t at = header_bytes; at + chunk_header_bytes <= length;) {
    const std::size_t size = load<std::uint32_t>(&file[at]);
    const auto type = load<std::uint32_t>(&file[at + 4]);
    at += chunk_header_bytes;
    if (size > length - at)
      throw InputError("a chunk of {} bytes at byte {} passes the end of the file", size, at);
    if (type == json_chunk && chunks.json.empty()) chunks.json = file.subspan(at, size);
    if (type == binary_chunk && chunks.binary.empty()) chunks.binary = file.subspan(at, size);
    at += size;
  }
  if (chunks.json.empty()) throw InputError("the GLB has no JSON chunk");
  return chunks;
}

}  // namespace dtexl::gltf
