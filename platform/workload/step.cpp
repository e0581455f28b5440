#include "platform/workload/step.h"

namespace dtexl {

dtexl_state default_state(std::uint32_t width, std::uint32_t height) {
  const float half_width = static_cast<float>(width) / 2;
  const float half_height = static_cast<float>(height) / 2;
  dtexl_state state{.raster = {.flags = DTEXL_RASTER_FRONT_CCW,
                               .point_size = 1,
                               .line_width = 1,
                               .viewport_scale = {half_width, -half_height, 0.5F},
                               .viewport_offset = {half_width, half_height, 0.5F}}};
  for (dtexl_target_blend& target : state.blend.targets) target.write_mask = 0xf;
  return state;
}

}  // namespace dtexl
