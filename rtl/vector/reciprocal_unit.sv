// mantissa / 2^shift over a divisor, as a mantissa of 31 bits and a shift, 40 cycles later. It is
// Multiplier::divided_by, bit for bit: the quotient is cut 64 bits after the point, or with
// `finer` 70, and then rounded to even. A divisor of 0 gives the largest factor.
//
// The 32 bits of a quotient are found in DIVIDER_STAGES stages, so divisors must be 32 / that many
// cycles apart. The numerator must not change while one is on its way.
`include "checks.svh"

module reciprocal_unit (
    input logic clk_i,
    input logic rst_ni,

    input logic [30:0] mantissa_i,
    input logic [ 7:0] shift_i,  // signed
    input logic        finer_i,

    input logic        valid_i,
    input logic [63:0] divisor_i,
    input logic        negative_i,  // the mantissa changes its sign

    output logic        valid_o,
    output logic [38:0] factor_o  // the shift, above the mantissa
);
  localparam int STAGES = engine_pkg::DIVIDER_STAGES, TURNS = 32 / STAGES;

  // 1 to 3. The divisor moves up to bit 63, and the numerator so that their ratio is from 1 up to 2.
  logic [63:0] divisor_q, normal_q, ready_divisor_q, numerator;
  logic [64:0] ready_rest_q;
  logic [6:0] exponent_q;  // signed
  logic [5:0] leading, zeros_q, normal_zeros_q;
  logic smaller, ready;

  leading_one u_leading (.value_i(divisor_i), .place_o(leading));

  assign numerator = {mantissa_i, 33'd0};
  assign smaller = numerator < normal_q;

  always_ff @(posedge clk_i) begin
    {divisor_q, zeros_q} <= {divisor_i, ~leading};
    {normal_q, normal_zeros_q} <= {divisor_q << zeros_q, zeros_q};
    {ready_divisor_q, ready_rest_q} <= {normal_q, smaller ? {numerator, 1'b0} : {1'b0, numerator}};
    exponent_q <= smaller ? 7'(normal_zeros_q) - 7'd1 : 7'(normal_zeros_q);
  end

  delay_line #(.DEPTH(3), .CLEAR(1'b1)) u_ready (.data_i(valid_i), .data_o(ready), .*);

  // 4 to 35. A stage takes a division over, and finds a bit in each cycle.
  localparam int STATE_BITS = 64 + 65 + 32 + 7;

  wire [STATE_BITS-1:0] states[STAGES+1]  /* verilator split_var */;
  wire arrives[STAGES+1]  /* verilator split_var */;

  assign {states[0], arrives[0]} = {ready_divisor_q, ready_rest_q, 32'd0, exponent_q, ready};

  for (genvar s = 0; s < STAGES; s++) begin : g_stage
    logic [STATE_BITS-1:0] state_q;
    logic [63:0] divisor;
    logic [64:0] rest;
    logic [65:0] less;
    logic [31:0] bits;
    logic [6:0] exponent;
    logic leaves, unused;

    assign {divisor, rest, bits, exponent} = arrives[s] || TURNS == 1 ? states[s] : state_q;
    assign less = {1'b0, rest} - {2'b00, divisor};

    always_ff @(posedge clk_i) state_q <= {divisor, less[65] ? rest[63:0] : less[63:0], 1'b0, bits[30:0], !less[65], exponent};

    delay_line #(.DEPTH(TURNS), .CLEAR(1'b1)) u_turns (.data_i(arrives[s]), .data_o(leaves), .*);

    assign {states[s+1], arrives[s+1]} = {state_q, leaves};
    assign unused = bits[31] ^ less[64];
  end

  // 36 to 38. The further bits of the cut quotient are not all 0, if the rest exceeds this bound.
  logic [63:0] divisor, rest, below_q, bound_q, rest36_q, rest37_q;
  logic [31:0] bits, bits36_q, bits37_q;
  logic [30:0] truncated_q;
  logic [6:0] exponent, further_q;
  logic [9:0] shift36_q, shift37_q, shift38_q;  // signed
  logic up_q, unused_bit, by_zero, negative;

  assign {divisor, rest, unused_bit, bits, exponent} = states[STAGES];

  always_ff @(posedge clk_i) begin
    {below_q, rest36_q, bits36_q} <= {divisor - 64'd1, rest, bits};
    further_q <= exponent + (finer_i ? 7'd6 : 7'd0);
    shift36_q <= 10'($signed(shift_i)) + 10'd63 - 10'($signed(exponent));
    {bound_q, rest37_q, bits37_q, shift37_q} <= {below_q >> further_q, rest36_q, bits36_q, shift36_q};
    {truncated_q, shift38_q} <= {bits37_q[31:1], shift37_q};
    up_q <= bits37_q[0] && (bits37_q[1] || rest37_q > bound_q);
  end

  // 39 and 40. The rounding may carry out of the mantissa. A shift of 120 already leaves nothing.
  logic [30:0] rounded, mantissa_q;
  logic [9:0] shift;
  logic [6:0] shift_q;
  logic carries;

  delay_line #(.DEPTH(38)) u_by_zero (.data_i(divisor_i == '0), .data_o(by_zero), .*);
  delay_line #(.DEPTH(39)) u_negative (.data_i(negative_i), .data_o(negative), .*);
  delay_line #(.DEPTH(5), .CLEAR(1'b1)) u_valid (.data_i(arrives[STAGES]), .data_o(valid_o), .*);

  assign carries = up_q && truncated_q == '1;
  assign rounded = carries ? 31'd1 << 30 : truncated_q + 31'(up_q);
  assign shift = carries ? shift38_q - 10'd1 : shift38_q;

  always_ff @(posedge clk_i) begin
    if (by_zero || $signed(shift) < 0) {mantissa_q, shift_q} <= {{31{1'b1}}, 7'd0};
    else {mantissa_q, shift_q} <= {rounded, shift > 10'd120 ? 7'd120 : shift[6:0]};
    factor_o <= {shift_q, negative ? -{1'b0, mantissa_q} : {1'b0, mantissa_q}};
  end

  `COVER(ADivisionByZero, valid_i && divisor_i == '0)
  `COVER(ANegativeDivisor, valid_i && negative_i)
endmodule
