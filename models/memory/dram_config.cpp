#include "models/base/units.h"
#include "models/memory/config.h"
#include "models/memory/dram_mapping.h"

namespace dtexl {

void DramDeviceConfig::describe(ParameterVisitor& v) {
  const auto published = [&](unsigned& value, Parameter parameter) {
    parameter.source = Source::published;
    v.field(value, parameter);
  };
  const auto clocks = [&](unsigned& value, std::string_view name, std::string_view doc) {
    published(value, {.name = name, .min = 0, .max = 1000000, .doc = doc});
  };
  published(data_rate_mtps,
            {.name = "data_rate_mtps",
             .min = 10,
             .max = 20000,
             .doc = "Banked: million transfers a second, two to a DRAM clock. The defaults from "
                    "here on are those of DRAMSys's JEDEC_8Gb_LPDDR4-3200_16bit."});
  published(channel_bits, {.name = "channel_bits",
                           .min = 8,
                           .max = 256,
                           .power_of_two = true,
                           .doc = "Banked: the width of a channel's data bus."});
  published(burst_length, {.name = "burst_length",
                           .min = 2,
                           .max = 64,
                           .power_of_two = true,
                           .doc = "Banked: transfers for one read or write command."});
  clocks(rl, "rl_clocks", "Banked: from a read command to its data, less tDQSCK.");
  clocks(wl, "wl_clocks", "Banked: from a write command to its data, less one clock.");
  clocks(tdqsck, "tdqsck_clocks", "Banked: the further delay of read data.");
  clocks(twpre, "twpre_clocks", "Banked: the preamble of write data, which must follow read data.");
  clocks(tccd, "tccd_clocks", "Banked: between read or write commands, if a burst is shorter.");
  clocks(trcd, "trcd_clocks", "Banked: from opening a row to reading or writing it.");
  clocks(trp, "trp_clocks", "Banked: from closing a row to opening the bank's next.");
  clocks(tras, "tras_clocks", "Banked: from opening a row to closing it.");
  clocks(trrd, "trrd_clocks", "Banked: between the opening of two rows in a channel.");
  clocks(tfaw, "tfaw_clocks", "Banked: a channel opens at most four rows in this time.");
  clocks(twr, "twr_clocks", "Banked: from the end of write data to closing its row.");
  clocks(twtr, "twtr_clocks", "Banked: from the end of write data to a read command.");
  clocks(trtp, "trtp_clocks", "Banked: from a read command to closing its row.");
  clocks(trefi, "trefi_clocks", "Banked: between refreshes. 0 for none.");
  clocks(trfc, "trfc_clocks", "Banked: how long a refresh of all banks takes.");
}

void DramDeviceConfig::check() const {
  const unsigned request =
      rl + wl + tdqsck + twpre + tccd + trcd + trp + tras + trrd + tfaw + twr + twtr + trtp + burst_length;
  if (trefi == 0 || trefi > trfc + request) return;
  throw ConfigConflict(
      {"dram.trefi_clocks", "dram.trfc_clocks"},
      fmt::format("dram.trefi_clocks = {} may leave no time for a request between refreshes; raise it above "
                  "{}, the sum of the other timings, or set it to 0 for no refresh",
                  trefi, trfc + request));
}

void DramControllerConfig::describe(ParameterVisitor& v) {
  v.field(channels, {.name = "channels",
                     .min = 1,
                     .max = 64,
                     .power_of_two = true,
                     .doc = "Banked: channels, each with its own banks, bus and queues. Under any model, "
                            "each draws standby power."});
  v.field(interleave_bytes, {.name = "interleave_bytes",
                             .min = line_bytes,
                             .max = 65536,
                             .power_of_two = true,
                             .doc = "Banked: consecutive bytes that lie in one channel."});
  v.policy(mapping, {.name = "mapping", .doc = "Banked: how an address picks its channel, bank and row."},
           dram_mappings());
  v.choice(scheduler, {.name = "scheduler", .doc = "Banked: which request a channel serves next."},
           {{"fr-fcfs", "The first that is ready, so open rows first. Writes wait, and go in batches."},
            {"fcfs", "The oldest. Other banks open their rows meanwhile."}});
  v.field(max_overtakes, {.name = "max_overtakes",
                          .min = 0,
                          .max = 1000000,
                          .doc = "Banked: a request goes next once this many younger ones have passed it."});
  v.field(channel_queue_requests, {.name = "channel_queue_requests",
                                   .min = 1,
                                   .max = 1024,
                                   .doc = "Banked: reads that can wait at one channel. As many writes can."});
  v.field(drain_start_writes, {.name = "drain_start_writes",
                               .min = 1,
                               .max = 1024,
                               .doc = "Banked: this many waiting writes, or a full queue, go before reads."});
  v.field(drain_stop_writes, {.name = "drain_stop_writes",
                              .min = 0,
                              .max = 1023,
                              .doc = "Banked: reads go first again once this few writes wait."});
  v.field(latency_ns, {.name = "controller_ns",
                       .min = 0,
                       .max = 100000,
                       .doc = "Banked: the way to the devices and back, added to every request."});
}

void DramControllerConfig::check() const {
  if (drain_stop_writes < drain_start_writes) return;
  throw ConfigConflict({"dram.drain_start_writes", "dram.drain_stop_writes"},
                       fmt::format("dram.drain_stop_writes = {} must be below dram.drain_start_writes = {}",
                                   drain_stop_writes, drain_start_writes));
}

void DramConfig::describe(ParameterVisitor& v) {
  v.choice(model, {.name = "model", .doc = "How DRAM is timed."},
           {{"simple", "One open row in each bank, and one data bus, used in order of arrival."},
            {"banked", "Channels of banks under JEDEC timings, with refresh and a controller that reorders."},
            {"perfect", "Every request takes one cycle, with no limit on bandwidth."}});
  v.field(size_mib, {.name = "size_mib",
                     .min = 16,
                     .max = address_limit >> 20,
                     .doc = "Capacity. The host pays only for what a workload writes."});
  v.field(banks, {.name = "banks",
                  .min = 1,
                  .max = 1024,
                  .power_of_two = true,
                  .doc = "Simple: banks, which take consecutive rows in turn. Banked: banks in a channel."});
  v.field(
      row_bytes,
      {.name = "row_bytes", .min = line_bytes, .max = 65536, .power_of_two = true, .doc = "Size of a row."});
  v.field(
      row_hit_cycles,
      {.name = "row_hit_cycles", .min = 1, .max = 100000, .doc = "Simple: latency when the row is open."});
  v.field(row_miss_cycles,
          {.name = "row_miss_cycles", .min = 1, .max = 100000, .doc = "Simple: latency when it is not."});
  v.field(
      bytes_per_cycle,
      {.name = "bytes_per_cycle", .min = 0.25, .max = 4096, .doc = "Simple: bandwidth, for each GPU cycle."});
  v.field(queue_requests,
          {.name = "queue_requests", .min = 1, .max = 4096, .doc = "Simple: requests in progress at once."});
  controller.describe(v);
  device.describe(v);
}

void DramConfig::check() const {
  controller.check();
  device.check();
  if (row_hit_cycles <= row_miss_cycles) return;
  throw ConfigConflict(
      {"dram.row_hit_cycles", "dram.row_miss_cycles"},
      fmt::format("dram.row_hit_cycles = {} is above dram.row_miss_cycles = {}, but an open row "
                  "cannot be the slower one",
                  row_hit_cycles, row_miss_cycles));
}

}  // namespace dtexl
