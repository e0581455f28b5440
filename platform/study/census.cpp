#include "platform/study/census.h"

#include <bit>
#include <map>
#include <set>

#include "models/base/error.h"
#include "models/texture/format.h"

namespace dtexl {
namespace {

std::uint64_t primitives_of(const dtexl_assembly& assembly) {
  const std::uint64_t n = assembly.count;
  switch (assembly.topology) {
    case DTEXL_POINTS: return n;
    case DTEXL_LINES: return n / 2;
    case DTEXL_LINE_STRIP: return n < 2 ? 0 : n - 1;
    case DTEXL_LINE_LOOP: return n < 2 ? 0 : n;
    case DTEXL_TRIANGLES: return n / 3;
    case DTEXL_QUADS: return n / 4 * 2;
    case DTEXL_QUAD_STRIP: return n < 4 ? 0 : (n - 2) / 2 * 2;
    case DTEXL_LINES_ADJACENCY: return n / 4;
    case DTEXL_LINE_STRIP_ADJACENCY: return n < 4 ? 0 : n - 3;
    case DTEXL_TRIANGLES_ADJACENCY: return n / 6;
    case DTEXL_TRIANGLE_STRIP_ADJACENCY: return n < 6 ? 0 : (n - 4) / 2;
    default: return n < 3 ? 0 : n - 2;  // Strips, fans and polygons of triangles.
  }
}

std::uint64_t texel_bytes_of(const CreateImage& created) {
  const dtexl_image image{.width = created.width,
                          .height = created.height,
                          .layers = created.layers,
                          .format = static_cast<std::uint16_t>(created.format),
                          .kind = static_cast<std::uint8_t>(created.kind),
                          .levels = created.levels};
  check_image(image);
  std::uint64_t bytes = 0;
  for (std::uint32_t i = 0; i < image.levels; ++i) {
    const dtexl_level level = dtexl_image_level(&image, i);
    bytes += std::uint64_t{level.columns} * level.rows * level.layers * level.texel_bytes;
  }
  return bytes;
}

template <class Resource>
Resource& find(std::map<ResourceId, Resource>& resources, ResourceId id, std::string_view kind) {
  const auto found = resources.find(id);
  if (found == resources.end()) throw JobFault("a draw uses {} {}, which does not exist", kind, id);
  return found->second;
}

class Tally {
public:
  Census census;

  void note_resource(const Step& step) {
    if (const auto* image = std::get_if<CreateImage>(&step)) images_[image->id] = {*image};
    if (const auto* buffer = std::get_if<CreateBuffer>(&step)) buffers_.insert(buffer->id);
    if (const auto* release = std::get_if<Release>(&step)) buffers_.erase(release->id);
    if (const auto* program = std::get_if<CreateProgram>(&step)) programs_[program->id] = {program->tgsi};
  }

  void count(const Step& step) {
    note_resource(step);
    const auto* pass = std::get_if<Pass>(&step);
    if (pass == nullptr) return;
    ++census.passes;
    for (const Draw& draw : pass->draws) {
      ++census.draws;
      census.primitives += primitives_of(draw.assembly) * draw.assembly.instances;
      count_stage(draw.vertex);
      if (draw.geometry.program != 0) count_stage(draw.geometry);
      count_stage(draw.fragment);
    }
  }

private:
  struct KnownImage {
    CreateImage created;
    bool counted = false;
  };
  struct KnownProgram {
    std::string tgsi;
    std::optional<std::size_t> row;
  };

  void count_stage(const StageBinding& stage) {
    KnownProgram& known = find(programs_, stage.program, "program");
    if (!known.row) {
      const Program program = parse_program(known.tgsi);
      known.row = census.programs.size();
      census.programs.push_back({program.stage, program.instructions, program.registers,
                                 static_cast<unsigned>(std::popcount(program.samplers))});
    }
    ++census.programs[*known.row].draws;

    for (const TextureBinding& texture : stage.textures) {
      if (texture.image == 0 || buffers_.contains(texture.image)) continue;
      KnownImage& image = find(images_, texture.image, "image");
      if (std::exchange(image.counted, true)) continue;
      ++census.textures;
      census.texture_bytes += texel_bytes_of(image.created);
    }
  }

  std::set<ResourceId> buffers_;
  std::map<ResourceId, KnownImage> images_;
  std::map<ResourceId, KnownProgram> programs_;
};

}  // namespace

Census take_census(Workload& workload, FrameRange frames, const Config& config, unsigned threads) try {
  Tally tally;
  CoverageMeter meter(config, threads);
  workload.prepare(frames.first, [&](const Step& step) {
    tally.note_resource(step);
    meter.prepare(step);
  });
  tally.census.first_frame = meter.read(workload.play(frames.first, [&](const Step& step) {
    tally.count(step);
    meter.play(step);
  }));
  for (unsigned frame = frames.first + 1; frame <= frames.last; ++frame) {
    workload.play(frame, [&](const Step& step) { tally.count(step); });
  }
  return tally.census;
} catch (const JobFault& fault) {
  throw InputError("{}: {}", workload.info().name, fault.what());
}

}  // namespace dtexl
