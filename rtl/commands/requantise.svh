// The requantiser's command. sim/program/requantiser_plan.h says how a block is cut into strips,
// and sim/stream/requantise_command.cpp works out the fields. Addresses and their steps are
// in bytes.

// A factor of mantissa / 2^shift.
typedef struct packed {
  logic [30:0] mantissa;
  logic [6:0]  shift;
} factor_t;

// What becomes of a scaled sum. The numbers are signed.
typedef struct packed {
  logic [1:0]  size;  // a result has 1 << size bytes
  logic [15:0] zero_point;
  logic [31:0] low;   // the bounds of a result
  logic [31:0] high;
  logic [31:0] low_lsbs;  // and those less the zero point
  logic [31:0] high_lsbs;
} finish_t;

// The strips of one shape, wide or narrow.
typedef struct packed {
  index_t columns;   // of a strip
  index_t rows;      // of a beat
  index_t sum_jump;  // from a beat to the next
  index_t result_jump;
} strips_t;

typedef struct packed {
  ports_t     ports;
  logic       has_biases;
  logic       has_factors;  // a table of 8 bytes a column, in the place of `factor`
  logic       has_planes;   // `sums` are of an int16 input's low bytes, and `high_sums` of its high ones
  logic [2:0] beat_cycles;
  index_t     rows;
  index_t     columns;
  index_t     narrow_columns;  // so many, at the block's end, go in narrow strips
  index_t     sums;
  index_t     high_sums;
  index_t     biases;
  index_t     factors;
  index_t     results;
  index_t     sum_pitch;  // from a row to the next
  index_t     result_pitch;
  strips_t    wide;
  strips_t    narrow;
  factor_t    factor;
  finish_t    finish;
} requantise_t;
