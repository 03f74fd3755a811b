// The sizes of what pack_core has around its engine, and the structs of its AXI channels. It is part
// of engine_pkg, and sim/arch/core_shape.h is its twin.

localparam logic [31:0] SIGNATURE = `SIGNATURE;

localparam int QUEUES = 6;
localparam int COMPUTE_QUEUE = 3, VECTOR_QUEUE = 4, STORE_QUEUE = 5;
localparam int QUEUE_BYTES = 4096;  // of records, in each queue and in the fetch unit
localparam int FETCH_BYTES = 512;  // of each burst of the program

localparam int BUS_BYTES = `BUS_BYTES;
localparam int BUS_SHIFT = $clog2(BUS_BYTES);
// A word of the program. Records are padded to whole ones, so a wider bus must not make them wider.
localparam int PROGRAM_WORD_BYTES = BUS_BYTES < 32 ? BUS_BYTES : 32;
localparam int STAGING_BYTES = `STAGING_BYTES;  // of each ring, that may be in use
localparam int STAGING_BITS = STAGING_ROW_BITS + $clog2(TURN_MACROS * TURN_WORD);
localparam int PIECES = `PIECES;  // on their way, in each direction
// Each read of a piece has an ID of its own, below this. The fetch unit has this one.
localparam int READ_IDS = `READ_IDS;
localparam int ID_BITS = $clog2(READ_IDS) + 1;

typedef logic [39:0] address_t;
typedef logic [STAGING_BITS-1:0] staging_address_t;
typedef logic [BUS_BYTES*8-1:0] bus_word_t;
typedef logic [BUS_SHIFT-1:0] bus_byte_t;
typedef logic [PROGRAM_WORD_BYTES*8-1:0] program_word_t;

// An INCR burst of whole beats.
typedef struct packed {
  address_t   address;
  logic [7:0] last_beat;
  bus_byte_t  last_byte;  // that is wanted of its last beat
} burst_t;

typedef struct packed {
  logic [ID_BITS-1:0] id;
  bus_word_t          data;
  logic               last;
  logic               failed;
} read_beat_t;

typedef struct packed {
  bus_word_t            data;
  logic [BUS_BYTES-1:0] strobes;
  logic                 last;
} write_beat_t;

// The vector unit's lanes, the consecutive bytes that they take of each buffer in a beat, and the
// stages that the scalar unit's divisions and roots are spread over.
localparam int VECTOR_LANES = `VECTOR_LANES;
localparam int VECTOR_INPUT_BYTES = `VECTOR_INPUT_BYTES;
localparam int VECTOR_WEIGHT_BYTES = `VECTOR_WEIGHT_BYTES;
localparam int VECTOR_BYTES = `VECTOR_BYTES;  // of the accumulators; no fewer than of the others
localparam int DIVIDER_STAGES = `DIVIDER_STAGES;
localparam int ROOT_STAGES = `ROOT_STAGES;
localparam int GROUP = 16;  // items; also the cycles from a step's beat to one that may use its result
localparam int TABLE_ROWS = 256;

// What the lanes' control tells all of them. Each field is that of the beat in the stage that its
// name ends in; vector_lane has the stages. An item is GROUP for the registers of the leading steps.
typedef struct packed {
  logic [4:0]    argument_item3;
  lookup_code_t  lookup6;
  logic [4:0]    value_item6;
  lookup_code_t  lookup7;
  front_t        front8;
  logic [31:0]   less_zero_point8;
  index_t        counter8;
  logic [15:0]   fraction8;
  logic [63:0]   scalar8;
  logic [4:0]    factor_item9;
  scale_code_t   scale10;
  logic [31:0]   mantissa10;
  logic [7:0]    shift10;
  logic [4:0]    partner_item13;
  logic          exact14;
  partner_code_t partner15;
  joining_code_t joining15;
  logic          valid15;
  logic          drops_byte16;
  logic [31:0]   offset16;
  logic          weighs17;
  logic          bounded17;
  logic [31:0]   low17;
  logic [31:0]   high17;
  targets_t      targets18;
  logic [4:0]    item18;
  logic [6:0]    entry18;
} lane_control_t;

// A beat of a sweep.
typedef struct packed {
  logic [4:0]  item;
  logic        continues;  // a fold
  logic        commits;    // its result counts
  logic        opens_row;
  logic        closes_row;
  logic        last;       // of its record
  index_t      tap;        // from its stream's address, to that of its tap or part
  index_t      part_bytes;
  index_t      drift;      // what the fraction's overflows have added up to
  logic [15:0] fraction;   // its top bits
  streams_t    at;
} sweep_beat_t;

// What the vector unit asks of its crossbars: so many consecutive bytes.
typedef struct packed {
  element_t element;
  index_t   address;
  index_t   bytes;  // signed
} vector_read_t;

// What it writes to the accumulators. The address comes a cycle before the rest.
typedef struct packed {
  index_t                    next_address;
  logic [VECTOR_BYTES-1:0]   mask;
  logic [VECTOR_BYTES*8-1:0] data;
} vector_write_t;

// The way of its crossbars to the buffers, and back.
typedef struct packed {
  input_read_t  inputs;
  weight_read_t weights;
  sum_read_t    sums;
  sum_write_t   results;
} lanes_access_t;

typedef struct packed {
  input_words_t  inputs;
  weight_words_t weights;
  sum_words_t    sums;
} lanes_words_t;
