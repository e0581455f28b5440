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
               {"programs", std::to_string(census.programs.size())}},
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
  const Census census = take_census(run.workload(), run.plan().frames.played);
  fmt::print("{}\n{}", format_text(facts_table(run.plan(), census)), format_text(programs_table(census)));
  return 0;
}

}  // namespace

Command info_command() {
  return {.name = "info",
          .usage = "WORKLOAD [options]",
          .summary = "Describe a workload, without drawing it.",
          .options = workload_options(),
          .run = info};
}

}  // namespace dtexl
