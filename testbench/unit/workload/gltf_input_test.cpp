#include <png.h>

#include "testbench/unit/workload/gltf_bench.h"

// Kinds of image, what is listed as ignored, and the limits.

namespace dtexl {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class ImageBench : public GltfBench {
protected:
  ImageBench() {
    pbr()["baseColorTexture"] = quadrants("map");
    material()["alphaMode"] = "MASK";
  }

  /// Saves two texels, and returns the colours that they are drawn in.
  std::array<Rgb, 2> drawn(std::uint32_t format, const void* texels, const Bytes& palette = {}) {
    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = 2,
                    .height = 1,
                    .format = format,
                    .colormap_entries = static_cast<std::uint32_t>(palette.size() / 4)};
    EXPECT_TRUE(
        png_image_write_to_file(&image, (folder.path() / "map").c_str(), 0, texels, 0, palette.data()));
    Playback frame = play();
    return {frame.pixel(1, 4), frame.pixel(6, 4)};
  }
};

TEST_F(ImageBench, SixteenBitsAreCutToEightAndGammaIsIgnored) {
  const std::uint16_t texels[] = {0x1234, 0x8080, 0xffff, 0xc8c8, 0, 0x0a0a};  // libpng marks them as linear
  EXPECT_THAT(drawn(PNG_FORMAT_LINEAR_RGB, texels), ElementsAre(Rgb{0x12, 128, 255}, Rgb{200, 0, 10}));
  EXPECT_THAT(drawn(PNG_FORMAT_LINEAR_Y, texels), ElementsAre(Rgb{0x12, 0x12, 0x12}, Rgb{128, 128, 128}));
}

TEST_F(ImageBench, GreyFillsAllThreeChannelsAndKeepsItsAlpha) {
  const std::uint8_t texels[] = {40, 255, 90, 0};
  EXPECT_THAT(drawn(PNG_FORMAT_GRAY, texels), ElementsAre(Rgb{40, 40, 40}, white));
  EXPECT_THAT(drawn(PNG_FORMAT_GA, texels), ElementsAre(Rgb{40, 40, 40}, backdrop));
}

TEST_F(ImageBench, APaletteGivesColourAndAlpha) {
  const std::uint8_t texels[] = {2, 0};
  EXPECT_THAT(drawn(PNG_FORMAT_RGBA_COLORMAP, texels, {9, 9, 9, 0, 1, 1, 1, 255, 10, 20, 30, 255}),
              ElementsAre(Rgb{10, 20, 30}, backdrop));
}

TEST_F(ImageBench, AJpegIsDrawnUnlessItIsCutShort) {
  const Bytes grey(std::size_t{64} * 64, 77);
  stbi_write_jpg((folder.path() / "map").c_str(), 64, 64, 1, grey.data(), 100);
  EXPECT_EQ(centre(), (Rgb{77, 77, 77}));
  const std::string jpeg = folder.read("map");
  folder.write("map", jpeg.substr(0, jpeg.size() - 20));
  EXPECT_THAT(refused(), HasSubstr(R"("map": cannot decode)"));
}

TEST_F(ImageBench, SizesAreCheckedBeforeAnyImageIsDecoded) {
  // Only the header of a 1-bit grey PNG.
  const auto claim = [&](char low_byte) {
    using namespace std::string_literals;
    folder.write("map", "\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR\0\0\x40"s + low_byte + "\0\0\x40\0\1\0\0\0\0CRC_"s);
  };
  claim(1);
  EXPECT_THAT(refused(), HasSubstr("it is 16385x16384"));
  claim(0);
  for (int i = 0; i < 4; ++i) {
    EXPECT_THAT(refused(), HasSubstr("cannot decode"));
    json look = material(), part = primitive();
    look["pbrMetallicRoughness"]["baseColorTexture"]["index"] =
        append("textures", {{"source", append("images", {{"uri", "map"}})}});
    part["material"] = append("materials", look);
    file["meshes"][0]["primitives"].push_back(part);
  }
  EXPECT_THAT(refused(), HasSubstr("limit of 1073741824 texels"));
}

// What is ignored

TEST_F(GltfBench, AnImageThatNoDrawSamplesIsListed) {
  material() = {{"emissiveTexture", quadrants("glow.png")}};
  EXPECT_THAT(play().info.ignored, ElementsAre(R"(images that no draw samples: images[0] "glow.png")"));
  material()["emissiveFactor"] = {1, 1, 1};
  EXPECT_THAT(play().info.ignored, ElementsAre());
  for (int i = 0; i < 6; ++i) append("images", {{"bufferView", 0}});
  EXPECT_THAT(play().info.ignored, ElementsAre(testing::EndsWith("images[3], images[4] and 2 more")));
}

TEST_F(GltfBench, UnknownPropertiesAreListedAndMayHoldAnything) {
  pbr()["basecolorTexture"] = {{"index", "none"}};
  material()["extensions"]["KHR_texture_transform"] = json::object();
  attribute("COLOR_0") = attribute("COLOR_1") = attribute("_ID") = accessor(std::vector<float>(12, 1), 3);
  append("meshes", {{"name", "spare"}, {"primitives", json::array({primitive()})}});
  file["extras"] = {{"mesh", std::string(300, '[') + "\\\"" + std::string(300, '{') + "\\"}};
  EXPECT_THAT(play().info.ignored,
              ElementsAre("attribute COLOR_1", "attribute _ID", HasSubstr("KHR_texture_transform, where"),
                          R"(meshes outside the scene: meshes[1] "spare")",
                          R"(unknown property "basecolorTexture")"));
}

TEST_F(GltfBench, AFileWithNoMeshesDrawsTheBackdrop) {
  file = json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{}]})");
  EXPECT_EQ(centre(), backdrop);
  EXPECT_THAT(play().info.ignored, ElementsAre("its scene, which is empty"));
}

TEST_F(GltfBench, EachModeNeedsWholePrimitives) {
  const std::pair<int, std::size_t> faults[] = {{1, 3}, {2, 1}, {3, 1}, {4, 5}, {5, 2}, {6, 2}};
  for (const auto& [mode, count] : faults) {
    primitive()["mode"] = mode;
    file["accessors"][2]["count"] = count;
    EXPECT_THAT(refused(), HasSubstr(fmt::format("it draws {} vertices, but", count))) << mode;
    file["accessors"][2]["count"] = count + 1;
    EXPECT_EQ(refused(), "opened") << mode;
  }
}

// Limits

class LimitBench : public GltfBench {
protected:
  /// An accessor that takes no room in the file.
  std::size_t zeros(std::size_t count) {
    return append("accessors", {{"componentType", 5126}, {"count", count}, {"type", "VEC3"}});
  }

  void repeat_node(int times) {
    for (int i = 1; i < times; ++i) file["scenes"][0]["nodes"].push_back(append("nodes", file["nodes"][0]));
  }

  void repeat_primitive(std::size_t times) {
    file["meshes"][0]["primitives"] = json::array_t(times, primitive());
  }

  /// Takes no room on the disk either.
  std::string hollow_file(const std::string& name, std::uintmax_t bytes) {
    std::string path = folder.write(name, "");
    std::filesystem::resize_file(path, bytes);
    return path;
  }
};

TEST_F(LimitBench, FilesJsonAndBuffers) {
  EXPECT_THAT(refusal(hollow_file("big.glb", 2U << 30)), HasSubstr("under 2 GiB"));
  EXPECT_THAT(refusal(hollow_file("big.gltf", (1U << 30) + 1)), HasSubstr("1 GiB of JSON"));
  save();
  const json half = {{"uri", hollow_file("half.bin", 1U << 30)}, {"byteLength", 1U << 30}};
  append("buffers", half);
  EXPECT_EQ(centre(), white);
  append("buffers", half);
  EXPECT_THAT(refused(), AllOf(HasSubstr("buffers[2]"), HasSubstr("2 GiB")));
}

// In each of these, importing would fail on the first primitive, so the limit is seen to come first.

TEST_F(LimitBench, IndicesOfAllPrimitives) {
  primitive()["indices"] = zeros(1 << 22);
  repeat_primitive(2);
  EXPECT_THAT(refused(), HasSubstr("not unsigned scalars"));
  repeat_primitive(33);
  EXPECT_THAT(refused(), HasSubstr("limit of 134217728 indices"));
}

TEST_F(LimitBench, MorphValues) {
  primitive()["indices"] = zeros(1 << 20);
  primitive()["targets"] = json::array_t(128, {{"POSITION", 0}});
  EXPECT_THAT(refused(), HasSubstr("limit of 134217728 indices and values"));
}

TEST_F(LimitBench, VerticesOfAFrame) {
  primitive()["indices"] = zeros(4'000'000);
  repeat_node(4);
  EXPECT_THAT(refused(), HasSubstr("not unsigned scalars"));
  repeat_node(2);
  EXPECT_THAT(refused(), HasSubstr("limit of 16000000 vertices"));
}

TEST_F(LimitBench, DrawsOfAFrame) {
  primitive()["indices"] = 0;
  repeat_primitive(512);
  repeat_node(512);
  EXPECT_THAT(refused(), HasSubstr("not unsigned scalars"));
  repeat_node(2);
  EXPECT_THAT(refused(), HasSubstr("limit of 262144 draws"));
}

TEST_F(LimitBench, InstancesAndSetsOfJoints) {
  primitive()["indices"] = zeros(3);
  file["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["SCALE"] = zeros(1 << 21);
  repeat_node(3);
  EXPECT_THAT(refused(), HasSubstr("limit of 4194304 joints and instances"));
  attribute("JOINTS_8") = 0;
  EXPECT_THAT(refused(), HasSubstr("limit of 8 sets"));
}

}  // namespace
}  // namespace dtexl
