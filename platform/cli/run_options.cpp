#include "platform/cli/run_options.h"

#include <sched.h>

#include <algorithm>
#include <cmath>

#include "platform/report/output_folder.h"
#include "platform/system/config_file.h"

namespace dtexl {
namespace {

constexpr unsigned max_threads = 1024;

constexpr Option camera_option{"camera", 0, "N",
                               "glTF: which camera. Default: the first, else one that frames the scene."};
constexpr Option eye_option{"eye", 0, "X,Y,Z", "glTF: place the camera here instead. Needs --target."};
constexpr Option target_option{"target", 0, "X,Y,Z", "glTF: the point that it looks at."};
constexpr Option warmup_option{
    "warmup", 0, "N",
    "The first N frames run but stay out of the totals. Default: 1, or 0 for a single frame."};
constexpr Option images_option{"images", 0, "none|last|all", "Which frames to save. Default: last."};
constexpr Option tiles_option{
    "tiles", 0, "none|last|all",
    "Which frames tiles.csv covers: a row for each tile. Default: last, if there are tiles."};
constexpr Option draws_option{"draws", 0, "", "Write draws.csv: a row for each draw."};
constexpr Option l2_log_option{"l2-log", 0, "", "Write l2.csv: a row for each L2 access."};
constexpr Option timeline_option{"timeline", 0, "",
                                 "Write timeline.json: each unit's work and waits, for Perfetto."};
constexpr Option out_option{"out", 'o', "DIR", "Where results go. Default: a new folder under out/."};
constexpr Option force_option{"force", 0, "", "Replace earlier results in that folder."};

std::array<double, 3> read_point(const Arguments& arguments, const Option& option) {
  const std::string text = arguments.value(option).value();
  const bool three = std::ranges::count(text, ',') == 2;
  std::string_view rest = text;
  std::array<double, 3> point{};
  for (double& coordinate : point) {
    const std::size_t comma = rest.find(',');
    coordinate = parse_number(rest.substr(0, comma)).value_or(NAN);
    rest.remove_prefix(comma + 1);
    if (!three || !std::isfinite(coordinate)) {
      throw InputError(R"(--{} cannot be "{}"; it takes three numbers, as in -4.6,2,10)", option.name, text);
    }
  }
  return point;
}

CameraChoice read_camera(const Arguments& arguments) {
  CameraChoice camera{arguments.number(camera_option, 0, std::numeric_limits<int>::max())};
  if (arguments.has(eye_option) != arguments.has(target_option)) {
    throw InputError("--eye and --target go together; give both");
  }
  if (!arguments.has(eye_option)) return camera;
  if (camera.index) throw InputError("--camera and --eye both choose the view; give one");
  camera.placement = {read_point(arguments, eye_option), read_point(arguments, target_option)};
  if (camera.placement->eye == camera.placement->target) {
    throw InputError("--eye and --target are the same point, which gives no direction; move one");
  }
  return camera;
}

LogChoice read_logs(const Arguments& arguments) {
  return {arguments.choice<FrameChoice>(tiles_option), arguments.has(draws_option),
          arguments.has(l2_log_option), arguments.has(timeline_option)};
}

unsigned available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

Options workload_options() {
  return {config_option, set_option, frames_option, camera_option, eye_option, target_option};
}

Options render_options() {
  Options options = workload_options();
  options.insert(options.end(), {warmup_option, images_option, out_option, force_option, threads_option});
  return options;
}

Options run_options() {
  Options options = render_options();
  options.insert(options.end(), {tiles_option, draws_option, l2_log_option, timeline_option});
  return options;
}

Settings read_settings(const Arguments& arguments) {
  Settings settings;
  for (const std::string& source : arguments.values(config_option)) {
    std::ranges::move(read_config(source), std::back_inserter(settings));
  }
  for (const std::string& assignment : arguments.values(set_option))
    settings.push_back(parse_setting(assignment));
  return settings;
}

std::optional<FrameRange> read_frames(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.value(frames_option);
  if (!text) return std::nullopt;
  return parse_frames(*text, "--frames");
}

unsigned read_threads(const Arguments& arguments) {
  return arguments.number(threads_option, 1, max_threads).value_or(available_cores());
}

RunRequest read_request(const Arguments& arguments, const std::string& workload) {
  return {workload,
          read_camera(arguments),
          read_frames(arguments),
          arguments.number(warmup_option, 0, max_frames_in_a_run),
          arguments.choice<Images>(images_option).value_or(Images::last),
          read_logs(arguments)};
}

std::filesystem::path open_output(const Arguments& arguments, std::string_view command,
                                  const std::vector<std::filesystem::path>& subfolders) {
  const std::optional<std::string> chosen = arguments.value(out_option);
  if (chosen == "") throw InputError("--out is empty; give it a folder");
  std::vector folders{chosen ? std::filesystem::path(*chosen) : make_new_folder("out", command)};
  for (const std::filesystem::path& subfolder : subfolders) folders.push_back(folders.front() / subfolder);
  claim_folders(folders, arguments.has(force_option));
  return folders.front();
}

}  // namespace dtexl
