// Offers the pieces of a train, one every three cycles at most, and takes the train with its last.
// It only says how far each piece lies from the first: the rest stays in the record.
`include "checks.svh"

module train_walker (
    input logic clk_i,
    input logic rst_ni,

    input  logic               train_valid_i,
    output logic               train_ready_o,
    input  engine_pkg::train_t train_i,

    output logic                 valid_o,
    input  logic                 ready_i,
    output engine_pkg::address_t far_o,   // the piece's own
    output engine_pkg::index_t   near_o,  // from the first piece's
    output logic                 last_o
);
  localparam int B = engine_pkg::FIELD_BITS;

  logic [31:0] far_jump, far_jump_q;
  logic [B-1:0] near_jump, near_jump_q;
  logic within_q, jumps_q, take, last;

  assign take = valid_o && ready_i;
  assign train_ready_o = take && last_o;

  jump_counter #(.LOOPS(3), .COUNT_BITS(16), .JUMP_BITS(32 + B)) u_loops (
      .loops_i({train_i.loop2, train_i.loop1, train_i.loop0}),
      .step_i (jumps_q),
      .jump_o ({far_jump, near_jump}),
      .last_o (last),
      .*
  );

  // In the cycle after a piece is taken, the counter steps. In the next, the new piece is made.
  always_ff @(posedge clk_i) begin
    if (jumps_q) {far_jump_q, near_jump_q} <= {far_jump, near_jump};
    if (!valid_o && !jumps_q) begin
      far_o  <= within_q ? far_o + 40'($signed(far_jump_q)) : train_i.start;
      near_o <= within_q ? near_o + near_jump_q : '0;
      last_o <= last;
    end
    if (take) within_q <= !last_o;
    jumps_q <= take;
    valid_o <= valid_o ? !ready_i : train_valid_i && !jumps_q;
    if (!rst_ni) {within_q, jumps_q, valid_o} <= '0;
  end

  logic unused;
  assign unused = ^train_i;

  `COVER(ATrainHasSeveralPieces, take && within_q)
  `COVER(ATrainHasTwoLoops, take && train_i.loop1.last != '0)
endmodule
