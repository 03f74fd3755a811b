// What the requantiser's modules hand each other; a part of engine_pkg.

// A beat is a run of sums in each slot, and a lane takes one sum.
localparam int REQUANTISER_SLOTS = `REQUANTISER_SLOTS;
localparam int REQUANTISER_RUN = `REQUANTISER_RUN;
localparam int REQUANTISER_LANES = REQUANTISER_SLOTS * REQUANTISER_RUN;

// What a beat reads: one of these. A slot's factors are twice as long as its sums.
typedef struct packed {
  logic sums;
  logic high_sums;
  logic second_factors;
  logic first_factors;
  logic biases;
} contents_t;

// Where a beat's runs lie: slot s has its own at `first` + s * `step`.
typedef struct packed {
  index_t first;
  index_t step;
} runs_t;

typedef struct packed {
  logic                         last;  // of its command
  contents_t                    contents;
  logic [REQUANTISER_LANES-1:0] lanes;  // those with a row and a column in the block
  runs_t                        source;
  runs_t                        results;
} strip_beat_t;
