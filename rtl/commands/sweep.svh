// The lanes' command: a walk over a block, and the steps that each item of the walk goes through. An
// item is up to `width` consecutive columns, one in each lane. In a step, each lane works out
//
//   t      = left * right + addend
//   scaled = t * mantissa * 2^8 / 2^shift, rounded to even and held to +-2^47
//   result = (scaled joined with a partner) + offset, within bounds
//
// Between steps, each item has four registers in each lane: argument, value, factor and partner.

// One of the walk's addresses.
typedef enum logic [1:0] {
  STREAM_FIRST,
  STREAM_SECOND,
  STREAM_THIRD
} stream_code_t;

// Where an operand lies.
typedef enum logic [1:0] {
  MEMORY_NONE,  // the step has no operand
  MEMORY_INPUTS,
  MEMORY_WEIGHTS,
  MEMORY_ACCUMULATORS
} memory_code_t;

typedef struct packed {
  memory_code_t memory;
  logic [1:0]   size;        // an element has 1 << size bytes
  logic         is_unsigned; // for an element of one byte
  logic         broadcast;   // all lanes take one element
} element_t;

// What a step reads, and in how many beats.
typedef struct packed {
  logic         waits;      // the next step needs a result of this one, or of one before it
  logic         folds;      // it has a beat for each tap, and each joins the one before
  logic [7:0]   last_part;  // otherwise, one for each part of the lanes that the buffer can fill
  stream_code_t stream;
  index_t       offset;     // from that address
  element_t     element;
} load_t;

// A table that gives `left`, `right` and `addend` for the argument.
typedef enum logic [2:0] {
  LOOKUP_NONE,
  LOOKUP_ENTRY,      // the lane's own table; t is the entry, with 8 bits after the point
  LOOKUP_BLEND,      // the same, between two entries
  LOOKUP_NORMAL,     // the normal distribution function in Q34, from -8 in steps of 2^-16
  LOOKUP_POWER,      // 2^-x in Q60, for x in Q16; its whole octaves add to the shift
  LOOKUP_LOGARITHM   // log2 x in Q36
} lookup_code_t;

typedef enum logic [1:0] {
  LEFT_COUNTER,  // the third address itself
  LEFT_COLUMN,   // that, plus the lane's number
  LEFT_OPERAND,  // less its zero point
  LEFT_ARGUMENT
} left_code_t;

typedef enum logic [1:0] {
  RIGHT_GAIN,
  RIGHT_OPERAND,
  RIGHT_VALUE,
  RIGHT_FRACTION  // the walk's, in 15 bits
} right_code_t;

typedef enum logic [1:0] {
  ADDEND_NONE,
  ADDEND_VALUE,
  ADDEND_ELEMENT,  // as it is stored, with up to 64 bits
  ADDEND_ROW       // the row's scalar
} addend_code_t;

// How a step makes t.
typedef struct packed {
  logic         held_argument;  // the register of the leading steps, in the place of the item's
  logic         held_value;
  lookup_code_t lookup;
  left_code_t   left;
  right_code_t  right;
  addend_code_t addend;
  logic         biased;      // the operand is the element plus the value, modulo 2^32
  logic [15:0]  zero_point;  // signed
  logic [31:0]  gain;        // signed
} front_t;

typedef enum logic [1:0] {
  SCALE_CONSTANT,  // the step's own mantissa
  SCALE_FACTOR,    // the register's: a mantissa in its low 32 bits, and a further shift above it
  SCALE_MANTISSA,  // the register's, without a shift
  SCALE_ROW        // the row's factor
} scale_code_t;

// How it scales t.
typedef struct packed {
  logic        held_factor;
  scale_code_t scale;
  logic [31:0] mantissa;  // signed
  logic [7:0]  shift;
  logic        exact;     // the result is not held to +-2^47
} scaling_t;

typedef enum logic [1:0] {
  PARTNER_NONE,
  PARTNER_SAVED,    // the register
  PARTNER_PREVIOUS  // what the beat before has joined
} partner_code_t;

// How two values become one.
typedef enum logic [1:0] {
  JOINING_SUM,
  JOINING_MAXIMUM,
  JOINING_MINIMUM
} joining_code_t;

// Where a result goes.
typedef struct packed {
  logic argument;
  logic value;
  logic factor;
  logic partner;
  logic entries;  // two of the lane's own table, at the walk's row
  logic memory;   // the accumulators, at the walk's result address
  logic total;    // of its row, over all lanes and the whole of loop0
} targets_t;

// What becomes of the scaled value.
typedef struct packed {
  logic          held_partner;
  partner_code_t partner;
  joining_code_t joining;
  logic          drops_byte;  // it is then divided by 256, and rounded to even
  logic          weighs;      // or else taken as octaves in Q16, and becomes attention's weight
  logic [31:0]   offset;      // signed, as are the bounds
  logic          bounded;
  logic [31:0]   low;
  logic [31:0]   high;
  targets_t      targets;
} tail_t;

typedef struct packed {
  load_t    load;
  front_t   front;
  scaling_t scaling;
  tail_t    tail;
} step_t;

// All that changes from one item to another.
typedef struct packed {
  index_t first;
  index_t second;
  index_t third;
  index_t result;
  index_t columns;  // that are left, from the item's first on; signed
  index_t row;      // in the tables of scalars, factors and totals
} streams_t;

typedef struct packed {
  index_t   last;  // of its steps, counted from 0
  streams_t stride;
} sweep_loop_t;

// The window of a step that folds.
typedef struct packed {
  index_t last_x;
  index_t last_y;
  index_t x_jump;
  index_t y_jump;  // from a line's last tap to the next line's first
} taps_t;

// A counter in fixed point. Each step of loop1 adds to it.
typedef struct packed {
  logic [39:0] first;
  logic [39:0] step;
  index_t      carry;  // what its overflow adds to the addresses of all loads
} fraction_t;

// Each step takes a group of up to 16 items before the next begins.
typedef struct packed {
  step_t         step7;
  step_t         step6;
  step_t         step5;
  step_t         step4;
  step_t         step3;
  step_t         step2;
  step_t         step1;
  step_t         step0;
  logic [2:0]    last_step;
  logic [2:0]    leading;      // so many steps run only as loop0 begins, into registers of their own
  logic [1:0]    result_size;  // a stored result has 1 << result_size bytes
  joining_code_t total;        // of a step that goes to its row's
  index_t        width;
  fraction_t     fraction;
  taps_t         taps;
  sweep_loop_t   loop3;
  sweep_loop_t   loop2;
  sweep_loop_t   loop1;
  sweep_loop_t   loop0;
  streams_t      start;
  ports_t        ports;
} sweep_t;
