#include "models/base/counters.h"

#include <algorithm>
#include <stdexcept>

namespace dtexl {

std::vector<CounterValue> CounterRegistry::read() const {
  std::vector<CounterValue> values;
  for (const Entry& entry : entries_) {
    values.push_back({entry.name, entry.doc});
    for (const Counter* part : entry.parts) values.back().value += part->value();
  }
  return values;
}

std::uint64_t CounterRegistry::read(std::string_view name) const {
  for (const CounterValue& counter : read()) {
    if (counter.name == name) return counter.value;
  }
  throw std::out_of_range("no counter is named " + std::string(name));
}

Counter::Counter(const CounterGroup& group, std::string_view name, std::string_view doc) {
  const std::string full = (group.prefix.empty() ? "" : group.prefix + ".") + std::string(name);
  auto& entries = group.registry.entries_;
  auto entry = std::ranges::find(entries, full, &CounterRegistry::Entry::name);
  if (entry == entries.end()) entry = entries.insert(entry, {full, doc, {}});
  entry->parts.push_back(this);
}

}  // namespace dtexl
