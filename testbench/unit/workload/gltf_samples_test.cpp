#include "testbench/unit/workload/gltf_bench.h"

// Other people's files: Khronos's samples and real exports, and those of Debian's assimp-testmodels.

namespace dtexl {
namespace {

using testing::HasSubstr;

/// From part of a path to part of the message.
using Refusals = std::map<std::string, std::string>;

void expect_drawn(const std::filesystem::path& path) {
  Playback frame(path, {.screen = {64, 64}});
  const Bytes& rgb = frame.picture().rgb;
  // The first has an alpha cutoff above 1.
  const bool blank = path.stem() == "Material_AlphaMask_03" || path.stem() == "SceneWithoutNodes";
  EXPECT_EQ(std::equal(rgb.begin() + 3, rgb.end(), rgb.begin()), blank);

  // These have a fallback that must not show, and a map for an optional extension.
  const std::string unsampled = path.stem().string().starts_with("Material_SpecularGlossiness")
                                    ? R"(images[0] "Textures/BaseColor_X.png")"
                                : path.stem() == "ClearCoatTest" ? R"(images[0] "PartialCoating.png")"
                                                                 : "";
  std::string listed;
  for (const std::string& phrase : frame.info.ignored) {
    if (phrase.starts_with("images")) listed = phrase.substr(phrase.find(": ") + 2);
  }
  EXPECT_EQ(listed, unsampled);
}

void check_folder(const std::filesystem::path& folder, Refusals refusals) {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    const std::string path = entry.path();
    if (!path.ends_with(".gltf") && !path.ends_with(".glb")) continue;
    SCOPED_TRACE(path);
    const auto expected = std::ranges::find_if(
        refusals, [&](const auto& row) { return path.find(row.first) != std::string::npos; });
    if (expected == refusals.end()) {
      EXPECT_NO_THROW(expect_drawn(path));
    } else {
      EXPECT_THAT(refusal(path), testing::AllOf(testing::StartsWith(path), HasSubstr(expected->second)));
      refusals.erase(expected);
    }
  }
  EXPECT_THAT(refusals, testing::IsEmpty());
}

class GltfFeatures : public testing::Test {
protected:
  void SetUp() override {
    const char* data = std::getenv("DTEXL_TEST_DATA");
    if (data == nullptr) GTEST_SKIP() << "DTEXL_TEST_DATA is not set";
    folder = std::filesystem::path(data) / "features";
  }

  Playback play(const std::string& name, unsigned frame = 0) const {
    return {folder / name, {.screen = {side, side}}, frame};
  }

  unsigned pixels_where(const std::string& name, const auto& wanted) const {
    Playback frame = play(name);
    unsigned count = 0;
    for (unsigned i = 0; i < side * side; ++i) count += wanted(frame.pixel(i % side, i / side));
    return count;
  }

  /// The share of the channels that differ by more than rounding explains.
  static double difference(Playback a, Playback b) {
    const Bytes &first = a.picture().rgb, &second = b.picture().rgb;
    double count = 0;
    for (std::size_t i = 0; i < first.size(); ++i) count += std::abs(first[i] - second[i]) > 8;
    return count / static_cast<double>(first.size());
  }

  static constexpr unsigned side = 192;
  std::filesystem::path folder;
};

TEST_F(GltfFeatures, EveryFileDrawsAllItsImagesOrIsRefused) {
  check_folder(folder, {{"Compatibility_04", R"(minVersion is "2.1")"},
                        {"Compatibility_05", "requires FAKE_materials_quantumRendering"},
                        {"AnisotropyBarnLamp", R"(basecolor.ktx2": it is KTX2)"}});
}

TEST_F(GltfFeatures, EachEncodingOfAModelLooksLikeThePlainOne) {
  const std::array<const char*, 3> pairs[] = {
      {"AG_Buffer_Interleaved/Buffer_Interleaved_0{}.gltf", "0", "1"},
      {"AG_Buffer_Interleaved/Buffer_Interleaved_0{}.gltf", "0", "4"},
      {"AG_Mesh_PrimitiveAttribute/Mesh_PrimitiveAttribute_0{}.gltf", "0", "1"},
      {"AG_Mesh_PrimitiveAttribute/Mesh_PrimitiveAttribute_0{}.gltf", "6", "4"},  // derived tangents
      {"AG_Mesh_PrimitiveMode/Mesh_PrimitiveMode_{}.gltf", "06", "11"},
      {"AG_Mesh_PrimitiveMode/Mesh_PrimitiveMode_{}.gltf", "06", "12"},
      {"AG_Mesh_PrimitiveMode/Mesh_PrimitiveMode_{}.gltf", "06", "14"},
      {"AnimatedMorphCube/{}/AnimatedMorphCube.gltf", "glTF", "glTF-Quantized"},
      {"BoxTextured/{}/BoxTextured.gltf", "glTF", "glTF-Embedded"},
      {"CesiumMilkTruck/{}/CesiumMilkTruck.gltf", "glTF", "glTF-Draco"},
      {"Unicode❤♻Test/{}", "glTF/Unicode❤♻Test.gltf", "glTF-Binary/Unicode❤♻Test.glb"}};
  for (const auto& [pattern, plain, other] : pairs) {
    const auto frame = [&](const char* which) { return play(fmt::format(fmt::runtime(pattern), which), 70); };
    EXPECT_LT(difference(frame(plain), frame(other)), 0.005) << pattern << " " << other;
  }
  EXPECT_GT(difference(play("AG_Texture_Sampler/Texture_Sampler_00.gltf"),
                       play("AG_Texture_Sampler/Texture_Sampler_02.gltf")),
            0.05);  // Another wrap mode is enough to fail.
}

TEST_F(GltfFeatures, TheSelfCheckingModelsShowGreenTicksAndNoRedCross) {
  for (const std::string name : {"NegativeScaleTest", "TextureSettingsTest"}) {
    const std::string file = fmt::format("{0}/{0}.gltf", name);
    const auto mostly = [&](int c) {
      return pixels_where(file, [&](const Rgb& rgb) { return rgb[c] > std::max(rgb[1 - c], rgb[2]) + 60; });
    };
    EXPECT_EQ(mostly(0), 0) << name;
    EXPECT_GT(mostly(1), 50) << name;
  }
}

TEST_F(GltfFeatures, TheUnlitModelHasOnlyTheTwoColoursThatItsReadmeGives) {
  std::set<Rgb> colors;
  pixels_where("UnlitTest/UnlitTest.gltf", [&](const Rgb& rgb) { return colors.insert(rgb).second; });
  const auto half = testing::AnyOf(127, 128);  // Its factor is 127.5 in sRGB.
  EXPECT_THAT(colors, testing::ElementsAre(testing::ElementsAre(0, half, 255), testing::_,
                                           testing::ElementsAre(255, half, 0)));
}

TEST(GltfAssimpModels, TheValidOnesDrawAndTheOthersAreRefused) {
  const std::filesystem::path folder = "/usr/share/assimp/models/glTF2";
  if (!exists(folder)) GTEST_SKIP() << "assimp-testmodels is not installed";
  check_folder(folder, {{"techniqueWebGL", "requires KHR_technique_webgl"},
                        {"BoxBadNormals", "NORMAL has length 0"},
                        {"BoxWithInfinites", "POSITION 0 is not a finite number"},
                        {"IncorrectVertexArrays", "bufferViews[2] ends at byte 936, but buffers[0] has 514"},
                        {"/AllIndicesOutOfRange.gltf", "index 0 is 65535"},
                        {"/IndexOutOfRange.gltf", "index 0 is 255"},
                        {"MissingBin", "BoxTextured0.bin"},
                        {"RecursiveNodes", "cycle"},
                        {"sceneWrongType", R"(scene is "hello")"},
                        {"NoScene", "no scene"},
                        {"texcoord_crash", "TEXCOORD_1 but no TEXCOORD_0"},
                        {"badArray", "primitives must be an array"},
                        {"badExtension", "KHR_texture_transform is"},
                        {"badNumber", "normalTexture.scale is"},
                        {"badObject", "pbrMetallicRoughness is an array"},
                        {"badString", "scenes[0].name is 42"},
                        {"badUint", "index is -1"}});
}

}  // namespace
}  // namespace dtexl
