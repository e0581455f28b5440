#include "models/render/linkage.h"

#include <set>

namespace dtexl::render {
namespace {

InputSource interpolated(Interpolation interpolation, const dtexl_raster_state& raster) {
  if (interpolation == Interpolation::linear) return InputSource::linear;
  const bool flat = interpolation == Interpolation::constant ||
                    (interpolation == Interpolation::color && (raster.flags & DTEXL_RASTER_FLAT_COLORS));
  return flat ? InputSource::flat : InputSource::perspective;
}

bool is_sprite_coord(const Port& port, const dtexl_raster_state& raster) {
  if (port.semantic == Semantic::point_coord) return true;
  return (port.semantic == Semantic::generic || port.semantic == Semantic::texcoord) &&
         (raster.flags & DTEXL_RASTER_POINT_SPRITES) && port.index < 32 &&
         (raster.sprite_coords >> port.index & 1);
}

void connect(FragmentInput& input, const Port& port, const Program& vertex, const dtexl_raster_state& raster,
             std::vector<Varying>& varyings) {
  const bool color = port.semantic == Semantic::color;
  const bool two_sided = color && (raster.flags & DTEXL_RASTER_TWO_SIDED_COLORS);
  const auto front = find_output(vertex, port.semantic, port.index);
  const auto back = find_output(vertex, two_sided ? Semantic::back_color : port.semantic, port.index);
  if (!front && !back) return;

  const auto keep = [&](unsigned output) {
    varyings.push_back({output, input.component, color && (raster.flags & DTEXL_RASTER_CLAMP_VERTEX_COLORS)});
    return static_cast<unsigned>(varyings.size() - 1);
  };
  input.source = interpolated(port.interpolation, raster);
  input.varying[0] = keep(front ? *front : *back);
  input.varying[1] = front && back && back != front ? keep(*back) : input.varying[0];
}

FragmentInput on_point(FragmentInput input, bool sprite_coord) {
  using enum InputSource;
  if (sprite_coord) input.source = std::array{sprite_s, sprite_t, fixed, fixed}[input.component];
  return input;
}

}  // namespace

std::optional<unsigned> find_output(const Program& program, Semantic semantic, unsigned index) {
  for (unsigned i = 0; i < program.outputs.size(); ++i) {
    const Port& port = program.outputs[i];
    if (port.semantic == semantic && port.index == index && port.components != 0) return i;
  }
  return std::nullopt;
}

Linkage link(const Program& vertex, const Program& fragment, const dtexl_raster_state& raster) {
  using enum InputSource;
  Linkage linkage;
  for (unsigned i = 0; i < fragment.inputs.size(); ++i) {
    const Port& port = fragment.inputs[i];
    for (unsigned c = 0; c < 4; ++c) {
      if (!(port.components >> c & 1)) continue;
      FragmentInput input{.port = i, .component = c, .value = c == 3 ? 1.0F : 0.0F};
      switch (port.semantic) {
        case Semantic::position: input.source = std::array{window_x, window_y, window_z, inverse_w}[c]; break;
        case Semantic::face: input.source = c == 0 ? face : fixed; break;
        case Semantic::primitive_id:
          input.source = primitive_id;
          if (!find_output(vertex, port.semantic)) break;
          connect(input, port, vertex, raster, linkage.varyings);
          input.source = flat;
          break;
        default: connect(input, port, vertex, raster, linkage.varyings);
      }
      linkage.inputs.push_back(input);
      linkage.point_inputs.push_back(on_point(input, is_sprite_coord(port, raster)));
    }
  }
  std::set<unsigned> ports;
  for (const Varying& varying : linkage.varyings) ports.insert(varying.port);
  linkage.vectors += ports.size();
  return linkage;
}

}  // namespace dtexl::render
