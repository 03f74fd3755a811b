// The DMA's command: a train of pieces that differ only in their addresses. An address in memory
// counts from the BASE register. A step along a loop adds its jumps, as the faster loops start again.

// Over the runs of consecutive bytes that a piece has in memory.
typedef struct packed {
  logic [10:0] last;  // of its steps, counted from 0
  logic [31:0] jump;  // signed
} run_loop_t;

// Where a piece lies in memory. In staging its runs follow each other.
typedef struct packed {
  run_loop_t   loop4;
  run_loop_t   loop3;
  run_loop_t   loop2;
  run_loop_t   loop1;
  run_loop_t   loop0;
  logic [11:0] bytes;  // of each run
} far_runs_t;

// Over the pieces.
typedef struct packed {
  logic [15:0] last;
  logic [31:0] far_jump;   // signed; in memory, or for a piece that stays on chip in the input buffer
  index_t      near_jump;  // in the buffer that it is loaded to, or stored from
} train_loop_t;

typedef struct packed {
  train_loop_t loop2;
  train_loop_t loop1;
  train_loop_t loop0;
  logic [39:0] start; // of the first piece's first run
  far_runs_t   runs;
  logic [11:0] room;  // that a piece takes in staging: whole words, and 0 if it stays on chip
  piece_t      piece; // the first, with 0 for its address in staging
} train_t;
