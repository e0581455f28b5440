#include "models/memory/config.h"

#include <bit>

#include "models/base/units.h"

namespace dtexl {

void CacheConfig::describe(ParameterVisitor& v) {
  v.field(size_kib, {.name = "size_kib", .min = 1, .max = 65536, .doc = "Data capacity of one cache."});
  v.field(ways, {.name = "ways",
                 .min = 1,
                 .max = 1 << 20,
                 .doc = "Lines in a set, up to all those of one cache or bank."});
  v.field(latency_cycles,
          {.name = "latency_cycles", .min = 1, .max = 10000, .doc = "From a hit, or a fill, to the answer."});
  v.field(misses_in_flight, {.name = "misses_in_flight",
                             .min = 1,
                             .max = 1024,
                             .doc = "Entries in the miss table of one cache or bank."});
  v.choice(replacement, {.name = "replacement", .doc = "Which line of a full set a miss replaces."},
           {{"lru", "The least recently used."},
            {"fifo", "The one that has been there longest."},
            {"random", "Any, from a fixed sequence."},
            {"plru", "The one that a binary tree of last uses points away from."}});
  v.choice(
      set_index, {.name = "set_index", .doc = "How a line's number picks its set."},
      {{"modulo", "Its low bits."}, {"xor", "Its low bits, XORed with the next two groups of as many."}});
}

void L1Config::describe(ParameterVisitor& v) {
  CacheConfig::describe(v);
  v.choice(model, {.name = "model", .doc = "A real cache, or an ideal that bounds what any could gain."},
           {{"cache", "As the other keys describe it."}, {"perfect", "Every read hits."}});
}

void CacheConfig::check(const std::string& group, unsigned banks) const {
  if (replacement == Replacement::plru && !std::has_single_bit(ways)) {
    throw ConfigConflict(
        {group + ".replacement", group + ".ways"},
        fmt::format("{0}.replacement = \"plru\" needs {0}.ways to be a power of two, not {1}", group, ways));
  }
  const unsigned lines = size_kib * (1024 / line_bytes);
  if (lines % (ways * banks) == 0) return;
  std::vector<std::string> keys{group + ".size_kib", group + ".ways"};
  std::string in_banks;
  if (banks > 1) {
    keys.push_back(group + ".banks");
    in_banks = fmt::format(" in each of {}.banks = {}", group, banks);
  }
  throw ConfigConflict(keys,
                       fmt::format("{0}.size_kib = {1} holds {2} lines, which do not make whole sets of "
                                   "{0}.ways = {3}{4}; choose ways that divide the lines",
                                   group, size_kib, lines, ways, in_banks));
}

void L2Config::describe(ParameterVisitor& v) {
  cache.describe(v);
  v.field(port.banks, {.name = "banks",
                       .min = 1,
                       .max = 16,
                       .power_of_two = true,
                       .doc = "Banks that share the capacity and take consecutive lines in turn."});
  v.field(port.interval_cycles, {.name = "interval_cycles",
                                 .min = 1,
                                 .max = 1000,
                                 .doc = "A bank takes one line in this many cycles."});
  v.field(port.queue_requests,
          {.name = "queue_requests", .min = 1, .max = 1024, .doc = "Requests that can wait at one bank."});
}

}  // namespace dtexl
