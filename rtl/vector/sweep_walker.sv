// Counts through the items of a sweep. It can go back to the item at which it was last marked.
module sweep_walker (
    input logic clk_i,

    input engine_pkg::sweep_t sweep_i,
    input logic               start_i,    // to the first item, which it marks
    input logic               advance_i,  // to the next
    input logic               mark_i,     // with advance_i: marks that one
    input logic               back_i,

    output engine_pkg::streams_t at_o,
    output engine_pkg::index_t   drift_o,
    output logic [15:0]          fraction_o,     // its top bits
    output logic                 opens_loop_o,   // of loop0
    output logic                 closes_loop_o,
    output logic                 last_o
);
  localparam int LOOPS = 4, STREAMS = 6, B = engine_pkg::FIELD_BITS;
  localparam int AT_BITS = STREAMS * B, LOOP_BITS = B + AT_BITS;

  // Where a walk stands: for each loop its steps that are left, and the streams as this one began.
  localparam int PLACE_BITS = LOOPS * LOOP_BITS + 40 + B + 1;

  logic [LOOPS*LOOP_BITS-1:0] loops, counts, first_counts, next_counts;
  logic [PLACE_BITS-1:0] place_q, marked_q, first, next;
  logic [LOOPS*AT_BITS-1:0] stepped;
  logic [LOOPS-1:0] at_last, moves;
  logic [AT_BITS-1:0] next_at;
  logic [39:0] fraction;

  assign loops = {sweep_i.loop3, sweep_i.loop2, sweep_i.loop1, sweep_i.loop0};
  assign {counts, fraction, drift_o, opens_loop_o} = place_q;

  for (genvar l = 0; l < LOOPS; l++) begin : g_loop
    localparam logic [LOOPS-1:0] INNER = (1 << l) - 1;

    logic [B-1:0] left, last;
    logic [AT_BITS-1:0] began, stride;
    logic inner_end;

    assign {left, began} = counts[l*LOOP_BITS+:LOOP_BITS];
    assign {last, stride} = loops[l*LOOP_BITS+:LOOP_BITS];
    assign at_last[l] = left == '0;
    assign inner_end = (at_last & INNER) == INNER;
    assign moves[l] = inner_end && !at_last[l];

    for (genvar s = 0; s < STREAMS; s++) begin : g_stream
      assign stepped[l*AT_BITS+s*B+:B] = began[s*B+:B] + stride[s*B+:B];
    end

    assign first_counts[l*LOOP_BITS+:LOOP_BITS] = {last, sweep_i.start};
    assign next_counts[l*LOOP_BITS+:LOOP_BITS] = !inner_end ? {left, began} : {at_last[l] ? last : left - 1'b1, next_at};
  end

  always_comb begin
    next_at = '0;
    for (int l = 0; l < LOOPS; l++) next_at = next_at | (moves[l] ? stepped[l*AT_BITS+:AT_BITS] : '0);
  end

  // Only a sweep of two loops has a fraction.
  logic [39:0] next_fraction;
  logic overflows;

  assign {overflows, next_fraction} = {1'b0, fraction} + {1'b0, sweep_i.fraction.step};
  assign first = {first_counts, sweep_i.fraction.first, {B{1'b0}}, 1'b1};
  assign next = {next_counts, at_last[0] ? next_fraction : fraction, at_last[0] && overflows ? drift_o + sweep_i.fraction.carry : drift_o, at_last[0]};

  always_ff @(posedge clk_i) begin
    if (start_i || back_i) place_q <= start_i ? first : marked_q;
    else if (advance_i) place_q <= next;
    if (start_i || mark_i) marked_q <= start_i ? first : next;
  end

  assign at_o = counts[0+:AT_BITS];
  assign fraction_o = fraction[39:24];
  assign closes_loop_o = at_last[0];
  assign last_o = &at_last;

  logic unused;
  assign unused = ^sweep_i;
endmodule
