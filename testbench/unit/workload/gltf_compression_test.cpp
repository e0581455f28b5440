#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>
#include <webp/encode.h>

#include "testbench/unit/workload/gltf_bench.h"

namespace dtexl {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class CompressionBench : public GltfBench {
protected:
  CompressionBench() { pbr()["baseColorTexture"] = quadrants(); }

  void expect_quadrants() {
    Playback frame = play();
    EXPECT_EQ((std::array{frame.pixel(1, 1), frame.pixel(6, 1), frame.pixel(1, 6), frame.pixel(6, 6)}),
              (std::array{red, green, blue, white}));
    EXPECT_THAT(frame.info.ignored, testing::IsEmpty());
  }

  /// Leaves the view with a buffer that holds nothing, as gltfpack does.
  void pack_view(std::size_t index, const Bytes& packed, json extension) {
    extension.update(json(file["bufferViews"][view(packed)]));
    file["buffers"] = json::parse(R"([{"uri": "scene.bin"}, {"byteLength": 1000}])");
    file["bufferViews"][index]["buffer"] = 1;
    file["bufferViews"][index]["extensions"]["EXT_meshopt_compression"] = extension;
  }

  void use_meshopt() {
    Bytes packed(1000);
    packed.resize(meshopt_encodeVertexBuffer(packed.data(), packed.size(), buffer.data(), 4, 12));
    pack_view(0, packed, {{"mode", "ATTRIBUTES"}, {"count", 4}, {"byteStride", 12}});
    const unsigned indices[] = {0, 1, 2, 0, 2, 3};
    packed.resize(1000);
    packed.resize(meshopt_encodeIndexBuffer(packed.data(), packed.size(), indices, 6));
    pack_view(2, packed, {{"mode", "TRIANGLES"}, {"count", 6}, {"byteStride", 2}});
  }

  static std::string draco_square(int method) {
    const float positions[][3] = {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}};
    const float uvs[][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    draco::TriangleSoupMeshBuilder builder;
    builder.Start(2);
    builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    builder.AddAttribute(draco::GeometryAttribute::TEX_COORD, 2, draco::DT_FLOAT32);
    for (unsigned i = 0; i < 2; ++i) {
      builder.SetAttributeValuesForFace(0, draco::FaceIndex(i), positions[0], positions[i + 1],
                                        positions[i + 2]);
      builder.SetAttributeValuesForFace(1, draco::FaceIndex(i), uvs[0], uvs[i + 1], uvs[i + 2]);
    }
    draco::Encoder encoder;
    encoder.SetEncodingMethod(method);
    draco::EncoderBuffer packed;
    EXPECT_TRUE(encoder.EncodeMeshToBuffer(*builder.Finalize(), &packed).ok());
    return {packed.data(), packed.size()};
  }

  json& use_draco(const std::string& packed) {
    for (json& accessor : file["accessors"]) accessor.erase("bufferView");
    return primitive()["extensions"]["KHR_draco_mesh_compression"] = {
               {"bufferView", view(packed)}, {"attributes", {{"POSITION", 0}, {"TEXCOORD_0", 1}}}};
  }
};

TEST_F(CompressionBench, AWebpImageTakesThePlaceOfItsFallback) {
  const Bytes rgb{255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255};
  std::uint8_t* packed = nullptr;
  const std::size_t size = WebPEncodeLosslessRGB(rgb.data(), 2, 2, 6, &packed);
  const std::string webp(packed, packed + size);
  WebPFree(packed);
  folder.write("0.png", "never read");
  file["textures"][0]["extensions"]["EXT_texture_webp"]["source"] = append("images", {{"uri", "a.webp"}});
  EXPECT_THAT(refused(), HasSubstr("a.webp"));
  folder.write("a.webp", webp.substr(0, size - 10));
  EXPECT_THAT(refused(), AllOf(HasSubstr("a.webp"), HasSubstr("cannot decode")));
  folder.write("a.webp", webp);
  expect_quadrants();
}

TEST_F(CompressionBench, MeshoptViewsAreDecoded) {
  use_meshopt();
  expect_quadrants();

  const unsigned strip[] = {0, 1, 3, 2};
  Bytes packed(1000);
  packed.resize(meshopt_encodeIndexSequence(packed.data(), packed.size(), strip, 4));
  primitive().update({{"mode", 5}, {"indices", accessor(std::vector<std::uint32_t>(4), 1)}});
  pack_view(file["accessors"].back()["bufferView"], packed,
            {{"mode", "INDICES"}, {"count", 4}, {"byteStride", 4}});
  expect_quadrants();

  file["bufferViews"][0]["byteStride"] = 16;
  EXPECT_THAT(refused(), HasSubstr("its byteStride is 12, but the view's is 16"));
}

TEST_F(CompressionBench, MeshoptFiltersAreUndone) {
  const auto filtered = [&]<class T>(const std::vector<T>& values, unsigned components, const char* filter) {
    const std::size_t index = accessor(values, components, true);
    const std::size_t count = values.size() / components, stride = components * sizeof(T);
    Bytes packed(1000);
    packed.resize(meshopt_encodeVertexBuffer(packed.data(), packed.size(), values.data(), count, stride));
    pack_view(file["accessors"][index]["bufferView"], packed,
              {{"mode", "ATTRIBUTES"}, {"count", count}, {"byteStride", stride}, {"filter", filter}});
    return index;
  };
  constexpr std::uint32_t one = 0xfe000004, minus = 0xfefffffc;  // 4 and -4, times 2^-2
  attribute("POSITION") =
      filtered(std::vector<std::uint32_t>{minus, minus, 0, one, minus, 0, one, one, 0, minus, one, 0}, 3,
               "EXPONENTIAL");
  file["accessors"].back()["componentType"] = 5126;
  expect_quadrants();

  // Three zeros, and the component left out is z: half a turn about the view.
  file["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["ROTATION"] =
      filtered(std::vector<std::int16_t>{0, 0, 0, 0x7ffe}, 4, "QUATERNION");
  EXPECT_EQ(play().pixel(6, 6), red);

  // (3, 0, 7 - 3) / 5, read as a colour.
  pbr().erase("baseColorTexture");
  attribute("COLOR_0") =
      filtered(std::vector<std::int8_t>{3, 0, 7, 0, 3, 0, 7, 0, 3, 0, 7, 0, 3, 0, 7, 0}, 4, "OCTAHEDRAL");
  EXPECT_EQ(centre(), (Rgb{to_srgb(76.0 / 127), 0, to_srgb(102.0 / 127)}));
}

TEST_F(CompressionBench, MeshoptFaultsAreRefused) {
  use_meshopt();
  const json good = file;
  const std::pair<const char*, const char*> faults[] = {{R"({"byteStride": 6, "count": 8})", "byteStride 6"},
                                                        {R"({"filter": "QUATERNION"})", "QUATERNION"},
                                                        {R"({"mode": "TRIANGLES"})", "TRIANGLES"},
                                                        {R"({"count": 2000000000})", "byteLength is 48"},
                                                        {R"({"byteLength": 5})", "cannot decode"},
                                                        {R"({"byteOffset": 9000})", "ends at byte"}};
  for (const auto& [change, message] : faults) {
    file = good;
    file["bufferViews"][0]["extensions"]["EXT_meshopt_compression"].update(json::parse(change));
    EXPECT_THAT(refused(), AllOf(HasSubstr("bufferViews[0]"), HasSubstr(message)));
  }
}

TEST_F(CompressionBench, BothOfDracosMethodsAreDecoded) {
  for (const int method : {draco::MESH_SEQUENTIAL_ENCODING, draco::MESH_EDGEBREAKER_ENCODING}) {
    use_draco(draco_square(method));
    expect_quadrants();
  }
}

TEST_F(CompressionBench, DracoLeavesOtherAttributesAsTheyAre) {
  use_draco(draco_square(draco::MESH_EDGEBREAKER_ENCODING));
  attribute("COLOR_0") = accessor<float>({0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1}, 3);
  EXPECT_EQ(play().pixel(6, 6), blue);
}

TEST_F(CompressionBench, DracoFaultsAreRefused) {
  const std::string good = draco_square(draco::MESH_EDGEBREAKER_ENCODING);
  use_draco(good)["attributes"]["TEXCOORD_0"] = 7;
  EXPECT_THAT(refused(), HasSubstr("no attribute 7"));
  use_draco(good)["attributes"]["POSITION"] = 1;
  EXPECT_THAT(refused(), HasSubstr("it has 2 components"));
  constexpr std::size_t face_count_at = 13;
  use_draco(std::string(good).replace(face_count_at, 1, "\xff\xff\xff\x7f"));
  EXPECT_THAT(refused(), HasSubstr("268435455 triangles"));
  for (std::size_t size = 1; size < good.size(); size += 7) {
    use_draco(good.substr(0, size));
    EXPECT_THAT(refused(), HasSubstr("KHR_draco_mesh_compression")) << size;
  }
}

TEST_F(CompressionBench, ASmallDracoStreamCannotAskForEndlessMemory) {
  using namespace std::string_literals;
  const std::string header = "DRACO\2\2\1"s, many = "\x80\x80\x80\x08";  // 2^24
  primitive().erase("indices");
  // Sequential: 21845 triangles of 65535 vertices, and 11 attributes of 255 floats.
  std::string wide = header + "\0\0\0\xd5\xaa\1\xff\xff\3\1"s + std::string(131070, '\0') + "\1\x0b";
  for (char id = 0; id < 11; ++id) wide += "\4\x09\xff\0"s + id;
  use_draco(wide + std::string(11, '\0'));
  // Their values alone would fit, but not with the decoder's copies.
  EXPECT_THAT(refused(), HasSubstr("to fit in 2 GiB"));
  // Edgebreaker: 2^24 vertices and triangles, and no attributes, so only the decoder's tables are large.
  use_draco(header + "\1\0\0\0"s + many + many + '\0');
  EXPECT_THAT(refused(), HasSubstr("to fit in 2 GiB"));
}

}  // namespace
}  // namespace dtexl
