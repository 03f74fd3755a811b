// length^2 * (variance + epsilon), with the bits after the point that Normalisation::row gives it,
// four cycles after a row's sums. It leaves through one more addition, and needs a register.
module variance_unit (
    input logic clk_i,

    input engine_pkg::rows_t rows_i,
    input logic [48:0]       sum_i,  // signed
    input logic [79:0]       squares_i,

    output logic [127:0] radicand_o
);
  localparam int BITS = 104;

  logic [BITS-1:0] scaled_squares, squared_sum, deviations_q;
  logic [79:0] squares_q;
  logic [48:0] sum_q;

  always_ff @(posedge clk_i) {sum_q, squares_q} <= {sum_i, squares_i};

  wide_multiplier #(.A(80), .B(23), .BITS(BITS)) u_squares (
      .clk_i,
      .a_i      ({1'b0, squares_q}),
      .b_i      ({1'b0, rows_i.length}),
      .addend_i ({BITS{1'b0}}),
      .product_o(scaled_squares)
  );

  wide_multiplier #(.A(48), .B(48), .BITS(BITS)) u_sum (.clk_i, .a_i(sum_q), .b_i(sum_q), .addend_i({BITS{1'b0}}), .product_o(squared_sum));

  always_ff @(posedge clk_i) deviations_q <= scaled_squares - squared_sum;

  assign radicand_o = {(rows_i.fine ? {deviations_q[87:0], 24'd0} : {deviations_q, 8'd0}) + {2'b00, rows_i.epsilon1, rows_i.epsilon0}, 16'd0};

  logic unused;
  assign unused = ^rows_i;
endmodule
