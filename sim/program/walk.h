// The walk through the passes of one engine command, where they differ: under a mask a pass has
// only the issues that touch the triangle, and in a bundle each product has a schedule of its own.
#pragma once

#include "sim/program/schedule.h"

namespace packsim {

// Never empty. The pass that overwrites the sums of a triangle of inputs has all the issues.
Range issues_of(const Product& product, const Schedule& schedule, Index filter_set,
                Index reduction_pass);
// Of all passes together.
Index issue_count(const Product& product, const Schedule& schedule);

// What a command costs.
struct EngineWork {
  EngineTime time;
  EngineTime conflicts;  // that time, less what memory that serves any pattern would take
  Macs issued_macs = 0;
  Macs token_padding_macs = 0;
};
EngineWork work_of(const Config& config, std::span<const Product> products);
// Its `time` alone.
EngineTime engine_time(const Config& config, std::span<const Product> products);

}  // namespace packsim
