// One lane of the vector unit: the arithmetic of a step of rtl/commands/sweep.svh, and the registers
// between steps. It never stalls, and knows nothing of which beats count, but for their last stage.
//
//   stage  3-8        8       9-11        11-15    15     16       17       18
//          lookup  →  pick  → multiply  → scale  → join → offset → bounds → registers
//
// Each register has its own macro, as each is read in another stage.
module vector_lane #(
    parameter int BITS = engine_pkg::FIELD_BITS
) (
    input logic clk_i,

    input engine_pkg::lane_control_t control_i,
    input logic [BITS-1:0]           number_i,   // of the lane
    input logic [63:0]               element_i,  // in stage 8
    input logic                      active_i,   // in stage 18

    output logic [63:0] result_o  // in stage 18
);
  localparam int DEPTH = engine_pkg::GROUP + 1;

  engine_pkg::lane_control_t c;
  engine_pkg::targets_t writes;
  logic [63:0] argument, value, partner;
  logic [38:0] factor;

  assign c = control_i;
  assign writes = active_i ? c.targets18 : '0;

  table_macro #(.WIDTH(64), .DEPTH(DEPTH)) u_arguments (
      .read_i(1'b1), .read_row_i(c.argument_item3), .data_o(argument), .write_i(writes.argument), .write_row_i(c.item18), .data_i(result_o), .*
  );
  table_macro #(.WIDTH(64), .DEPTH(DEPTH)) u_values (
      .read_i(1'b1), .read_row_i(c.value_item6), .data_o(value), .write_i(writes.value), .write_row_i(c.item18), .data_i(result_o), .*
  );
  table_macro #(.WIDTH(39), .DEPTH(DEPTH)) u_factors (
      .read_i(1'b1), .read_row_i(c.factor_item9), .data_o(factor), .write_i(writes.factor), .write_row_i(c.item18), .data_i(result_o[38:0]), .*
  );
  table_macro #(.WIDTH(64), .DEPTH(DEPTH)) u_partners (
      .read_i(1'b1), .read_row_i(c.partner_item13), .data_o(partner), .write_i(writes.partner), .write_row_i(c.item18), .data_i(result_o), .*
  );

  logic [32:0] found_left, found_right;
  logic [42:0] found_addend;
  logic [5:0] found_shift, found_shift10;
  logic odd, odd11;

  function_lookup u_lookup (
      .clk_i,
      .argument_i(argument),
      .lookup6_i (c.lookup6),
      .lookup7_i (c.lookup7),
      .write_i   (writes.entries),
      .pair_i    (c.entry18),
      .entries_i (result_o[31:0]),
      .left_o    (found_left),
      .right_o   (found_right),
      .addend_o  (found_addend),
      .shift_o   (found_shift),
      .odd_o     (odd)
  );

  // 8. The terms of t.
  logic [63:0] value8_q, addend_q, t;
  logic [32:0] operand, left_q, right_q;

  assign operand = 33'($signed(element_i[31:0] + (c.front8.biased ? value8_q[31:0] : c.less_zero_point8)));

  always_ff @(posedge clk_i) begin
    value8_q <= value;
    case (c.front8.left)
      engine_pkg::LEFT_COUNTER: left_q <= 33'(c.counter8);
      engine_pkg::LEFT_COLUMN: left_q <= 33'(BITS'(c.counter8 + number_i));
      engine_pkg::LEFT_OPERAND: left_q <= operand;
      default: left_q <= found_left;
    endcase
    case (c.front8.right)
      engine_pkg::RIGHT_GAIN: right_q <= 33'($signed(c.front8.gain));
      engine_pkg::RIGHT_OPERAND: right_q <= operand;
      engine_pkg::RIGHT_VALUE: right_q <= value8_q[32:0];
      default: right_q <= 33'(c.fraction8);
    endcase
    case (c.front8.addend)
      engine_pkg::ADDEND_NONE: addend_q <= '0;
      engine_pkg::ADDEND_VALUE: addend_q <= value8_q;
      engine_pkg::ADDEND_ELEMENT: addend_q <= element_i;
      default: addend_q <= c.scalar8;
    endcase
    if (c.front8.lookup != engine_pkg::LOOKUP_NONE) {left_q, right_q, addend_q} <= {found_left, found_right, 64'($signed(found_addend))};
  end

  wide_multiplier u_multiplier (.clk_i, .a_i(left_q), .b_i(right_q), .addend_i(addend_q), .product_o(t));

  // 10. Its factor.
  logic [31:0] mantissa_q;
  logic [7:0] shift_q;
  logic [63:0] scaled;

  delay_line #(.WIDTH(6), .DEPTH(2)) u_shift (.clk_i, .rst_ni(1'b1), .data_i(found_shift), .data_o(found_shift10));
  delay_line #(.DEPTH(3)) u_odd (.clk_i, .rst_ni(1'b1), .data_i(odd), .data_o(odd11));

  always_ff @(posedge clk_i) begin
    mantissa_q <= c.scale10 == engine_pkg::SCALE_FACTOR || c.scale10 == engine_pkg::SCALE_MANTISSA ? factor[31:0] : c.mantissa10;
    shift_q <= c.shift10 + (c.scale10 == engine_pkg::SCALE_FACTOR ? 8'(factor[38:32]) : 8'(found_shift10));
  end

  lane_scaler u_scaler (.clk_i, .t_i(t), .mantissa_i(mantissa_q), .shift_i(shift_q), .odd_i(odd11), .exact_i(c.exact14), .scaled_o(scaled));

  // 15. The partner. The joined value stays until the next beat, which may take it as its own.
  logic [63:0] partner15_q, other, joined_q;
  logic takes_other;

  assign other = c.partner15 == engine_pkg::PARTNER_PREVIOUS ? joined_q : partner15_q;
  assign takes_other = ($signed(other) > $signed(scaled)) == (c.joining15 == engine_pkg::JOINING_MAXIMUM);

  always_ff @(posedge clk_i) begin
    partner15_q <= partner;
    if (c.valid15) begin
      if (c.partner15 == engine_pkg::PARTNER_NONE) joined_q <= scaled;
      else if (c.joining15 == engine_pkg::JOINING_SUM) joined_q <= scaled + other;
      else joined_q <= takes_other ? other : scaled;
    end
  end

  // 16. The offset. Meanwhile a ROM has attention's weight at the start of each 256th of an octave,
  // and the last place there before it drops by one.
  logic [63:0] offset_q;
  logic [7:0] weight, last_place;
  logic up, weighs_something_q;

  assign up = c.drops_byte16 && joined_q[7] && (joined_q[6:0] != '0 || joined_q[8]);

  function_rom #(.WIDTH(16), .DEPTH(9 * 256), .CONTENTS(engine_pkg::ATTENTION_WEIGHTS)) u_weights (
      .clk_i,
      .index_i(joined_q[19:8]),
      .entry_o({weight, last_place})
  );

  always_ff @(posedge clk_i) begin
    offset_q <= (c.drops_byte16 ? 64'($signed(joined_q[63:8])) : joined_q) + 64'($signed(c.offset16)) + 64'(up);
    weighs_something_q <= joined_q[63:16] < 48'd9;
  end

  // 17. The bounds.
  logic [63:0] low, high;

  assign {low, high} = {64'($signed(c.low17)), 64'($signed(c.high17))};

  always_ff @(posedge clk_i) begin
    if (c.weighs17) result_o <= weighs_something_q ? {56'd0, weight - 8'(offset_q[7:0] > last_place)} : '0;
    else if (c.bounded17 && $signed(offset_q) < $signed(low)) result_o <= low;
    else result_o <= c.bounded17 && $signed(offset_q) > $signed(high) ? high : offset_q;
  end

  logic unused;
  assign unused = ^{c, writes};
endmodule
