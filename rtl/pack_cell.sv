// One multiplier. The input moves on to the right and the sum down, each one cell a cycle.
//
// The next pass's weight shifts in from the left through the shadow register while the current
// one works. swap_i arrives together with the first input of that pass.
module pack_cell #(
    parameter int SUM_BITS = 21
) (
    input  logic                       clk_i,
    input  logic                       load_i,
    input  logic                       swap_i,
    input  logic signed [         8:0] input_i,
    input  logic signed [         8:0] shadow_i,
    input  logic signed [SUM_BITS-1:0] sum_i,
    output logic signed [         8:0] input_o,
    output logic signed [         8:0] shadow_o,
    output logic signed [SUM_BITS-1:0] sum_o
);
  logic signed [8:0] weight_d, weight_q;
  logic signed [SUM_BITS-1:0] product;

  assign weight_d = swap_i ? shadow_o : weight_q;
  assign product  = input_i * weight_d;

  always_ff @(posedge clk_i) begin
    if (load_i) shadow_o <= shadow_i;
    weight_q <= weight_d;
    input_o  <= input_i;
    sum_o    <= sum_i + product;
  end
endmodule
