#include "platform/cli/launch_options.h"

#include "platform/cli/run_options.h"

namespace dtexl {
namespace {

constexpr unsigned max_hz = 10'000, max_screen_size = 8192;

constexpr Option fixed_step_option{
    "fixed-step", 0, "HZ",
    "The program's clocks advance by 1/HZ seconds a frame, so that each run draws the same."};
constexpr Option frame_end_option{
    "frame-end", 0, "swap|finish|read",
    "What ends a frame: a swap (the default) or, for a program with no window, glFinish or glReadPixels."};
constexpr Option opengl_option{
    "opengl", 0, "2.1|3.3", "The latest OpenGL to offer: 3.3 with ES 3.0 (the default), or 2.1 with ES 2.0."};
constexpr Option no_xvfb_option{"no-xvfb", 0, "", "Do not start Xvfb where there is no display."};
constexpr Option screen_option{"screen", 0, "WxH", "The size of Xvfb's screen. Default: 2560x1600."};

void read_screen(const std::string& text, virgl::LaunchOptions& launch) {
  const std::size_t cross = text.find('x');
  launch.screen_width = parse_whole_number(text.substr(0, cross), max_screen_size).value_or(0);
  launch.screen_height = parse_whole_number(text.substr(cross + 1), max_screen_size).value_or(0);
  if (cross == std::string::npos || launch.screen_width == 0 || launch.screen_height == 0)
    throw InputError(R"(--screen cannot be "{}"; it takes a size such as 1960x768, up to {} a side)", text,
                     max_screen_size);
}

}  // namespace

Options launch_options() {
  return {opengl_option, fixed_step_option, frame_end_option, no_xvfb_option, screen_option, threads_option};
}

virgl::LaunchOptions read_launch(const Arguments& arguments) {
  virgl::LaunchOptions launch{
      .command = arguments.operands(),
      .xvfb = !arguments.has(no_xvfb_option),
      .fixed_step_hz = arguments.number(fixed_step_option, 1, max_hz).value_or(0),
      .frame_end = arguments.choice<virgl::FrameEnd>(frame_end_option).value_or(virgl::FrameEnd::swap),
      .opengl = arguments.choice<virgl::OpenGl>(opengl_option).value_or(virgl::OpenGl::v3_3)};
  if (const std::optional<std::string> size = arguments.value(screen_option)) read_screen(*size, launch);
  return launch;
}

}  // namespace dtexl
