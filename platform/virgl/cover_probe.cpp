#include "platform/virgl/cover_probe.h"

#include <algorithm>

#include "models/render/linkage.h"
#include "platform/workload/step_hash.h"

namespace dtexl {
namespace {

/// Numbers that a program's resources never reach.
constexpr ResourceId canvas = ~ResourceId{0}, white = canvas - 1;
constexpr const char* white_program =
    "FRAG\nDCL OUT[0], COLOR\nIMM[0] FLT32 {1, 1, 1, 1}\nMOV OUT[0], IMM[0]\nEND\n";

constexpr std::uint32_t max_vertices = 6;
constexpr std::size_t max_answers = 4096;

}  // namespace

void CoverProbe::follow(const Step& step) {
  if (const auto* buffer = std::get_if<CreateBuffer>(&step)) {
    known_[buffer->id] = {};
  } else if (const auto* text = std::get_if<CreateProgram>(&step)) {
    known_[text->id] = {.tgsi = text->tgsi};
  } else if (const auto* write = std::get_if<WriteBuffer>(&step)) {
    ++known_[write->id].writes;
  } else if (const auto* pass = std::get_if<Pass>(&step)) {
    for (const Draw& draw : pass->draws)
      for (const StreamBuffer& stream : draw.stream_buffers)
        known_[stream.data.buffer].written_by_draws = true;
    return;
  } else if (const auto* release = std::get_if<Release>(&step); !release || known_.erase(release->id) == 0) {
    return;  // It concerns an image.
  }
  driver_.apply(step);
}

const Program& CoverProbe::program(ResourceId id) {
  Known& known = known_[id];
  if (!known.program) known.program = parse_program(known.tgsi);
  return *known.program;
}

bool CoverProbe::is_opaque(const Draw& draw, unsigned target) {
  const dtexl_test_state& tests = draw.state.tests;
  const dtexl_blend_state& blend = draw.state.blend;
  if (tests.depth_enable || tests.stencil[0].enable || tests.alpha_enable || blend.logic_enable ||
      blend.targets[target].enable)
    return false;
  const Program& fragment = program(draw.fragment.program);
  return !fragment.may_discard &&
         render::find_output(fragment, Semantic::color, fragment.color_writes_all_targets ? 0 : target);
}

bool CoverProbe::paints_over(const Pass& pass, unsigned target) {
  if (pass.draws.empty()) return false;
  const Draw& first = pass.draws[0];
  if (first.assembly.count > max_vertices || first.assembly.instances != 1 || first.geometry.program != 0 ||
      !first.vertex.textures.empty() || !is_opaque(first, target))
    return false;

  Draw draw{first.assembly, first.indices, first.attributes, first.vertex, {white}, default_state(0, 0)};
  draw.state.raster = first.state.raster;
  const Pass shape{
      pass.width, pass.height, {{canvas, {}, {.load = DTEXL_LOAD_CLEAR, .store = 1}}}, {}, {draw}};
  std::vector<ResourceId> sources{draw.indices.buffer};
  for (const Attribute& attribute : draw.attributes) sources.push_back(attribute.data.buffer);
  for (const BufferRange& range : draw.vertex.uniform_buffers) sources.push_back(range.buffer);
  std::erase(sources, 0);

  StepHash hash;
  hash.add(shape);
  std::string key = hash.hex();
  for (const ResourceId id : sources) {
    if (known_[id].written_by_draws) return false;
    key += " " + std::to_string(known_[id].writes);
  }
  if (answers_.size() == max_answers) answers_.clear();
  const auto [answer, added] = answers_.try_emplace(key);
  if (added) answer->second = covers(shape);
  return answer->second;
}

bool CoverProbe::covers(const Pass& shape) {
  driver_.apply(CreateImage{.id = canvas,
                            .format = DTEXL_FORMAT_R8,
                            .width = shape.width,
                            .height = shape.height,
                            .display = true});
  driver_.apply(CreateProgram{white, white_program});
  driver_.apply(shape);
  const Bytes painted = driver_.read_image(canvas, {.width = shape.width, .height = shape.height});
  for (const ResourceId id : {canvas, white}) driver_.apply(Release{id});
  return std::ranges::find(painted, 0) == painted.end();
}

}  // namespace dtexl
