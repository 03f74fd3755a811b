// The transposer's command. sim/program/turn_plan.h chooses its beats, and
// sim/stream/piece_command.cpp works out its jumps. Addresses and their steps are in bytes.

// One loop of a move. A step along it adds its jumps to the two addresses, as the faster loops start
// again.
typedef struct packed {
  logic [10:0] last;  // of its steps, counted from 0
  index_t      read_jump;
  index_t      write_jump;
} turn_loop_t;

// A copy into one of the transposer's banks, or out of it. A beat is `rows` rows of `bytes`
// consecutive bytes. loop0 goes along the rows and loop1 across them; the last step of each may
// take fewer.
typedef struct packed {
  ports_t      ports;       // of the buffer at its other end, which they name; none for staging
  index_t      address;     // there
  logic        turned;      // a beat is a tile, whose columns are written as rows
  logic [3:0]  slots_log2;  // of the crossbars' slots that a row takes
  logic [11:0] bytes;
  logic [11:0] last_bytes;
  logic [8:0]  rows;
  logic [8:0]  last_rows;
  index_t      read_pitch;  // between the rows of a beat
  index_t      write_pitch;
  turn_loop_t  loop5;
  turn_loop_t  loop4;
  turn_loop_t  loop3;
  turn_loop_t  loop2;
  turn_loop_t  loop1;
  turn_loop_t  loop0;
} move_t;

typedef struct packed {
  move_t fill;
  move_t drain;
} piece_t;
