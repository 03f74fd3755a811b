// A queue in a macro of DEPTH words, a power of two. A word that is pushed in cycle t is offered from
// t + 2 on, and then no longer takes room.
`include "checks.svh"

module macro_fifo #(
    parameter int WIDTH = 8,
    parameter int DEPTH = 2
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic             push_i,
    input  logic [WIDTH-1:0] data_i,
    output logic             full_o,
    output logic             empty_o,

    output logic             valid_o,
    input  logic             ready_i,
    output logic [WIDTH-1:0] data_o
);
  localparam int BITS = $clog2(DEPTH);

  logic [BITS:0] written_q, read_q;
  logic read;

  assign full_o = (written_q ^ read_q) == {1'b1, {BITS{1'b0}}};
  assign empty_o = written_q == read_q && !valid_o;
  assign read = written_q != read_q && (!valid_o || ready_i);

  always_ff @(posedge clk_i) begin
    if (push_i) written_q <= written_q + 1'b1;
    if (read) read_q <= read_q + 1'b1;
    valid_o <= read || (valid_o && !ready_i);
    if (!rst_ni) {written_q, read_q, valid_o} <= '0;
  end

  table_macro #(.WIDTH(WIDTH), .DEPTH(DEPTH)) u_words (
      .read_i     (read),
      .read_row_i (read_q[BITS-1:0]),
      .write_i    (push_i),
      .write_row_i(written_q[BITS-1:0]),
      .*
  );

  `ASSERT(AFullQueueTakesNothing, push_i |-> !full_o)
endmodule
