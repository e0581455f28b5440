#include "testbench/unit/workload/gltf_bench.h"

namespace dtexl {
namespace {

using testing::HasSubstr;

class MotionBench : public GltfBench {
protected:
  /// Two keys, a second apart.
  void animate(std::size_t node, const char* path, const std::vector<float>& values, unsigned components) {
    json clip;
    clip["samplers"][0] = {{"input", accessor<float>({0, 1}, 1)}, {"output", accessor(values, components)}};
    clip["channels"][0] = {{"sampler", 0}, {"target", {{"node", node}, {"path", path}}}};
    append("animations", clip);
  }

  /// Where the middle row is white, from one camera that never pans.
  std::string row(unsigned frame) {
    if (!std::exchange(camera_held_, true)) animate(1, "translation", {0, 0, 2, 0, 0, 2}, 3);
    Playback played = play(frame);
    std::string text;
    for (unsigned x = 0; x < 8; ++x) text += played.pixel(x, 4) == white ? '#' : '.';
    return text;
  }

  /// Binds every vertex to a new node alone, and returns that node.
  json& bind_to_joint() {
    attribute("JOINTS_0") = accessor(Bytes(16), 4);
    attribute("WEIGHTS_0") = everywhere({1, 0, 0, 0});
    const std::size_t joint = append("nodes", {{"name", "joint"}});
    file["scenes"][0]["nodes"].push_back(joint);
    file["nodes"][0]["skin"] = append("skins", {{"joints", json::array({joint})}});
    return file["nodes"][joint];
  }

  /// The same value for each of the four vertices.
  std::size_t everywhere(const std::vector<float>& value) {
    std::vector<float> values;
    for (int i = 0; i < 4; ++i) values.insert(values.end(), value.begin(), value.end());
    return accessor(values, value.size());
  }

private:
  bool camera_held_ = false;
};

TEST_F(MotionBench, KeysAreInterpolatedAndLoop) {
  animate(0, "translation", {0, 0, 0, 2, 0, 0}, 3);
  EXPECT_EQ(row(30), "....####");
  EXPECT_EQ(row(75), "..######");
  file["animations"][0]["samplers"][0]["interpolation"] = "STEP";
  EXPECT_EQ(row(30), "########");
  json& sampler = file["animations"][0]["samplers"][0];
  sampler["interpolation"] = "CUBICSPLINE";
  EXPECT_THAT(refused(), HasSubstr("need 18 numbers"));
  sampler["output"] = accessor<float>({0, 0, 0, 0, 0, 0, 2, 0, 0, -2, 0, 0, 2, 0, 0, 0, 0, 0}, 3);
  EXPECT_EQ(row(30), "......##");  // 1 + (2 + 2) / 8
  sampler["input"] = accessor<float>({0, 0.5}, 1);
  EXPECT_EQ(row(15), ".....###");  // 1 + 0.5 * (2 + 2) / 8
}

TEST_F(MotionBench, ARotationTurnsAtASteadyRate) {
  animate(0, "rotation", {0, 0, 0, 1, 0, 0.99619F, 0, 0.08716F}, 4);
  EXPECT_EQ(row(19), "..####..");  // cos(170 degrees * 19 / 60) = 0.59
  file["animations"][0]["samplers"][0]["output"] =
      accessor<float>({0, 0, 0, 1, 0, -0.99619F, 0, -0.08716F}, 4);
  EXPECT_EQ(row(19), "..####..");  // The negated quaternion takes the short way too.
}

TEST_F(MotionBench, WeightsMoveVertices) {
  primitive()["targets"][0]["POSITION"] = accessor<float>({2, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0}, 3);
  file["meshes"][0]["weights"] = {0.25};
  EXPECT_EQ(row(0), "..######");
  file["nodes"][0]["weights"] = {0.5};
  EXPECT_EQ(row(0), "....####");
  animate(0, "weights", {0, 1}, 1);
  EXPECT_EQ(row(45), "......##");
}

TEST_F(MotionBench, AMorphedColourIsClampedAndHasAnAlpha) {
  pbr()["baseColorFactor"] = {0.5, 1, 1, 1};
  attribute("COLOR_0") = everywhere({1, 0, 0});
  primitive()["targets"][0]["COLOR_0"] = everywhere({1, 0, 0, -1});
  file["meshes"][0]["weights"] = {0.25};
  material()["alphaMode"] = "MASK";
  EXPECT_EQ(centre(), (Rgb{to_srgb(0.5), 0, 0}));
  file["meshes"][0]["weights"] = {0.75};
  EXPECT_EQ(centre(), backdrop);
}

TEST_F(MotionBench, TheInverseBindMatrixComesBeforeTheJoint) {
  bind_to_joint()["scale"] = {0.5, 1, 1};
  const auto shift_by = [&](float x) {
    file["skins"][0]["inverseBindMatrices"] =
        accessor<float>({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, 0, 1}, 16);
    file["accessors"].back()["type"] = "MAT4";
  };
  shift_by(1);
  EXPECT_EQ(row(0), "....####");
  shift_by(NAN);
  EXPECT_THAT(refused(), HasSubstr("inverse bind matrix 0 is not finite"));
  attribute("WEIGHTS_0") = everywhere({NAN, 0, 0, 0});
  EXPECT_THAT(refused(), HasSubstr("WEIGHTS_0 0 is not a finite number"));
}

TEST_F(MotionBench, NormalsFollowTargetsInstancesAndJoints) {
  material() = {{"pbrMetallicRoughness", {{"metallicFactor", 0}}}};
  // Each way gives the normal (0.6, 0, 0.8). This is the documented red light on it.
  const int lit = to_srgb(0.5 + 0.12 * (-0.3 * 0.6 + 0.43 * 0.8) + 0.6 * (0.48 * 0.6 + 0.36 * 0.8));
  attribute("NORMAL") = everywhere({0, 0, 1});
  primitive()["targets"][0]["NORMAL"] = everywhere({1.5, 0, 0});
  file["meshes"][0]["weights"] = {0.5};
  EXPECT_EQ(centre()[0], lit);

  file["meshes"][0]["weights"] = {1};  // A stretch of 2 in x then halves the normal's x.
  file["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["SCALE"] =
      accessor<float>({2, 1, 1}, 3);
  EXPECT_EQ(centre()[0], lit);
  file["nodes"][0].erase("extensions");
  json& joint = bind_to_joint();
  joint["scale"] = {2, 1, 1};
  EXPECT_EQ(centre()[0], lit);

  file["meshes"][0]["weights"] = {0};
  joint["rotation"] = {0, std::sqrt(0.1), 0, std::sqrt(0.9)};
  EXPECT_EQ(centre()[0], lit);
}

TEST_F(MotionBench, DerivedTangentsFollowTargets) {
  // The map tilts the normal to (0.6, 0, 0.8). Each target turns u from +X to +Y, and the tilt with it.
  material() = {{"pbrMetallicRoughness", {{"metallicFactor", 0}, {"baseColorFactor", {0.5, 1, 1, 1}}}},
                {"normalTexture", texture(1, {204, 128, 230})}};
  const auto lit = [](double x, double y) {
    return to_srgb(
        (0.5 + 0.12 * (-0.3 * x + 0.85 * y + 0.43 * 0.8) + 0.6 * (0.48 * x + 0.8 * y + 0.36 * 0.8)) / 2);
  };
  const int toward_x = lit(0.6, 0);
  const int toward_y = lit(0, 0.6);
  const json turns[] = {{{"POSITION", accessor<float>({2, 0, 0, 0, 2, 0, -2, 0, 0, 0, -2, 0}, 3)}},
                        {{"TEXCOORD_0", accessor<float>({0, -1, -1, 0, 0, 1, 1, 0}, 2)}}};
  animate(0, "weights", {0, 1}, 1);
  file["animations"][0]["samplers"][0].update(
      {{"input", accessor<float>({0, 0.5, 1}, 1)}, {"output", accessor<float>({0, 1, 0}, 1)}});
  for (const bool flat : {true, false}) {
    if (!flat) attribute("NORMAL") = everywhere({0, 0, 1});
    for (const json& turn : turns) {
      primitive()["targets"][0] = turn;
      EXPECT_NEAR(play(0).pixel(4, 4)[0], toward_x, 1) << turn << flat;
      EXPECT_NEAR(play(30).pixel(4, 4)[0], toward_y, 1) << turn << flat;
    }
  }
}

TEST_F(MotionBench, AnAnimationThatRivalsAnEarlierOneIsIgnored) {
  animate(0, "translation", {0, 0, 0, 2, 0, 0}, 3);
  animate(0, "translation", {0, 0, 0, -2, 0, 0}, 3);
  EXPECT_EQ(row(30), "....####");
  EXPECT_THAT(play().info.ignored, testing::ElementsAre(HasSubstr("animations[1]")));
}

TEST_F(MotionBench, JointsMoveVerticesByTheirWeights) {
  attribute("JOINTS_0") = accessor<std::uint8_t>({0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0}, 4);
  attribute("WEIGHTS_0") = accessor<float>({0.5, 0.5, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0.5, 0.5, 0, 0}, 4);
  file["nodes"][0].update({{"skin", 0}, {"translation", {9, 0, 0}}});
  for (int i = 0; i < 2; ++i) file["scenes"][0]["nodes"].push_back(append("nodes", {{"name", "joint"}}));
  file["skins"][0]["joints"] = {2, 3};
  animate(3, "translation", {0, 0, 0, 4, 0, 0}, 3);
  EXPECT_EQ(row(30), "....####");
  file["skins"][0]["joints"].erase(1);
  EXPECT_THAT(refused(), HasSubstr("names joint 1"));
}

TEST_F(MotionBench, InstancesAreDrawnMirroredOrNot) {
  file["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = {
      {"TRANSLATION", accessor<float>({-0.875, 0, 0, -0.125, 0, 0, 0.75, 0, 0}, 3)},
      {"SCALE", accessor<float>({0.125, 1, 1, 0.125, 1, 1, -0.25, 1, 1}, 3)}};
  EXPECT_EQ(row(0), "#..#..##");
  EXPECT_EQ(play().last_pass().draws.size(), 2);

  file["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["_TINT"] =
      append("accessors", {{"componentType", 5126}, {"count", 3}, {"type", "MAT3"}});
  EXPECT_THAT(play().info.ignored, testing::ElementsAre("instance attribute _TINT"));
}

}  // namespace
}  // namespace dtexl
