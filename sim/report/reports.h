// A run, a count and a comparison, each as a table for people, and as JSON and CSV for programs.
// docs/reports.md defines every field.
#pragma once

#include <ostream>

#include "sim/compiler/graph/plan.h"
#include "sim/explore/comparison.h"

namespace packsim {

void write_table(std::ostream& out, const Result& result);
void write_json(std::ostream& out, const Result& result);
void write_json_total(std::ostream& out, const Result& result);
void write_csv(std::ostream& out, const Result& result);

void write_table(std::ostream& out, const Workload& workload);
void write_json(std::ostream& out, const Workload& workload);
void write_csv(std::ostream& out, const Workload& workload);

void write_table(std::ostream& out, const Comparison& comparison);
void write_json(std::ostream& out, const Comparison& comparison);
void write_csv(std::ostream& out, const Comparison& comparison);

// Every command of the plan's program.
void write_program(std::ostream& out, const Plan& plan, const Sample& sample = {});

}  // namespace packsim
