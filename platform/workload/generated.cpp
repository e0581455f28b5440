#include "platform/workload/generated.h"

#include "platform/workload/step_hash.h"

namespace dtexl {

ResourceId Assets::add_buffer(std::uint64_t bytes) {
  steps_.emplace_back(CreateBuffer{++last_id_, bytes});
  return last_id_;
}

ResourceId Assets::add_buffer(SharedBytes data) {
  const ResourceId id = add_buffer(data->size());
  steps_.emplace_back(WriteBuffer{id, 0, std::move(data)});
  return id;
}

ResourceId Assets::add_image(CreateImage image, const std::vector<SharedBytes>& levels) {
  image.id = ++last_id_;
  steps_.emplace_back(image);
  for (std::uint32_t level = 0; level < levels.size(); ++level) {
    const ImageRegion whole{.level = level,
                            .width = dtexl_minify(image.width, level),
                            .height = dtexl_minify(image.height, level)};
    steps_.emplace_back(WriteImage{image.id, whole, levels[level]});
  }
  return image.id;
}

ResourceId Assets::add_program(const std::string& tgsi) {
  ResourceId& id = programs_[tgsi];
  if (id == 0) {
    id = ++last_id_;
    steps_.emplace_back(CreateProgram{id, tgsi});
  }
  return id;
}

void GeneratedWorkload::prepare(unsigned /*first_frame*/, const StepSink& sink) {
  for (const Step& step : assets_.steps()) sink(step);
  assets_ = {};  // simulated memory holds them now
}

Pass GeneratedWorkload::add_screen(dtexl_format color, dtexl_format depth) {
  Pass pass{.width = info_.width, .height = info_.height};
  pass.color.push_back({.image = assets_.add_image(
                            {.format = color, .width = pass.width, .height = pass.height, .display = true}),
                        .use = {.load = DTEXL_LOAD_CLEAR, .store = 1, .clear = {0, 0, 0, 1}}});
  if (depth != DTEXL_FORMAT_NONE) {
    pass.depth = {.image = assets_.add_image({.format = depth, .width = pass.width, .height = pass.height}),
                  .use = {.load = DTEXL_LOAD_CLEAR, .stencil_load = DTEXL_LOAD_DISCARD, .clear = {1}}};
  }
  return pass;
}

void GeneratedWorkload::compute_hash() {
  StepHash hash;
  const StepSink sink = [&](const Step& step) { hash.add(step); };
  for (const Step& step : assets_.steps()) sink(step);
  play(0, sink);
  play(1, sink);
  info_.hash = hash.hex();
}

}  // namespace dtexl
