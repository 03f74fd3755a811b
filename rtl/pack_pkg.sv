// The commands, and what travels between the blocks. docs/rtl.md explains each field.
// sim/cosim/encoding.cpp writes the commands' fields in this order, the first most significant.
package pack_pkg;
  // Sizes, addresses and coordinates are computed modulo 2^INDEX_BITS.
  localparam int INDEX_BITS = `INDEX_BITS;
  localparam int PIECE_BYTES = `PIECE_BYTES;
  localparam int PIECE_BITS = $clog2(PIECE_BYTES);
  localparam int AXES = 6;

  typedef logic [INDEX_BITS-1:0] index_t;

  // Output o meets input o * stride + k * dilation - pad with element k of the kernel.
  typedef struct packed {
    index_t inputs;
    index_t outputs;
    index_t kernel;
    index_t stride;
    index_t dilation;
    index_t pad;
  } slide_t;

  typedef struct packed {
    logic       is_signed;
    logic [7:0] zero_point;
    index_t     bytes;       // what a beat takes through the buffer's port
  } operand_t;

  typedef struct packed {
    logic     last;            // of its command
    logic     accumulate;
    logic     winograd;
    logic     filter_lanes;
    logic     fused_groups;
    logic     mask_channels;
    logic     mask_filters;
    logic     upper;
    index_t   diagonal;
    index_t   images;
    slide_t   y;
    slide_t   x;
    index_t   groups;
    index_t   groups_per_set;
    index_t   channels;
    index_t   filters;
    operand_t input_operand;
    index_t   input_base;
    index_t   input_pitch;
    operand_t weight_operand;
    index_t   weight_base;
    index_t   weight_row;
    index_t   weight_group;
    index_t   sum_bytes;
    index_t   sum_base;
    index_t   sum_row;
    index_t   sum_group;
  } product_t;

  // Elements of the reduction from `term` on, for the steps from first_x to end_x of each row.
  typedef struct packed {
    product_t product;
    logic     last;           // of its command
    index_t   term;
    index_t   set_channels;
    index_t   live_channels;  // fewer in a last set that lacks groups
    index_t   weight_beats;
    index_t   first_x;
    index_t   end_x;
  } pass_t;

  // A lane's filters in a pass are {group, filter, columns}, and an element of the reduction is
  // {channel, dy, dx, offset}. Yosys takes no struct in a generate block.
  localparam int LANE_BITS = 3 * INDEX_BITS;
  localparam int PLACE_BITS = 4 * INDEX_BITS;

  typedef struct packed {
    logic     winograd;
    index_t   column;
    operand_t operand;
  } weight_beat_t;

  typedef struct packed {
    logic     winograd;
    logic     first;      // of its pass
    logic     last;       // of its command
    logic     overwrite;  // the sums start from 0
    index_t   sum_bytes;
    operand_t operand;
  } input_beat_t;

  // One unfolding of a piece. Axis 0 runs fastest, and is the least significant in each field. An
  // axis's jump is added to the address when it steps and all faster ones start again.
  typedef struct packed {
    logic [1:0]                 space;
    index_t                     address;
    logic [AXES*PIECE_BITS-1:0] ends;     // each axis's last index
    logic [AXES*INDEX_BITS-1:0] jumps;
  } pattern_t;

  typedef struct packed {
    pattern_t                   source;
    pattern_t                   target;
    logic [AXES*PIECE_BITS-1:0] bank_jumps;  // in the target's order, through the source's
  } piece_t;

  typedef struct packed {
    logic        has_bias;
    logic        per_column;   // the multipliers are in a table
    logic        wide;         // the results are the int32 sums
    index_t      rows;
    index_t      columns;
    index_t      sums;
    index_t      bias;
    index_t      multipliers;
    index_t      results;
    logic [30:0] mantissa;
    logic [6:0]  shift;
    logic [8:0]  zero_point;
    logic [8:0]  low;
    logic [8:0]  high;
  } requantise_t;

  function automatic int larger(input int a, input int b);
    larger = a > b ? a : b;
  endfunction

  // One lane's share of a beat. A tile of 0 is an engine without Winograd.
  function automatic int input_bytes(input int rows, input int taps, input int tile);
    input_bytes = rows * (tile == 0 ? taps : larger(taps, (tile + 2) * (tile + 2)));
  endfunction
  function automatic int weight_bytes(input int rows, input int taps, input int tile, input int ahead);
    weight_bytes = rows * (tile == 0 ? taps : larger(taps, ahead != 0 ? 2 * (tile + 2) * (tile + 2) : 9));
  endfunction
  function automatic int outputs(input int tile);
    outputs = tile == 0 ? 1 : tile * tile;
  endfunction
endpackage
