#include "platform/cli/command.h"
#include "platform/cli/run_options.h"
#include "platform/report/table.h"
#include "platform/study/census.h"

namespace dtexl {
namespace {

Table facts_table(const RunPlan& plan, const Census& census) {
  const WorkloadInfo& workload = plan.workload;
  const FrameRange frames = plan.frames.played;
  const auto with_mean = [&](std::uint64_t total) {
    const auto count = static_cast<double>(total);
    return fmt::format("{} ({} a frame)", format_count(count), format_count(count / frames.count()));
  };
  const auto share = [&](std::uint64_t pixels) {
    const double percent =
        100.0 * static_cast<double>(pixels) / static_cast<double>(census.first_frame.pixels);
    return fmt::format("{:.1f}% of frame {} ({} pixels)", percent, frames.first,
                       format_count(static_cast<double>(pixels)));
  };
  const auto texture_bytes = static_cast<double>(census.texture_bytes);
  Table table{{{"workload", workload.name},
               {"hash", workload.hash},
               {"size", fmt::format("{}x{}", workload.width, workload.height)},
               {"frames", workload.frame_count ? std::to_string(*workload.frame_count) : "any number"},
               {"counted below", frames.text()},
               {"passes", with_mean(census.passes)},
               {"draws", with_mean(census.draws)},
               {"primitives", with_mean(census.primitives)},
               {"textures", std::to_string(census.textures)},
               {"texture bytes",
                fmt::format("{} ({:.1f} MiB)", format_count(texture_bytes), texture_bytes / (1 << 20))},
               {"programs", std::to_string(census.programs.size())},
               {"covered", share(census.first_frame.covered)},
               {"textured", share(census.first_frame.textured)}},
              2};
  for (const std::string& phrase : workload.ignored) table.rows.push_back({"ignored", phrase});
  if (workload.ignored.empty()) table.rows.push_back({"ignored", "nothing"});
  return table;
}

Table programs_table(const Census& census) {
  Table table{{{"program", "instructions", "registers", "textures", "draws"}}};
  for (const Stage stage : {Stage::vertex, Stage::geometry, Stage::fragment}) {
    for (const Census::ProgramUse& program : census.programs) {
      if (program.stage != stage) continue;
      table.rows.push_back({std::string(name_of(stage)), std::to_string(program.instructions),
                            std::to_string(program.registers), std::to_string(program.textures),
                            std::to_string(program.draws)});
    }
  }
  return table;
}

int info(const Arguments& arguments) {
  WorkloadRun run(read_request(arguments, arguments.operands().front()), resolve(read_settings(arguments)));
  const Census census =
      take_census(run.workload(), run.plan().frames.played, run.plan().config, read_threads(arguments));
  fmt::print("{}\n{}", format_text(facts_table(run.plan(), census)), format_text(programs_table(census)));
  return 0;
}

}  // namespace

Command info_command() {
  Options options = workload_options();
  options.push_back(threads_option);
  return {.name = "info",
          .usage = "WORKLOAD [options]",
          .summary = "Describe a workload, and how much of the screen it covers.",
          .options = options,
          .run = info};
}

}  // namespace dtexl
