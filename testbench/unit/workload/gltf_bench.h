#pragma once

#include <gmock/gmock.h>
#include <stb/stb_image_write.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "testbench/support/scratch_folder.h"
#include "testbench/unit/workload/playback.h"

namespace dtexl {

/// A small glTF file for a test to change: a white, unlit square that fills an orthographic camera's 8x8
/// screen.
class GltfBench : public testing::Test {
protected:
  using json = nlohmann::json;
  static constexpr Rgb white{255, 255, 255}, red{255, 0, 0}, green{0, 255, 0}, blue{0, 0, 255};
  static constexpr Rgb backdrop{137, 160, 188};

  GltfBench() {
    attribute("POSITION") = accessor<float>({-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0}, 3);
    attribute("TEXCOORD_0") = accessor<float>({0, 1, 1, 1, 1, 0, 0, 0}, 2);
    primitive()["indices"] = accessor<std::uint16_t>({0, 1, 2, 0, 2, 3}, 1);
  }

  json& primitive() { return file["meshes"][0]["primitives"][0]; }
  json& attribute(const char* name) { return primitive()["attributes"][name]; }
  json& material() { return file["materials"][0]; }
  json& pbr() { return material()["pbrMetallicRoughness"]; }

  /// Appends to one of the file's arrays, and returns the index.
  std::size_t append(const char* array, json item) {
    file[array].push_back(std::move(item));
    return file[array].size() - 1;
  }

  template <class Values>
  std::size_t view(const Values& values) {
    const SharedBytes bytes = share_bytes(values);
    const std::size_t offset = buffer.size();
    buffer.append(bytes->begin(), bytes->end());
    buffer.resize((buffer.size() + 3) / 4 * 4);
    return append("bufferViews", {{"buffer", 0}, {"byteOffset", offset}, {"byteLength", bytes->size()}});
  }

  template <class T>
  std::size_t accessor(const std::vector<T>& values, unsigned components, bool normalized = false) {
    const int type = std::is_floating_point_v<T> ? 5126 : 5120 + 2 * (sizeof(T) / 2) + std::is_unsigned_v<T>;
    return append("accessors", {{"bufferView", view(values)},
                                {"componentType", type},
                                {"normalized", normalized},
                                {"count", values.size() / components},
                                {"type", components == 1 ? "SCALAR" : fmt::format("VEC{}", components)}});
  }

  /// Saves RGB texels as a PNG, and returns a reference to a texture that has nearest filtering.
  json texture(int width, const Bytes& rgb, const std::string& name = "") {
    const std::string uri = name.empty() ? fmt::format("{}.png", file["images"].size()) : name;
    stbi_write_png((folder.path() / uri).c_str(), width, static_cast<int>(rgb.size()) / 3 / width, 3,
                   rgb.data(), 0);
    const std::size_t sampler = append("samplers", {{"magFilter", 9728}, {"minFilter", 9728}});
    return {
        {"index", append("textures", {{"source", append("images", {{"uri", uri}})}, {"sampler", sampler}})}};
  }

  /// Red and green above blue and white.
  json quadrants(const std::string& name = "") {
    return texture(2, {255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255}, name);
  }

  std::string save() {
    folder.write("scene.bin", buffer);
    if (!file.contains("buffers")) file["buffers"][0]["uri"] = "scene.bin";
    file["buffers"][0]["byteLength"] = buffer.size();
    return folder.write("scene.gltf", file.dump());
  }

  Playback play(unsigned frame = 0) { return {save(), options, frame}; }
  Rgb centre() { return play().pixel(4, 4); }
  std::string refused() { return refusal(save(), options); }

  static int to_srgb(double linear) {
    return static_cast<int>(std::lround(255 * (1.055 * std::pow(linear, 1 / 2.4) - 0.055)));
  }

  ScratchFolder folder;
  WorkloadOptions options{.screen = {8, 8}};
  std::string buffer;
  json file = json::parse(R"({
    "asset": {"version": "2.0"},
    "scenes": [{"nodes": [0, 1]}],
    "nodes": [{"mesh": 0}, {"camera": 0, "translation": [0, 0, 2]}],
    "cameras": [{"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 1, "znear": 0.1, "zfar": 10}}],
    "meshes": [{"primitives": [{"material": 0}]}],
    "materials": [{"extensions": {"KHR_materials_unlit": {}}}]
  })");
};

}  // namespace dtexl
