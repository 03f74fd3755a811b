// t * mantissa * 2^8 / 2^shift, to the nearest integer, four cycles later. Ties go to even, or with
// odd_i to odd. Unless it is exact, the result is held to +-2^47; exact_i comes three cycles late.
module lane_scaler (
    input logic clk_i,

    input logic [63:0] t_i,
    input logic [31:0] mantissa_i,
    input logic [ 7:0] shift_i,
    input logic        odd_i,
    input logic        exact_i,

    output logic [63:0] scaled_o
);
  localparam int BITS = 63 + 31 + 1 + 8;
  localparam logic [63:0] LIMIT = 64'd1 << 47;

  logic [BITS-9:0] product;
  logic [7:0] early_shift_q, shift_q;
  logic [2:0] odd_q;

  wide_multiplier #(.A(63), .B(31), .BITS(BITS - 8)) u_multiplier (
      .clk_i,
      .a_i      (t_i),
      .b_i      (mantissa_i),
      .addend_i ({BITS - 8{1'b0}}),
      .product_o(product)
  );

  always_ff @(posedge clk_i) {shift_q, early_shift_q, odd_q} <= {early_shift_q, shift_i, odd_q[1:0], odd_i};

  // Of the bits above the kept ones and below the half, the shift only asks whether there are any.
  logic [BITS-1:0] wide, from_point, magnitude;
  logic [63:0] whole_q;
  logic half_q, inexact_q, beyond_q, negative_q, up;

  assign wide = {product, 8'd0};
  assign from_point = {BITS{1'b1}} << shift_q;
  assign magnitude = wide ^ {BITS{wide[BITS-1]}};

  always_ff @(posedge clk_i) begin
    {whole_q, half_q} <= 65'($signed({wide, 1'b0}) >>> shift_q);
    inexact_q <= (BITS'(wide << 1) & ~from_point) != '0;
    beyond_q <= (magnitude & (from_point << 47)) != '0;
    negative_q <= wide[BITS-1];
  end

  assign up = half_q && (inexact_q || whole_q[0] != odd_q[2]);

  always_ff @(posedge clk_i) scaled_o <= !beyond_q || exact_i ? whole_q + 64'(up) : negative_q ? -LIMIT : LIMIT;
endmodule
