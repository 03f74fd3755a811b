// clamp(round((sum + bias) * mantissa / 2^shift) + zero point), ties to even, five cycles after the
// sum. The bias comes with its sum, and the factor one cycle later. planes_i and finish_i must not
// change while a sum is on its way.
//
// With planes_i the sum is 256 * high + low. The high part comes first, with high_i, and the low one
// in any later cycle, with valid_i. Each takes its bits of the bias, and the one multiplier in turn.
`include "checks.svh"

module scaling_lane (
    input logic clk_i,
    input logic rst_ni,

    input logic                valid_i,
    input logic                high_i,
    input logic [31:0]         sum_i,
    input logic [31:0]         bias_i,
    input logic                planes_i,
    input engine_pkg::factor_t factor_i,
    input engine_pkg::finish_t finish_i,

    output logic        valid_o,
    output logic [31:0] result_o
);
  localparam int PRODUCT = 32 + 8 + 31;

  logic [4:0] valid_q;
  logic [1:0] high_q;
  always_ff @(posedge clk_i) {valid_q, high_q} <= rst_ni ? {valid_q[3:0], valid_i, high_q[0], high_i} : '0;
  assign valid_o = valid_q[4];

  // 1. The bias.
  logic signed [31:0] value_q;
  always_ff @(posedge clk_i) begin
    value_q <= sum_i + (high_i ? {{8{bias_i[31]}}, bias_i[31:8]} : planes_i ? 32'(bias_i[7:0]) : bias_i);
  end

  // 2. The product with each byte of the mantissa. That with a negative value's sign bit is taken
  // off in the next stage, which leaves these multipliers without signs.
  logic [31:0] mantissa, correction_q;
  logic [4*39-1:0] parts_q;
  logic [6:0] early_shift_q, shift_q;
  logic adds_q;
  assign mantissa = {1'b0, factor_i.mantissa};
  always_ff @(posedge clk_i) begin
    for (int b = 0; b < 4; b++) parts_q[b*39+:39] <= 39'(value_q[30:0]) * 39'(mantissa[b*8+:8]);
    correction_q <= value_q[31] ? -mantissa : '0;
    early_shift_q <= factor_i.shift;
    adds_q <= planes_i && valid_q[0];
  end

  // 3. The whole product. That of a high part waits here for the low one.
  logic signed [PRODUCT-1:0] product_q;
  logic [PRODUCT-1:0] earlier;
  assign earlier = adds_q ? product_q << 8 : '0;
  always_ff @(posedge clk_i) begin
    if (valid_q[1] || high_q[1]) begin
      product_q <= PRODUCT'(parts_q[0+:39]) + (PRODUCT'(parts_q[39+:39]) << 8) + (PRODUCT'(parts_q[78+:39]) << 16) + (PRODUCT'(parts_q[117+:39]) << 24) + {{8{correction_q[31]}}, correction_q, 31'd0} + earlier;
    end
    shift_q <= early_shift_q;
  end

  // 4. The shift. Of the bits above the kept ones and below the half, it only asks whether there are any.
  logic [PRODUCT-1:0] from_point, magnitude;
  logic signed [31:0] whole_q;
  logic half_q, inexact_q, beyond_q, negative_q;
  assign from_point = {PRODUCT{1'b1}} << shift_q;
  assign magnitude = product_q ^ {PRODUCT{product_q[PRODUCT-1]}};
  always_ff @(posedge clk_i) begin
    {whole_q, half_q} <= 33'($signed({product_q, 1'b0}) >>> shift_q);
    inexact_q <= (PRODUCT'(product_q << 1) & ~from_point) != '0;
    beyond_q <= (magnitude & (from_point << 31)) != '0;
    negative_q <= product_q[PRODUCT-1];
  end

  // 5. Rounding, the zero point and the bounds. Rounding up reaches a bound at most, so the
  // comparisons need not wait for it.
  logic up, below, above;
  assign up = half_q && (inexact_q || whole_q[0]);
  assign below = beyond_q ? negative_q : whole_q < $signed(finish_i.low_lsbs);
  assign above = beyond_q ? !negative_q : whole_q >= $signed(finish_i.high_lsbs);
  always_ff @(posedge clk_i) begin
    result_o <= below ? finish_i.low : above ? finish_i.high : whole_q + 32'($signed(finish_i.zero_point)) + 32'(up);
  end

  logic rounding, unused;
  assign rounding = valid_q[3];
  assign unused = ^{rounding, finish_i.size};
  `COVER(ATieRoundsUpToEven, rounding && !below && !above && half_q && !inexact_q && up)
  `COVER(ATieRoundsDownToEven, rounding && !below && !above && half_q && !up)
  `COVER(AResultSaturatesHigh, rounding && above && !beyond_q)
  `COVER(AResultSaturatesLow, rounding && below && !beyond_q)
  `COVER(AResultIsFarAboveItsBounds, rounding && above && beyond_q)
  `COVER(AResultIsFarBelowItsBounds, rounding && below && beyond_q)
  `COVER(AShiftDropsTheWholeProduct, valid_q[2] && 32'(shift_q) >= PRODUCT && product_q[PRODUCT-1])
  `COVER(AProductPassesSixtyFourBits, valid_q[2] && magnitude[PRODUCT-1:63] != '0)
endmodule
