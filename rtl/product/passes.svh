// What travels between the stages of product_unit. It is part of engine_pkg.

// A slot is one run of a beat: the ROWS channels of a tap, or of a point of Winograd's. A point that
// was transformed ahead has two bytes for each channel, and so two slots.
localparam int SIDE = TILE + 2;
localparam int INPUT_POINTS = TILE == 0 ? 0 : SIDE * SIDE;
localparam int WEIGHT_POINTS = TILE == 0 ? 0 : AHEAD != 0 ? 2 * SIDE * SIDE : 9;
localparam int INPUT_SLOTS = INPUT_POINTS > TAPS ? INPUT_POINTS : TAPS;  // of a lane
localparam int WEIGHT_SLOTS = WEIGHT_POINTS > TAPS ? WEIGHT_POINTS : TAPS;
localparam int SPAN = TILE == 0 ? 1 : TILE;  // the outputs of a lane's issue, along each axis
localparam int OUTPUTS = SPAN * SPAN;
// With int4 weights a slot begins at a whole byte, and lies within one group of 32 channels or more.
localparam int INT4_ROWS = ROWS >= 32 ? 32 : 1 << $clog2(ROWS + 1) - 1;
localparam int LENGTH_BITS = $clog2(ROWS + 1);
localparam int COLUMN_BITS = $clog2(COLUMNS + 1);

// Passes begin at least this far apart. The walker counts a slot and a lane a cycle, and hands them
// over in one more. It is also time enough for a sum to be read, added to and written.
localparam int LONGEST_TABLE = TAPS > LANES ? TAPS : LANES;
localparam int PASS_CYCLES = (LONGEST_TABLE > 5 ? LONGEST_TABLE : 5) + 1;

// From an issue's last cycle to its step into the arrays, and from there to its sums.
localparam int GATHER_LATENCY = 6;
localparam int TILE_CYCLES = TILE == 0 ? 1 : (SIDE * SIDE + TAPS - 1) / TAPS;
localparam int LEAD = TILE == 0 ? 1 : 4;  // stages before the arrays
localparam int TAIL = TILE != 0 && TILE_CYCLES + 2 > $clog2(TAPS) ? TILE_CYCLES + 2 : $clog2(TAPS);
localparam int LANE_LATENCY = LEAD - 1 + ROWS + COLUMNS + TAIL;

// Each field of these two is a table, with entry 0 the least significant.
typedef struct packed {
  logic [INPUT_SLOTS*FIELD_BITS-1:0]   input_offsets;
  logic [INPUT_SLOTS*FIELD_BITS-1:0]   places;         // in the input's line
  logic [INPUT_SLOTS*FIELD_BITS-1:0]   depths;         // below the window's top row
  logic [INPUT_SLOTS*LENGTH_BITS-1:0]  input_lengths;  // 0 beyond the reduction's end
  logic [WEIGHT_SLOTS*FIELD_BITS-1:0]  weight_offsets;
  logic [WEIGHT_SLOTS*LENGTH_BITS-1:0] weight_lengths;
} slots_t;

typedef struct packed {
  logic [LANES*FIELD_BITS-1:0]  input_addresses;  // these five are a position_t
  logic [LANES*FIELD_BITS-1:0]  sum_addresses;
  logic [LANES*FIELD_BITS-1:0]  lows;
  logic [LANES*FIELD_BITS-1:0]  highs;
  logic [LANES*FIELD_BITS-1:0]  outputs_left;
  logic [LANES*FIELD_BITS-1:0]  weight_addresses;
  logic [LANES*COLUMN_BITS-1:0] columns;          // 0 beyond the filters' end
} lanes_t;

typedef struct packed {
  product_t product;
  logic     ends_product;
  logic     overwrite;  // the sums start from 0
  index_t   reach;
  slots_t   slots;
  lanes_t   lanes;
} pass_t;

// Where an issue's sums go.
typedef struct packed {
  logic                         overwrite;
  phases_t                      phases;
  logic [SPAN-1:0]              rows;     // of a tile, that the image has
  logic [LANES*SPAN-1:0]        places;   // likewise along the row
  logic [LANES*COLUMN_BITS-1:0] columns;
  logic [LANES*FIELD_BITS-1:0]  addresses;
} destination_t;
