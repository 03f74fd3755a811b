// One SRAM macro, as a memory compiler makes them: a word wide, with a write strobe for each byte.
// It has one address, or with TWO_PORT an address and a clock for reading and others for writing.
// Read data comes in the next cycle, and stays until the next read. A byte that is read as it is
// written is undefined.
//
// To build a chip, put the process's macro in the place of this module.
`include "checks.svh"

module sram_macro #(
    parameter int WORD = 8,
    parameter int UNIT = 8,  // the bits of a byte; a table has one of its whole width
    parameter int DEPTH = 512,
    parameter bit TWO_PORT = 1'b0,
    localparam int ROW_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1
) (
    input  logic                clk_i,
    input  logic                read_i,
    input  logic [ROW_BITS-1:0] row_i,        // of a read; without TWO_PORT, of a write too
    output logic [  WORD*UNIT-1:0] read_word_o,
    input  logic                write_clk_i,  // clk_i, unless TWO_PORT
    input  logic [    WORD-1:0] strobes_i,
    input  logic [ROW_BITS-1:0] write_row_i,  // only with TWO_PORT
    input  logic [  WORD*UNIT-1:0] write_word_i
);
  // The bench fills and reads the buffers through this name.
  logic [WORD*UNIT-1:0] words_q[DEPTH]  /* verilator public_flat_rw */;
  logic [ROW_BITS-1:0] write_row;

  if (TWO_PORT) begin : g_own_row
    assign write_row = write_row_i;
  end else begin : g_shared_row
    logic unused;
    assign {write_row, unused} = {row_i, ^write_row_i};
  end

  always_ff @(posedge clk_i) if (read_i) read_word_o <= words_q[row_i];
  always_ff @(posedge write_clk_i) begin
    if (strobes_i != '0) begin
      for (int b = 0; b < WORD; b++) begin
        if (strobes_i[b]) words_q[write_row][b*UNIT+:UNIT] <= write_word_i[b*UNIT+:UNIT];
      end
    end
  end
endmodule
