// Turns one slot's run of int4 weights into int8: (nibble - zero point) * multiplier. Any other run
// passes as it is. It takes no cycle.
//
// With group_i the run's first byte is a group's, which holds for the runs that follow: the
// multiplier less 1, above the zero point. A byte of nibbles has its even channel in the low half.
// odd_i starts at the high half, for a slot of a single channel.
module int4_expander #(
    localparam int ROWS = engine_pkg::ROWS
) (
    input logic clk_i,

    input logic              int4_i,
    input logic              group_i,
    input logic              odd_i,
    input logic [ROWS*8-1:0] run_i,
    input logic [  ROWS-1:0] mask_i,

    output logic [ROWS*8-1:0] run_o,
    output logic [  ROWS-1:0] mask_o
);
  // With its sign bit flipped, a nibble is 8 more than it means, and so is the zero point.
  localparam logic [3:0] SIGN = 4'd8;

  logic [4:0] multiplier, multiplier_q;
  logic [7:0] offset_q;
  assign multiplier = 5'(run_i[7:4]) + 5'd1;
  always_ff @(posedge clk_i) begin
    if (group_i) begin
      multiplier_q <= multiplier;
      offset_q <= -(8'(multiplier) * {4'd0, run_i[3:0] ^ SIGN});
    end
  end

  for (genvar r = 0; r < ROWS; r++) begin : g_row
    logic [3:0] nibble;
    logic [7:0] weight;
    assign nibble = r == 0 && odd_i ? run_i[7:4] : run_i[r*4+:4];
    assign weight = 8'(multiplier_q) * {4'd0, nibble ^ SIGN} + offset_q;
    assign run_o[r*8+:8] = int4_i && r < engine_pkg::INT4_ROWS ? weight : run_i[r*8+:8];
    assign mask_o[r] = int4_i ? r < engine_pkg::INT4_ROWS && mask_i[r/2] : mask_i[r];
  end
endmodule
