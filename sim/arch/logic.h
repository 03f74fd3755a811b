// The logic of one engine in gates, each of a NAND2's area. The formulas follow the structure of
// rtl/, and scripts/timing.sh holds them to its mapped area. docs/energy.md has the method.
#pragma once

#include "sim/arch/config.h"

namespace packsim {

// The arrays, and what lies around them.
struct ArrayLogic {
  double plain_cell = 0;  // of pack2304
  double cell = 0;
  double edges = 0;  // zero points, skew, adder trees and deskew
  double input_transforms = 0;
  double weight_transforms = 0;
  double output_transforms = 0;
};

// One operand's way between its buffer and the arrays.
struct OperandLogic {
  double gather = 0;  // addresses, masks and registers; for sums, also the adders
  double crossbars = 0;
  double direct_share = 1;  // of both, that works in a beat without Winograd
};

// A unit that streams elements through crossbars of its own.
struct StreamLogic {
  double own = 0;
  double crossbars = 0;
  double crossed = 0;  // of the crossbars: what one element passes through
};

struct Logic {
  ArrayLogic arrays;
  double control = 0;  // the engine's walker and counters
  PerBuffer<OperandLogic> operands;
  double expanders = 0;        // of int4 weights
  PerBuffer<double> switches;  // between a buffer's macros and its units' crossbars
  StreamLogic transposer;
  StreamLogic requantiser;
  StreamLogic vector;    // the rest of the vector unit
  double sequencer = 0;  // with the fetch unit, the registers and the counters
  double dma = 0;
};

Logic logic_of(const Config& config);

// Between the shared buffer's macros and all engines' DMAs. It is 0 without a shared buffer.
double shared_switch_gates(const Config& config);

}  // namespace packsim
