// The engine's sizes, its commands, and the structs of the ports between its units and its buffers.
// `packsim show CONFIG --rtl` prints the macros, and docs/rtl.md explains them.
package engine_pkg;
  localparam int ROWS = `ROWS;
  localparam int COLUMNS = `COLUMNS;
  localparam int TAPS = `TAPS;
  localparam int LANES = `LANES;
  localparam int TILE = `TILE;  // 0 without Winograd
  localparam int AHEAD = `AHEAD;

  // Sizes, addresses and coordinates are computed modulo 2^FIELD_BITS, in two's complement.
  localparam int FIELD_BITS = `FIELD_BITS;
  typedef logic [FIELD_BITS-1:0] index_t;

  // An address in a buffer is {bank, row, macro, byte}. A ROW here includes the bank's bit.
  localparam int BANKS = `BANKS;
  localparam int WORD = `WORD_BYTES;  // of the input and weight buffers
  localparam int SUM_WORD = `SUM_WORD_BYTES;
  localparam int INPUT_MACROS = `INPUT_MACROS;
  localparam int WEIGHT_MACROS = `WEIGHT_MACROS;
  localparam int SUM_MACROS = `SUM_MACROS;
  localparam int INPUT_ROW_BITS = `INPUT_ROW_BITS;
  localparam int WEIGHT_ROW_BITS = `WEIGHT_ROW_BITS;
  localparam int SUM_ROW_BITS = `SUM_ROW_BITS;

  // What a unit asks of each macro of a buffer in one cycle. A write has a strobe for each byte.
  typedef struct packed {
    logic [INPUT_MACROS-1:0]                enables;
    logic [INPUT_MACROS*INPUT_ROW_BITS-1:0] rows;
  } input_read_t;
  typedef struct packed {
    logic [WEIGHT_MACROS-1:0]                 enables;
    logic [WEIGHT_MACROS*WEIGHT_ROW_BITS-1:0] rows;
  } weight_read_t;
  typedef struct packed {
    logic [SUM_MACROS-1:0]              enables;
    logic [SUM_MACROS*SUM_ROW_BITS-1:0] rows;
  } sum_read_t;
  typedef struct packed {
    logic [INPUT_MACROS*WORD-1:0]           strobes;
    logic [INPUT_MACROS*INPUT_ROW_BITS-1:0] rows;
    logic [INPUT_MACROS*WORD*8-1:0]         words;
  } input_write_t;
  typedef struct packed {
    logic [WEIGHT_MACROS*WORD-1:0]            strobes;
    logic [WEIGHT_MACROS*WEIGHT_ROW_BITS-1:0] rows;
    logic [WEIGHT_MACROS*WORD*8-1:0]          words;
  } weight_write_t;
  typedef struct packed {
    logic [SUM_MACROS*SUM_WORD-1:0]     strobes;
    logic [SUM_MACROS*SUM_ROW_BITS-1:0] rows;
    logic [SUM_MACROS*SUM_WORD*8-1:0]   words;
  } sum_write_t;
  typedef logic [INPUT_MACROS*WORD*8-1:0] input_words_t;
  typedef logic [WEIGHT_MACROS*WORD*8-1:0] weight_words_t;
  typedef logic [SUM_MACROS*SUM_WORD*8-1:0] sum_words_t;

  // The transposer's crossbars have TURN_SLOTS runs of TURN_RUN bytes. Its banks, and each ring of
  // staging, have TURN_MACROS macros. The DMA reads and writes a word of each at once.
  localparam int TURN_SLOTS = `TURN_SLOTS;
  localparam int TURN_RUN = `TURN_RUN;
  localparam int TURN_WORD = TURN_RUN > 1 ? 1 << $clog2(TURN_RUN) : 2;
  localparam int TURN_MACROS = 1 << $clog2(TURN_SLOTS + 1);
  localparam int PIECE_ROW_BITS = `PIECE_ROW_BITS;
  localparam int PIECE_ADDRESS_BITS = PIECE_ROW_BITS + $clog2(TURN_MACROS * TURN_WORD);
  localparam int STAGING_ROW_BITS = `STAGING_ROW_BITS;  // a ring has no bank's bit
  typedef struct packed {
    logic                                    enable;
    logic [TURN_MACROS*STAGING_ROW_BITS-1:0] rows;
  } staging_read_t;
  typedef struct packed {
    logic [TURN_MACROS*TURN_WORD-1:0]        strobes;
    logic [TURN_MACROS*STAGING_ROW_BITS-1:0] rows;
    logic [TURN_MACROS*TURN_WORD*8-1:0]      words;
  } staging_write_t;
  typedef logic [TURN_MACROS*TURN_WORD*8-1:0] staging_words_t;

  // The ports that units share, a bit for each; sim/program/sections.h numbers them.
  localparam int SHARED_PORTS = 12;
  typedef logic [SHARED_PORTS-1:0] ports_t;
  // See port_arbiter.
  typedef struct packed {
    ports_t ports;
    logic   in_flight;
  } claim_t;

  // For software, which needs them to encode a command.
  typedef struct packed {
    logic [7:0] field_bits;
    logic [7:0] input_row_bits;
    logic [7:0] weight_row_bits;
    logic [7:0] sum_row_bits;
  } sizes_t;

  `include "commands/product.svh"
  `include "commands/piece.svh"
  `include "product/passes.svh"
  `include "commands/requantise.svh"
  `include "requantiser/strips.svh"
  `include "commands/record.svh"
  `include "commands/train.svh"
  `include "commands/sweep.svh"
  `include "commands/rows.svh"
  `include "commands/registers.svh"
  `include "core/sizes.svh"
  `include "lanes/function_tables.svh"
endpackage
