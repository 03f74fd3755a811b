// The scalar unit, which runs rtl/commands/rows.svh. It joins rows' totals into their states, or fills
// the tables of scalars and factors that a sweep then reads.
//
// start_i comes once rows_i holds the record. From the next cycle on it starts a row whenever the
// divider or the root unit could take one, unless it is held. A row's state comes 7 cycles after its
// start. done_o marks the cycle of the last write.
`include "checks.svh"

module row_unit (
    input logic clk_i,
    input logic rst_ni,

    input  engine_pkg::rows_t rows_i,
    input  logic              busy_i,  // from start_i through done_o
    input  logic              start_i,
    input  logic              hold_i,
    output logic              in_flight_o,
    output logic              done_o,

    output engine_pkg::vector_read_t  read_o,
    input  logic [127:0]              state_i,
    input  logic [  9:0]              element_i,
    output engine_pkg::vector_write_t write_o,

    // Each table answers a cycle later.
    input  logic [ 7:0] scalar_row_i,
    output logic [63:0] scalar_o,
    input  logic [ 7:0] factor_row_i,
    output logic [38:0] factor_o,
    output logic [ 7:0] total_row_o,
    input  logic [79:0] total_i
);
  localparam int B = engine_pkg::FIELD_BITS, BYTES = engine_pkg::VECTOR_BYTES;

  logic merges_q, roots_q, divides_q, norms_q, elements_q;

  always_ff @(posedge clk_i) begin
    merges_q <= rows_i.kind <= engine_pkg::ROW_SECOND_SUM;
    roots_q <= rows_i.kind == engine_pkg::ROW_ROOT || rows_i.kind == engine_pkg::ROW_DEVIATION;
    divides_q <= rows_i.kind >= engine_pkg::ROW_SHARE;
    norms_q <= rows_i.kind == engine_pkg::ROW_DEVIATION;
    elements_q <= rows_i.kind == engine_pkg::ROW_QUOTIENT;
  end

  // The rows, in turn.
  engine_pkg::index_t address_q, bytes, read_address_q, write_address;
  engine_pkg::element_t element_q;
  logic [9:1] started_q;  // a bit for each cycle since a row's start
  logic [7:0] row_q;
  logic [5:0] pause_q;
  logic walking_q, start, last, merged;

  assign bytes = elements_q ? B'(1) : B'(16);
  assign start = walking_q && !hold_i && pause_q == '0;
  assign last = row_q == rows_i.last;

  always_ff @(posedge clk_i) begin
    if (start_i) {address_q, row_q, pause_q} <= {rows_i.address, 14'd0};
    else if (start) begin
      {address_q, row_q} <= {address_q + bytes, row_q + 8'd1};
      pause_q <= roots_q ? 6'(64 / engine_pkg::ROOT_STAGES - 1) : divides_q ? 6'(32 / engine_pkg::DIVIDER_STAGES - 1) : '0;
    end else if (pause_q != '0 && !hold_i) pause_q <= pause_q - 6'd1;
    read_address_q <= address_q;
    element_q <= rst_ni && start ? rows_i.element : '0;
    walking_q <= rst_ni && (start_i || (walking_q && !(start && last)));
    started_q <= rst_ni ? {started_q[8:1], start} : '0;
  end

  assign read_o = {element_q, read_address_q, bytes};
  assign in_flight_o = started_q != '0;

  delay_line #(.WIDTH(8), .DEPTH(5)) u_total_row (.data_i(row_q), .data_o(total_row_o), .*);
  delay_line #(.WIDTH(B), .DEPTH(6)) u_write_address (.data_i(read_address_q), .data_o(write_address), .*);
  delay_line #(.DEPTH(9), .CLEAR(1'b1)) u_merged (.data_i(start && last && merges_q), .data_o(merged), .*);

  // A state and its total.
  logic [63:0] first, second;
  logic [79:0] total_q;
  logic [127:0] merged_q;
  logic arrives, takes_total;

  assign arrives = started_q[7];
  assign {second, first} = rows_i.fresh ? '0 : state_i;
  assign takes_total = rows_i.fresh || ($signed(total_q[63:0]) > $signed(state_i[63:0])) == (rows_i.kind == engine_pkg::ROW_MAXIMUM);

  always_ff @(posedge clk_i) begin
    total_q <= total_i;
    merged_q <= {second, takes_total ? total_q[63:0] : first};
    if (rows_i.kind == engine_pkg::ROW_FIRST_SUM) merged_q[63:0] <= first + total_q[63:0];
    if (rows_i.kind == engine_pkg::ROW_SECOND_SUM) {merged_q[15:0], merged_q[127:64], merged_q[63:16]} <= {{first[15:0], second} + total_q, first[63:16]};
  end

  assign write_o = {write_address, BYTES'({16{started_q[8] && merges_q}}), (BYTES * 8)'(merged_q)};

  // Roots and factors. Their clock stops between commands, and runs in a reset.
  logic [127:0] variance, radicand_q;
  logic [63:0] root, divisor_q, scalar_q, sum;
  logic [38:0] factor;
  logic [9:0] centred_q;
  logic slow_clk, has_variance, radicand_valid_q, root_valid, divisor_valid_q, scalar_valid_q, factor_valid, negative_q;

  clock_gate u_gate (.clk_i, .enable_i(busy_i || !rst_ni), .clk_o(slow_clk));

  assign sum = rows_i.long_squares ? 64'($signed(state_i[63:16])) : state_i[63:0];

  variance_unit u_variance (
      .clk_i     (slow_clk),
      .rows_i,
      .sum_i     (sum[48:0]),
      .squares_i ({rows_i.long_squares ? state_i[15:0] : 16'd0, state_i[127:64]}),
      .radicand_o(variance)
  );

  delay_line #(.DEPTH(4), .CLEAR(1'b1)) u_has_variance (.data_i(arrives && norms_q), .data_o(has_variance), .*);

  root_unit u_root (.clk_i(slow_clk), .rst_ni, .valid_i(radicand_valid_q), .radicand_i(radicand_q), .valid_o(root_valid), .root_o(root));

  // An element takes a cycle more than a state, for its zero point. Only an element may be 0.
  logic [63:0] divisor;

  assign divisor = norms_q ? root : state_i[127:64];

  always_ff @(posedge clk_i) begin
    radicand_q <= norms_q ? variance : {48'd0, state_i[127:64], 16'd0};
    centred_q <= element_i - rows_i.zero_point;
    divisor_q <= !elements_q ? divisor | 64'(divisor == '0) : centred_q[9] ? {54'd0, -centred_q} : 64'(centred_q);
    negative_q <= elements_q && centred_q[9];
    scalar_q <= norms_q ? -sum : roots_q ? root : state_i[63:0];

    radicand_valid_q <= roots_q && (norms_q ? has_variance : arrives);
    divisor_valid_q <= divides_q && (norms_q ? root_valid : elements_q ? started_q[8] : arrives);
    scalar_valid_q <= !merges_q && (roots_q && !norms_q ? root_valid : arrives);
    if (!rst_ni) {radicand_valid_q, divisor_valid_q, scalar_valid_q} <= '0;
  end

  reciprocal_unit u_reciprocal (
      .clk_i     (slow_clk),
      .rst_ni,
      .mantissa_i(rows_i.mantissa),
      .shift_i   (rows_i.shift),
      .finer_i   (norms_q),
      .valid_i   (divisor_valid_q),
      .divisor_i (divisor_q),
      .negative_i(negative_q),
      .valid_o   (factor_valid),
      .factor_o  (factor)
  );

  // The tables.
  logic [7:0] scalars_q, factors_q;

  always_ff @(posedge clk_i) begin
    scalars_q <= start_i ? '0 : scalars_q + 8'(scalar_valid_q);
    factors_q <= start_i ? '0 : factors_q + 8'(factor_valid);
  end

  table_macro #(.WIDTH(64), .DEPTH(engine_pkg::TABLE_ROWS)) u_scalars (
      .read_i(1'b1), .read_row_i(scalar_row_i), .data_o(scalar_o), .write_i(scalar_valid_q), .write_row_i(scalars_q), .data_i(scalar_q), .*
  );
  table_macro #(.WIDTH(39), .DEPTH(engine_pkg::TABLE_ROWS)) u_factors (
      .read_i(1'b1), .read_row_i(factor_row_i), .data_o(factor_o), .write_i(factor_valid), .write_row_i(factors_q), .data_i(factor), .*
  );

  assign done_o = merged || (divides_q ? factor_valid && factors_q == rows_i.last : scalar_valid_q && scalars_q == rows_i.last);

  `COVER(ARowComesInParts, arrives && !rows_i.fresh && rows_i.kind == engine_pkg::ROW_MAXIMUM)
  `COVER(ASmallestElement, arrives && rows_i.kind == engine_pkg::ROW_MINIMUM)
  `COVER(ARootIsAResult, root_valid && !norms_q)
  `COVER(SquaresPassSixtyFourBits, arrives && norms_q && rows_i.long_squares && state_i[15:0] != '0)
  `COVER(RowsAreHeld, walking_q && hold_i)
endmodule
