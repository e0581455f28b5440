#include "testbench/unit/workload/gltf_bench.h"

namespace dtexl {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

// Materials

TEST_F(GltfBench, UnlitShowsEveryTexelExactly) {
  Bytes texels;
  for (unsigned i = 0; i < 16 * 16 * 3; ++i) texels.push_back(static_cast<std::uint8_t>(i * 7));
  pbr()["baseColorTexture"] = texture(16, texels);
  options.screen = {16, 16};
  Playback frame = play();
  EXPECT_EQ(frame.picture().rgb, texels);
  EXPECT_EQ(frame.program(frame.last_pass().draws.at(0).fragment).instructions, 1);
}

TEST_F(GltfBench, FactorAndVertexColourMultiplyInLinearLight) {
  pbr()["baseColorFactor"] = {0.5, 1, 1, 1};
  attribute("COLOR_0") = accessor<std::uint8_t>({51, 255, 0, 51, 255, 0, 51, 255, 0, 51, 255, 0}, 3, true);
  EXPECT_EQ(centre(), (Rgb{to_srgb(0.1), 255, 0}));
}

TEST_F(GltfBench, AMinifiedTextureUsesItsMipChain) {
  Bytes stripes;
  for (unsigned i = 0; i < 32 * 32; ++i) stripes.insert(stripes.end(), 3, i % 2 ? 255 : 0);
  pbr()["baseColorTexture"] = texture(32, stripes);
  EXPECT_EQ(centre()[0] % 255, 0);
  file["samplers"][0]["minFilter"] = 9984;
  EXPECT_EQ(centre()[0], to_srgb(0.5));
}

TEST_F(GltfBench, WrapModesApplyToTheirOwnAxes) {
  pbr()["baseColorTexture"] = quadrants();
  attribute("TEXCOORD_0") = accessor<float>({0, 2, 2, 2, 2, 0, 0, 0}, 2);
  EXPECT_EQ(play().pixel(4, 4), red);
  file["samplers"][0]["wrapS"] = 33071;
  EXPECT_EQ(play().pixel(4, 4), green);
  file["samplers"][0]["wrapT"] = 33648;
  EXPECT_EQ(play().pixel(4, 4), white);
  EXPECT_EQ(play().pixel(4, 7), green);
}

TEST_F(GltfBench, AMapChoosesItsCoordinateSet) {
  pbr()["baseColorTexture"] = quadrants();
  pbr()["baseColorTexture"]["texCoord"] = 1;
  EXPECT_THAT(refused(), HasSubstr("a texture that needs TEXCOORD_1"));
  attribute("TEXCOORD_1") = accessor<std::uint16_t>({65535, 65535, 0, 65535, 0, 0, 65535, 0}, 2, true);
  EXPECT_EQ(play().pixel(1, 1), green);
  pbr()["baseColorTexture"]["extensions"]["KHR_texture_transform"]["texCoord"] = 0;
  EXPECT_EQ(play().pixel(1, 1), red);
}

TEST_F(GltfBench, ATextureTransformUndoesQuantisedCoordinates) {
  pbr()["baseColorTexture"] = quadrants();
  pbr()["baseColorTexture"]["extensions"]["KHR_texture_transform"] = {{"scale", {0.001, 0.001}},
                                                                      {"offset", {0.5, 0.5}}};
  attribute("TEXCOORD_0") = accessor<std::int16_t>({-500, 500, 500, 500, 500, -500, -500, -500}, 2);
  Playback frame = play();
  EXPECT_EQ(frame.pixel(3, 3), red);
  EXPECT_EQ(frame.pixel(4, 4), white);
}

TEST_F(GltfBench, ATextureTransformScalesThenTurnsThenMoves) {
  // (u, v) becomes (v, 1 - u / 2): the bottom row, stood on its end.
  pbr()["baseColorTexture"] = quadrants();
  pbr()["baseColorTexture"]["extensions"]["KHR_texture_transform"] = {
      {"scale", {0.5, 1}}, {"rotation", M_PI / 2}, {"offset", {0, 1}}};
  Playback frame = play();
  EXPECT_EQ(frame.pixel(6, 1), blue);
  EXPECT_EQ(frame.pixel(6, 6), white);
}

TEST_F(GltfBench, AlphaModes) {
  pbr()["baseColorFactor"] = {1, 0, 0, 0.4};
  EXPECT_EQ(centre(), red);
  material()["alphaMode"] = "MASK";
  EXPECT_EQ(centre(), backdrop);
  material()["alphaCutoff"] = 0.4;
  EXPECT_EQ(centre(), red);
  material()["alphaMode"] = "BLEND";
  EXPECT_NEAR(centre()[2], to_srgb(0.6 * 0.5), 1);
}

TEST_F(GltfBench, BlendedPartsAreDrawnLastFromBackToFront) {
  // In the file's order: red in front, green behind it, and opaque black at the back.
  material()["alphaMode"] = "BLEND";
  pbr()["baseColorFactor"] = {1, 0, 0, 0.5};
  for (const int layer : {1, 2}) {
    json look = material(), mesh = file["meshes"][0];
    look["pbrMetallicRoughness"]["baseColorFactor"] = {0, layer == 1 ? 1 : 0, 0, 0.5};
    look["alphaMode"] = layer == 1 ? "BLEND" : "OPAQUE";
    mesh["primitives"][0]["material"] = append("materials", look);
    file["scenes"][0]["nodes"].push_back(
        append("nodes", {{"mesh", append("meshes", mesh)}, {"translation", {0, 0, -layer}}}));
  }
  const Rgb color = centre();
  EXPECT_NEAR(color[0], to_srgb(0.5), 1);
  EXPECT_NEAR(color[1], to_srgb(0.25), 1);
  EXPECT_EQ(color[2], 0);
}

class LitBench : public GltfBench {
protected:
  LitBench() { material() = {{"pbrMetallicRoughness", {{"metallicFactor", 0}}}}; }

  void set_normal(float x, float y, float z) {
    attribute("NORMAL") = accessor<float>({x, y, z, x, y, z, x, y, z, x, y, z}, 3);
  }

  // The documented red light on a surface that faces +Z.
  static constexpr double ambient = 0.5 + 0.12 * 0.43, sun = 0.6 * 0.36;
};

TEST_F(LitBench, ASurfaceWithoutNormalsIsLitByItsFaces) {
  EXPECT_EQ(centre()[0], to_srgb(ambient + sun));
  primitive()["indices"] = accessor<std::uint8_t>({0, 1, 3, 2}, 1);
  primitive()["mode"] = 5;
  EXPECT_EQ(play().pixel(7, 0)[0], to_srgb(ambient + sun));
}

TEST_F(LitBench, ANormalOfNoLengthIsMendedUnlessItsTriangleHasNone) {
  attribute("NORMAL") = accessor<float>({0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}, 3);
  EXPECT_EQ(play().pixel(6, 6)[0], to_srgb(ambient + sun));
  EXPECT_THAT(play().info.ignored, ElementsAre(HasSubstr("normals of length 0")));
  set_normal(0, 0, 0);
  EXPECT_THAT(refused(), HasSubstr("NORMAL has length 0 all over triangle 0"));
  set_normal(0, NAN, 1);
  EXPECT_THAT(refused(), HasSubstr("NORMAL 0 is not a finite number"));
}

TEST_F(LitBench, BacksAndMirrorImagesAreLitLikeFronts) {
  set_normal(0, 0, 1);
  const Rgb front = centre();
  file["nodes"][0]["scale"] = {-3, 1, 2};
  EXPECT_EQ(centre(), front);
  file["nodes"][0]["rotation"] = {0, 1, 0, 0};
  EXPECT_EQ(centre(), backdrop);
  material()["doubleSided"] = true;
  EXPECT_EQ(centre(), front);
}

TEST_F(LitBench, ANormalMapTiltsTheNormalWithOrWithoutTangents) {
  set_normal(0.36F, 0.48F, 0.8F);
  const int tilted = centre()[0];
  set_normal(0, 0, 1);
  material()["normalTexture"] = texture(1, {173, 189, 230});
  EXPECT_NEAR(centre()[0], tilted, 1);
  attribute("TANGENT") = accessor<float>({1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1}, 4);
  EXPECT_NEAR(centre()[0], tilted, 1);
  material()["normalTexture"]["scale"] = 0;
  EXPECT_EQ(centre()[0], to_srgb(ambient + sun));
}

TEST_F(LitBench, OcclusionDimsOnlyTheAmbientLight) {
  material()["occlusionTexture"] = texture(1, {51, 255, 255});
  material()["occlusionTexture"]["strength"] = 0.5;
  EXPECT_EQ(centre()[0], to_srgb(0.6 * ambient + sun));
}

TEST_F(LitBench, EmissionIsTheMapTimesTheFactorTimesTheStrength) {
  pbr()["baseColorFactor"] = {0, 0, 0, 1};
  material()["emissiveTexture"] = texture(1, {100, 255, 255});
  material()["emissiveFactor"] = {0.5, 0.1, 0};
  material()["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"] = 2;
  EXPECT_EQ(centre(), (Rgb{100, to_srgb(0.2), 0}));
}

TEST_F(LitBench, SpecularGlossinessMatchesTheMetalThatItDescribes) {
  pbr() = {{"baseColorFactor", {1, 0.5, 0.25, 1}}, {"roughnessFactor", 0.75}};
  const Rgb metal = centre();
  pbr() = {{"baseColorFactor", {0, 1, 0, 1}}};
  json& glossy = material()["extensions"]["KHR_materials_pbrSpecularGlossiness"];
  glossy = {{"specularFactor", {1, 0.5, 0.25}}, {"glossinessFactor", 0.25}};
  EXPECT_EQ(centre(), metal);
  glossy["diffuseFactor"] = {0, 0, 0, 1};
  glossy["specularGlossinessTexture"] = texture(1, {255, 0, 255});
  EXPECT_EQ(centre(), (Rgb{metal[0], 0, metal[2]}));
}

TEST_F(LitBench, ADiffuseMapIsReadFromTheExtension) {
  json& glossy = material()["extensions"]["KHR_materials_pbrSpecularGlossiness"];
  glossy = {
      {"specularFactor", {0, 0, 0}}, {"diffuseFactor", {0.5, 1, 1, 1}}, {"diffuseTexture", quadrants()}};
  EXPECT_EQ(play().pixel(1, 1), (Rgb{to_srgb((ambient + sun) / 2), 0, 0}));
  glossy["diffuseTexture"]["extensions"]["KHR_texture_transform"]["offset"] = {0.5, 0};
  EXPECT_EQ(play().pixel(1, 1)[0], 0);
  glossy["diffuseTexture"] = json::object();
  EXPECT_THAT(refused(), HasSubstr("diffuseTexture has no 'index'"));
}

TEST_F(LitBench, AMetalReflectsTheSunByGgx) {
  pbr() = {{"metallicRoughnessTexture", texture(1, {0, 204, 255})}};
  const double alpha2 = std::pow(0.8, 4), cosine2 = (1 + 0.36) / 2;  // the eye is along the normal
  const double highlight = alpha2 / std::pow(cosine2 * (alpha2 - 1) + 1, 2) / (4 * cosine2);
  EXPECT_EQ(centre()[0], to_srgb(ambient + sun * highlight));
}

// Geometry

TEST_F(GltfBench, EveryTriangleModeAndIndexSizeFillsTheSquare) {
  const std::pair<int, std::size_t> ways[] = {{4, accessor<std::uint32_t>({0, 1, 2, 0, 2, 3}, 1)},
                                              {5, accessor<std::uint8_t>({0, 1, 3, 2}, 1)},
                                              {6, accessor<std::uint16_t>({1, 2, 3, 0}, 1)}};
  for (const auto& [mode, indices] : ways) {
    primitive().update({{"mode", mode}, {"indices", indices}});
    EXPECT_EQ(play().picture().rgb, Bytes(192, 255)) << mode;
  }
}

TEST_F(GltfBench, PointsAndLines) {
  file["nodes"][0]["scale"] = {0.625, 0.625, 1};  // corners at the centres of pixels 1 and 6
  primitive().erase("indices");
  const auto sides = [&](int mode) {
    primitive()["mode"] = mode;
    Playback frame = play();
    return std::array{frame.pixel(3, 6) == white, frame.pixel(6, 3) == white, frame.pixel(3, 1) == white,
                      frame.pixel(1, 3) == white};
  };
  EXPECT_THAT(sides(1), ElementsAre(true, false, true, false));
  EXPECT_THAT(sides(2), ElementsAre(true, true, true, true));
  EXPECT_THAT(sides(3), ElementsAre(true, true, true, false));
  EXPECT_THAT(sides(0), ElementsAre(false, false, false, false));
  EXPECT_EQ(play().pixel(6, 1), white);
}

TEST_F(GltfBench, InterleavedQuantisedPositions) {
  attribute("POSITION") =
      accessor<std::int8_t>({9, -128, -127, 0, 9, 0, -127, 0, 9, 0, 127, 0, 9, -127, 127, 0}, 3, true);
  file["bufferViews"].back()["byteStride"] = 4;
  file["accessors"].back().update({{"byteOffset", 1}, {"count", 4}});
  EXPECT_EQ(play().pixel(3, 0), white);
  EXPECT_EQ(play().pixel(4, 0), backdrop);
}

TEST_F(GltfBench, SparseValuesReplaceThoseOfTheViewOrZeros) {
  file["accessors"][0]["sparse"] = {
      {"count", 2},
      {"indices", {{"bufferView", view(Bytes{1, 2})}, {"componentType", 5121}}},
      {"values", {{"bufferView", view(std::vector<float>{0.5, -1, 0, 0.5, 1, 0})}}}};
  EXPECT_EQ(play().pixel(0, 4), white);
  EXPECT_EQ(play().pixel(6, 4), backdrop);
  file["accessors"][0].erase("bufferView");
  EXPECT_EQ(play().pixel(3, 4), backdrop);
  EXPECT_EQ(play().pixel(5, 4), white);
}

TEST_F(GltfBench, ManyVerticesGetLongIndices) {
  std::vector<float> positions(std::size_t{3} * 65538);
  positions.insert(positions.end(), {-1, -1, 0, 3, -1, 0, -1, 3, 0});
  attribute("POSITION") = accessor(positions, 3);
  primitive().erase("indices");
  EXPECT_EQ(centre(), white);
}

// Nodes and cameras

TEST_F(GltfBench, AChildIsTransformedBeforeItsParent) {
  // Shrunk, moved right, then turned a quarter counter-clockwise: it ends at the top.
  file["nodes"][0].update({{"scale", {0.25, 0.25, 1}}, {"translation", {0.75, 0, 0}}});
  file["scenes"][0]["nodes"][0] =
      append("nodes", {{"children", {0}}, {"matrix", {0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}}});
  EXPECT_EQ(play().pixel(4, 1), white);
  EXPECT_EQ(play().pixel(4, 2), backdrop);
}

TEST_F(GltfBench, APerspectiveCameraKeepsItsYfovAndTakesTheScreensAspect) {
  const json lens = {{"type", "perspective"},
                     {"perspective", {{"yfov", M_PI / 2}, {"znear", 0.1}, {"aspectRatio", 1}}}};
  file["scenes"][0]["nodes"].push_back(append(
      "nodes", {{"camera", append("cameras", lens)}, {"translation", {0, 0, 2}}, {"scale", {3, 3, 3}}}));
  options = {.screen = {16, 8}, .camera = {.index = 1}};
  Playback frame = play();
  for (unsigned i = 0; i < 16 * 8; ++i) {
    const unsigned x = i % 16, y = i / 16;
    ASSERT_EQ(frame.pixel(x, y), x >= 6 && x < 10 && y >= 2 && y < 6 ? white : backdrop) << x << "," << y;
  }
  options.camera.index = 2;
  EXPECT_THAT(refused(), HasSubstr("no camera 2 (the file has 2"));
}

TEST_F(GltfBench, APlacedCameraSeesSixtyDegrees) {
  options.camera.placement = {{1, 0, 2 * std::sqrt(3.0)}, {1, 0, 0}};  // sees 2 units each way
  Playback frame = play();
  EXPECT_EQ(frame.pixel(0, 2), white);
  EXPECT_EQ(frame.pixel(0, 1), backdrop);
  EXPECT_EQ(frame.pixel(4, 2), backdrop);

  file["nodes"][0]["rotation"] = {-M_SQRT1_2, 0, 0, M_SQRT1_2};
  options.camera.placement = {{0, 3, 0}, {0, 0, 0}};
  EXPECT_EQ(centre(), white);
  options.camera.placement = {{0, 3, 0}, {0, 3, 0}};
  EXPECT_THAT(refused(), HasSubstr("the eye and the target"));
}

TEST_F(GltfBench, WithNoCameraTheWholeSceneIsInView) {
  file["scenes"][0]["nodes"] = {0};
  file["nodes"][0].update({{"translation", {500, -70, 9}}, {"scale", {40, 40, 40}}});
  options.screen = {64, 128};
  Playback frame = play();
  EXPECT_EQ(frame.pixel(16, 64), white);
  for (unsigned y = 0; y < 128; ++y)
    ASSERT_TRUE(frame.pixel(0, y) == backdrop && frame.pixel(63, y) == backdrop);
}

TEST_F(GltfBench, LaterFramesMoveTheView) {
  pbr()["baseColorTexture"] = quadrants();
  options.screen = {256, 256};
  EXPECT_NE(play(0).picture().rgb, play(1).picture().rgb);
  EXPECT_EQ(play(1).pixel(120, 120), red);
}

// Files

TEST_F(GltfBench, EveryPackagingOfASceneHasTheSameHash) {
  pbr()["baseColorTexture"] = quadrants("é +1.png");
  const std::string hash = play().info.hash;
  file["images"][0]["uri"] = "%C3%A9%20+1.png";
  file["nodes"][0]["mesh"] = 0.0;
  const std::string marked = folder.write("Ünï.GLTF", "\xef\xbb\xbf" + file.dump(2));
  EXPECT_EQ(Playback(marked, options).info.hash, hash);
  EXPECT_EQ(Playback(marked, options).info.name, "Ünï.GLTF");

  file["images"][0] = {{"bufferView", view(folder.read("é +1.png"))}};
  file["buffers"][0] = {{"byteLength", buffer.size()}};
  const std::string text = file.dump();
  const auto word = [](std::size_t value) { return std::string(reinterpret_cast<const char*>(&value), 4); };
  const std::string chunks =
      word(text.size()) + "JSON" + text + word(buffer.size()) + word(0x4e4942) + buffer;
  const std::string glb = "glTF" + word(2) + word(12 + chunks.size()) + chunks;
  EXPECT_EQ(Playback(folder.write("scene.glb", glb), options).info.hash, hash);
  EXPECT_THAT(refusal(folder.write("cut.glb", glb.substr(0, glb.size() - 1))), HasSubstr("cut short"));
}

TEST_F(GltfBench, TheHashCoversTexelsAndTheCamera) {
  pbr()["baseColorTexture"] = texture(1, {1, 2, 3}, "a.png");
  const std::string first = play().info.hash;
  texture(1, {1, 2, 4}, "a.png");
  const std::string second = play().info.hash;
  options.camera.placement = {{0, 0, 2}, {0, 0, 0}};
  EXPECT_NE(first, second);
  EXPECT_NE(second, play().info.hash);
}

TEST_F(GltfBench, ADataUriHoldsABuffer) {
  save();
  const std::size_t data =
      append("buffers", {{"uri", "data:application/x-any;base64,AAEC"}, {"byteLength", 3}});
  primitive()["indices"] =
      append("accessors", {{"bufferView", append("bufferViews", {{"buffer", data}, {"byteLength", 3}})},
                           {"componentType", 5121},
                           {"count", 3},
                           {"type", "SCALAR"}});
  EXPECT_EQ(play().pixel(6, 6), white);
  EXPECT_EQ(play().pixel(1, 1), backdrop);
}

TEST_F(GltfBench, AnImageInUseIsNeverLostInSilence) {
  const json used = quadrants("wall.png");
  const std::string png = folder.read("wall.png");
  std::filesystem::remove(folder.path() / "wall.png");
  EXPECT_EQ(refused(), "opened");
  pbr()["baseColorTexture"] = used;
  EXPECT_THAT(refused(), AllOf(HasSubstr("wall.png"), HasSubstr("No such file")));
  folder.write("wall.png", png.substr(0, png.size() - 20));
  EXPECT_THAT(refused(), AllOf(HasSubstr("wall.png"), HasSubstr("cannot decode")));
  folder.write("wall.png", "RIFF....WEBP");
  EXPECT_THAT(refused(), AllOf(HasSubstr("wall.png"), HasSubstr("cannot decode")));
  folder.write("wall.png", "\xabKTX 20");
  EXPECT_THAT(refused(), AllOf(HasSubstr("wall.png"), HasSubstr("KTX2")));
  file["textures"][0].erase("source");
  EXPECT_THAT(refused(), HasSubstr("textures[0] has no PNG, JPEG or WebP"));
}

TEST_F(GltfBench, WhatIsNotDrawnIsListed) {
  EXPECT_THAT(play().info.ignored, ElementsAre());
  file["animations"] = json::parse(R"([{"channels": [{"sampler": 0, "target": {"path": "pointer"}}]}])");
  material()["extensions"]["KHR_materials_sheen"] = json::object();
  file["scenes"].insert(file["scenes"].begin(), json::object());
  file["scene"] = 1;
  EXPECT_THAT(play().info.ignored, ElementsAre("animation of anything but nodes",
                                               "extension KHR_materials_sheen", "scenes other than scene 1"));
}

TEST_F(GltfBench, EachFaultIsRefusedByName) {
  pbr()["baseColorTexture"] = quadrants();
  accessor(Bytes(16), 4);
  accessor(std::vector<float>(10), 2);
  save();
  const json good = file;
  const std::string deep = std::string(256, '[') + std::string(256, ']');
  const std::array<const char*, 3> faults[] = {
      {"/asset/version", R"("1.0")", "export it as glTF 2.0"},
      {"/extensionsRequired", R"(["KHR_texture_basisu"])", "requires KHR_texture_basisu"},
      {"/nested", deep.c_str(), "nested more than 256"},
      {"/asset/generator", "1", "asset.generator is 1; it must be a string"},
      {"/scenes/0/name", "42", "scenes[0].name is 42; it must be a string"},
      {"/images/0/mimeType", "[]", "mimeType is an array"},
      {"/accessors/0/min", "0", "min must be an array"},
      {"/cameras/0/extensions", "0", "extensions must be an object"},
      {"/meshes/0/primitives/0/attributes/TEXCOORD_2", "1", "TEXCOORD_2 but no TEXCOORD_1"},
      {"/meshes/0/primitives/0/attributes/TEXCOORD_01", "1", "TEXCOORD_ must be followed by a number"},
      {"/meshes/0/primitives/0/attributes/JOINTS_0", "1", "JOINTS_0 but no WEIGHTS_0"},
      {"/meshes/0/primitives/0/attributes/COLOR_0", "3",
       R"(COLOR_0: it holds integers, so its accessor needs "norm)"},
      {"/meshes/0/primitives/0/attributes/TEXCOORD_0", "4", "TEXCOORD_0: it has 5 elements"},
      {"/bufferViews/5", R"({"buffer": 0, "byteLength": 999})", "bufferViews[5] ends at byte 999"},
      {"/buffers/0/uri", "null", "needs a uri"},
      {"/scene", "3", "scenes[3] does not exist"},
      {"/scenes/0/nodes", "[1]", "no mesh"},
      {"/nodes/0/children", "[0]", "nodes[0] is in a cycle"},
      {"/nodes/0/children", "[7]", "nodes[7] does not exist"},
      {"/nodes/0/mesh", R"("0")", R"(nodes[0].mesh is "0")"},
      {"/nodes/0/mesh", "4294967296", "nodes[0].mesh is 4294967296"},
      {"/nodes/0/matrix", "[1, 2]", "nodes[0].matrix must be an array of 16"},
      {"/nodes/1/camera", "1", "cameras[1] does not exist"},
      {"/nodes/1/scale", "[0, 0, 0]", "scale of 0"},
      {"/cameras/0/orthographic/zfar", "0", "znear < zfar"},
      {"/meshes/0/primitives/0/mode", "7", "mode is 7"},
      {"/meshes/0/primitives/0/material", "-2", "material is -2"},
      {"/meshes/0/primitives/0/indices", "0", "not unsigned scalars"},
      {"/meshes/0/primitives/0/attributes", "null", "'attributes'"},
      {"/meshes/0/primitives/0/attributes/POSITION", "1", "POSITION: it cannot have 2 components"},
      {"/meshes/0/primitives/0/attributes/POSITION", "9", "accessors[9] does not exist"},
      {"/accessors/0/count", "3", "index 5 is 3, but there are 3 vertices"},
      {"/accessors/0/count", "5", "ends at byte 60, but bufferViews[0] has 48"},
      {"/accessors/1/count", "3", "TEXCOORD_0: it has 3 elements"},
      {"/accessors/0/sparse",
       R"({"count": 4, "indices": {"bufferView": 2, "componentType": 5123}, "values": {"bufferView": 0}})",
       "out of order"},
      {"/bufferViews/0/byteOffset", "1000", "bufferViews[0] ends at byte 1048"},
      {"/bufferViews/0/byteStride", "8", "byteStride of 8"},
      {"/buffers/0/uri", R"("lost.bin")", "lost.bin"},
      {"/buffers/0/uri", R"("data:;base64,AAAA")", "but it has 3 bytes"},
      {"/materials/0/alphaMode", R"("blend")", "use OPAQUE, MASK or BLEND"},
      {"/materials/0/pbrMetallicRoughness/baseColorTexture", "0", "baseColorTexture is 0"},
      {"/materials/0/pbrMetallicRoughness/baseColorTexture", "{}", "'index'"},
      {"/textures/0/source", "1", "images[1] does not exist"},
      {"/samplers/0/wrapS", "1", "not a wrap mode"},
  };
  for (const auto& [pointer, value, message] : faults) {
    file = good;
    file[json::json_pointer(pointer)] = json::parse(value);
    EXPECT_THAT(refused(), AllOf(HasSubstr("scene.gltf: "), HasSubstr(message))) << pointer;
  }
  EXPECT_THAT(refusal(folder.write("empty.gltf", "")), HasSubstr("is empty"));
  EXPECT_THAT(refusal(folder.write("text.gltf", "{,")),
              HasSubstr("nor JSON in UTF-8: parse error at line 1"));
  EXPECT_THAT(refusal(folder.write("lfs.glb", "version https://git-lfs.github.com/spec/v1")),
              HasSubstr("Git LFS"));
}

TEST_F(GltfBench, ADeepChainOfNodesIsFine) {
  std::size_t child = 0;
  for (int i = 0; i < 20000; ++i) child = append("nodes", {{"children", {child}}});
  file["scenes"][0]["nodes"][0] = child;
  EXPECT_EQ(centre(), white);
}

}  // namespace
}  // namespace dtexl
