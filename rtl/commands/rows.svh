// The scalar unit's command. It reads something of each of up to 256 rows: mostly its state, which is
// two int64 in the accumulators.

typedef enum logic [3:0] {
  ROW_MAXIMUM,     // the state's first becomes the larger of itself and the row's total
  ROW_MINIMUM,
  ROW_FIRST_SUM,   // the total is added to the first
  ROW_SECOND_SUM,  // or to the second, which carries into the first's low 16 bits
  ROW_FIRST,       // the row's scalar becomes the first
  ROW_ROOT,        // or the root of the second, with 8 bits after the point
  ROW_SHARE,       // as ROW_FIRST, and the row's factor becomes `factor` over the second
  ROW_QUOTIENT,    // the factor becomes `factor` over an element of one byte
  ROW_DEVIATION    // from a sum and a sum of squares: minus the sum, and `factor` over the deviation
} row_code_t;

typedef struct packed {
  logic [54:0] epsilon1;
  logic [54:0] epsilon0;      // two halves of what is added to length^2 x the variance
  logic        fine;          // that has 24 bits after the point, and otherwise 8
  logic        long_squares;  // the first's low 16 bits belong to the second
  logic [22:0] length;
  logic [30:0] mantissa;      // of `factor`; 0, or from 2^30 on
  logic [7:0]  shift;         // signed
  logic [9:0]  zero_point;    // of an element; signed
  element_t    element;       // of a state, only its memory counts
  logic        fresh;         // the old state counts for nothing
  row_code_t   kind;
  logic [7:0]  last;          // of the rows, counted from 0
  index_t      address;
  ports_t      ports;
} rows_t;
