// The engine's command. sim/stream/product_command.cpp works every field out ahead, so that
// the engine needs only counters. Addresses and their steps are in bytes.

// How stored bytes become operands.
typedef struct packed {
  logic       is_signed;
  logic [7:0] zero_point;
} stored_t;

// How a beat is spread over cycles, so that no two words meet in a macro. See phase_counter.
typedef struct packed {
  logic [12:0] lanes;   // at once
  logic [12:0] slots;   // of each of those
  logic [12:0] in_use;  // the slots of a lane
} phases_t;

// All that changes from one position of a row to another. Of a slot's bytes, only those count whose
// place in the input's line is from `low` on and below `high`. That is padding, or a triangle.
typedef struct packed {
  index_t input_address;
  index_t sum_address;
  index_t low;
  index_t high;
  index_t outputs_left;  // in the row, from this position on
} position_t;

// The slots of a reduction: by pack of channels, then kernel y, then kernel x.
typedef struct packed {
  logic   int4;  // the weights are; a pack then has INT4_ROWS channels
  index_t passes;
  index_t channels;
  index_t last_channels;  // in the last set of groups
  index_t kernel_y;
  index_t kernel_x;
  index_t dilation_y;
  index_t input_y_step;
  index_t input_x_step;
  index_t weight_step;    // from one tap to the next
} reduction_t;

// The packs of filters that the lanes take: by set of groups, then within the set.
typedef struct packed {
  logic   on_lanes;  // each lane takes its own pack; otherwise all take one
  logic   fused;     // and they run on into the next set
  index_t sets;
  index_t filters;   // of a set
  index_t last_filters;
  index_t weight_pack_step;
  index_t weight_set_step;
  index_t input_set_step;
  index_t sum_set_step;
} filters_t;

// A pass's weights, a column a beat, from the last. Where groups share the arrays, a column takes
// only `width` bytes of a slot, from `low` on; after `group_filters` columns, the group before's.
typedef struct packed {
  index_t  address;
  index_t  beats;
  index_t  cycles;  // of each
  index_t  column_jump;
  index_t  group_jump;
  index_t  group_filters;
  index_t  low;
  index_t  width;
  phases_t phases;
} columns_t;

// A column of int4 weights takes two beats. This one comes first, and reads the byte of each slot's
// group of channels. The columns' own beat then reads the nibbles.
typedef struct packed {
  index_t     offset;  // of a filter's groups, from its nibbles
  logic [2:0] shift;   // a group has 32 << shift channels
  index_t     cycles;
  phases_t    phases;
} groups_t;

// How many positions of its row a pass covers. Under a triangle that changes from pass to pass, and
// the row is walked from the side that all passes cover.
typedef struct packed {
  logic   first_pass_whole;
  index_t whole;
  index_t most;
  index_t first;
  index_t pass_step;
  index_t filters_step;
} reach_t;

// A pass's issues: along a row, then down an image, then through the images.
typedef struct packed {
  index_t    cycles;     // of each
  index_t    positions;  // of a row, that each takes
  position_t x_jump;
  index_t    rows;
  index_t    input_rows;
  index_t    top;        // the input row of the first output's first tap
  index_t    y_stride;
  index_t    input_y_jump;
  index_t    sum_y_jump;
  index_t    images;
  index_t    high_images;  // so many, the last, are the high bytes of an int16 input
  index_t    input_image_jump;
  index_t    sum_image_jump;
  index_t    sum_x_step;  // between the outputs of a Winograd tile
  index_t    sum_y_step;
  index_t    tail;        // the cycles after the last issue in which its sums still come first
  phases_t   input_phases;
  phases_t   sum_phases;
} issues_t;

typedef struct packed {
  logic       last;  // of its command
  logic       accumulate;
  logic       winograd;  // the same for all of a command
  ports_t     ports;     // likewise
  stored_t    inputs;
  stored_t    high_inputs;
  stored_t    weights;
  position_t  first;
  position_t  lane_step;
  reduction_t reduction;
  filters_t   filters;
  reach_t     reach;
  columns_t   columns;
  groups_t    groups;
  issues_t    issues;
} product_t;
