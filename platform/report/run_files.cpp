#include "platform/report/run_files.h"

#include "platform/report/output_folder.h"
#include "platform/report/png.h"
#include "platform/report/results_json.h"
#include "platform/report/table.h"
#include "platform/system/config_file.h"

namespace dtexl {
namespace {

Table frames_table(const RunResult& result) {
  Table table{{{"frame", "warmup"}}, 0};
  for (const Measure& total : result.totals) table.rows[0].push_back(total.name);
  for (const FrameResult& frame : result.frames) {
    Row row{std::to_string(frame.frame), frame.warmup ? "1" : "0"};
    for (const double value : frame.values) row.push_back(fmt::format("{}", value));
    table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace

RunResult record_run(WorkloadRun& run, Timing timing, unsigned threads, const std::filesystem::path& folder,
                     const ProgressSink& progress) {
  write_whole_file(folder / config_file, format_config(run.plan().config));
  RunResult result = run.play(timing, threads, [&](unsigned frame, const std::optional<Picture>& picture) {
    if (picture) write_whole_file(folder / image_file(frame), encode_png(*picture));
    progress();
  });
  write_whole_file(folder / frames_file, format_csv(frames_table(result)));
  write_whole_file(folder / results_file, format_results(run.plan(), result));
  return result;
}

}  // namespace dtexl
