// A lane's tables. Each turns an argument into left * right + addend, for the lane's multiplier to
// work out. The argument comes in stage 4, and those leave in stage 8. Without a lookup, `left` is
// the argument. The step before has brought it within the table's range.
module function_lookup (
    input logic clk_i,

    input logic [63:0]              argument_i,
    input engine_pkg::lookup_code_t lookup6_i,
    input engine_pkg::lookup_code_t lookup7_i,

    // Two neighbouring entries of the lane's own table.
    input logic        write_i,
    input logic [ 6:0] pair_i,
    input logic [31:0] entries_i,

    output logic [32:0] left_o,
    output logic [32:0] right_o,
    output logic [42:0] addend_o,  // signed
    output logic [ 5:0] shift_o,   // more than the step's
    output logic        odd_o      // a tie goes to the odd neighbour
);
  // 5 and 6. For a logarithm: the argument's leading one, and the 24 bits below it.
  logic [63:0] argument5_q;
  logic [32:0] argument6_q, argument7_q;
  logic [23:0] mantissa6_q;
  logic [15:0] rest7_q;
  logic [5:0] leading, leading5_q, leading6_q, leading7_q;

  leading_one u_leading (.value_i(argument_i), .place_o(leading));

  always_ff @(posedge clk_i) begin
    {argument5_q, leading5_q} <= {argument_i, leading};
    {argument6_q, leading6_q} <= {argument5_q[32:0], leading5_q};
    mantissa6_q <= 24'({argument5_q, 24'd0} >> leading5_q);
    {argument7_q, leading7_q, rest7_q} <= {argument6_q, leading6_q, mantissa6_q[15:0]};
  end

  // 7. The entries. An interpolated ROM has each with its slope.
  logic [31:0] coarse, fine;
  logic [27:0] normal;
  logic [19:0] normal_slope, logarithm;
  logic [15:0] logarithm_slope, even, odd;
  logic [7:0] entry;

  function_rom #(.WIDTH(32), .DEPTH(256), .CONTENTS(engine_pkg::COARSE_POWERS)) u_coarse (.index_i(argument6_q[15:8]), .entry_o(coarse), .*);
  function_rom #(.WIDTH(32), .DEPTH(256), .CONTENTS(engine_pkg::FINE_POWERS)) u_fine (.index_i(argument6_q[7:0]), .entry_o(fine), .*);
  function_rom #(.WIDTH(48), .DEPTH(1025), .CONTENTS(engine_pkg::NORMAL)) u_normal (.index_i(argument6_q[20:10]), .entry_o({normal, normal_slope}), .*);
  function_rom #(.WIDTH(36), .DEPTH(256), .CONTENTS(engine_pkg::LOGARITHMS)) u_logarithm (.index_i(mantissa6_q[23:16]), .entry_o({logarithm, logarithm_slope}), .*);

  assign entry = lookup6_i == engine_pkg::LOOKUP_ENTRY ? argument6_q[7:0] : argument6_q[15:8];

  table_macro #(.WIDTH(16), .DEPTH(128)) u_even (
      .read_i(1'b1), .read_row_i(entry[7:1] + 7'(entry[0])), .data_o(even), .write_row_i(pair_i), .data_i(entries_i[15:0]), .*
  );
  table_macro #(.WIDTH(16), .DEPTH(128)) u_odd (
      .read_i(1'b1), .read_row_i(entry[7:1]), .data_o(odd), .write_row_i(pair_i), .data_i(entries_i[31:16]), .*
  );

  // 8. From an odd entry the table's slope is even less odd, so the fraction changes its sign.
  logic from_odd_q;
  logic [16:0] rise;
  logic [32:0] fraction;

  always_ff @(posedge clk_i) from_odd_q <= entry[0];

  assign rise = {odd[15], odd} - {even[15], even};
  assign fraction = lookup7_i == engine_pkg::LOOKUP_ENTRY ? '0 : 33'(argument7_q[7:0]);

  always_ff @(posedge clk_i) begin
    {left_o, right_o, addend_o, shift_o, odd_o} <= {argument7_q, 83'd0};
    case (lookup7_i)
      engine_pkg::LOOKUP_ENTRY, engine_pkg::LOOKUP_BLEND: begin
        {left_o, right_o} <= {33'($signed(rise)), from_odd_q ? -fraction : fraction};
        addend_o <= {35'($signed(from_odd_q ? odd : even)), 8'd0};
      end
      engine_pkg::LOOKUP_NORMAL: begin
        // The rise alone is rounded to even, before the entry is added.
        {left_o, right_o} <= {33'(normal_slope), 33'(argument7_q[9:0])};
        {addend_o, odd_o} <= {5'd0, normal, 10'd0, normal[0]};
      end
      engine_pkg::LOOKUP_POWER: {left_o, right_o, shift_o} <= {33'(coarse), 33'(fine), argument7_q[21:16]};
      engine_pkg::LOOKUP_LOGARITHM: {left_o, right_o, addend_o} <= {33'(logarithm_slope), 33'(rest7_q), 1'b0, leading7_q, logarithm, 16'd0};
      default: ;
    endcase
  end
endmodule
