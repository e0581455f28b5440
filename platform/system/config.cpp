#include "platform/system/config.h"

namespace dtexl {
namespace {

class Lister : public ParameterVisitor {
public:
  std::vector<ParameterEntry> entries;

  void field(unsigned& value, const Parameter& p) override { entries.push_back({key(p), value, p}); }
  void field(double& value, const Parameter& p) override { entries.push_back({key(p), value, p}); }
  void field(std::string& value, const Parameter& p, const std::vector<Choice>& choices) override {
    entries.push_back({key(p), value, p, choices});
  }
};

class Assigner : public ParameterVisitor {
public:
  Assigner(const std::string& target, const ParameterValue& value) : target_(target), value_(value) {}

  void field(unsigned& value, const Parameter& p) override { assign(value, p); }
  void field(double& value, const Parameter& p) override { assign(value, p); }
  void field(std::string& value, const Parameter& p, const std::vector<Choice>&) override {
    assign(value, p);
  }

private:
  template <class T>
  void assign(T& value, const Parameter& p) const {
    if (target_.ends_with(p.name) && key(p) == target_) value = std::get<T>(value_);
  }

  const std::string& target_;
  const ParameterValue& value_;
};

}  // namespace

void SystemConfig::describe(ParameterVisitor& v) {
  v.choice(device, {.name = "device", .source = Source::none, .doc = "What draws the frames."},
           {{"gpu", "The GPU and its DRAM."},
            {"sprite-engine", "The NES's picture unit, for builtin:nes. No other parameter applies to it."}});
}

void Config::describe(ParameterVisitor& v) {
  v.group("screen", screen);
  gpu.describe(v);
  v.group("dram", dram);
  v.group("display", display);
  v.group("energy", energy);
  v.group("workload", workload);
  v.group("system", system);
}

void Config::check() const {
  gpu.check();
  dram.check();
  display.check();
  if (display.refresh_hz != 0 && gpu.gpu.timing == TimingMode::loose) {
    throw ConfigConflict(
        {"display.refresh_hz", "gpu.timing"},
        R"(a loosely timed GPU does not compete for DRAM: scan-out needs gpu.timing = "approximate")");
  }
  workload.check();
  if (gpu.tile.parameter_buffer_mib >= dram.size_mib) {
    throw ConfigConflict(
        {"tile.parameter_buffer_mib", "dram.size_mib"},
        fmt::format("tile.parameter_buffer_mib = {} leaves nothing of dram.size_mib = {} for "
                    "the workload; lower the first or raise the second",
                    gpu.tile.parameter_buffer_mib, dram.size_mib));
  }
}

std::string ParameterEntry::value_text() const {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

std::string ParameterEntry::range_text() const {
  if (choices.empty()) {
    const char* kind = parameter.power_of_two                    ? "a power of two"
                       : std::holds_alternative<unsigned>(value) ? "a whole number"
                                                                 : "a number";
    return fmt::format("{} from {} to {}", kind, parameter.min, parameter.max);
  }
  std::string text(choices.front().name);
  for (std::size_t i = 1; i < choices.size(); ++i) {
    text.append(i + 1 < choices.size() ? ", " : " or ").append(choices[i].name);
  }
  return parameter.or_plugin ? text + ", or a plugin's .so file" : text;
}

std::vector<ParameterEntry> list_parameters(Config config) {
  Lister lister;
  config.describe(lister);
  return std::move(lister.entries);
}

void assign_parameter(Config& config, const std::string& key, const ParameterValue& value) {
  Assigner assigner(key, value);
  config.describe(assigner);
}

}  // namespace dtexl
