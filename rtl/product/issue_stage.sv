// Streams a pass's issues into the arrays, and says where their sums go.
//
// The channel is valid/ready, and a pass moves only in a cycle with run_i. Its issues begin in the
// cycle after it is taken. The next pass is taken in their last cycle; the next product's, `tail`
// cycles later. `issued_o` marks an issue's last cycle, and `finished_o` that of a command.
`include "checks.svh"

module issue_stage (
    input logic clk_i,
    input logic rst_ni,
    input logic run_i,

    input  logic              pass_valid_i,
    output logic              pass_ready_o,
    input  engine_pkg::pass_t pass_i,

    output logic issuing_o,
    output logic resting_o,      // in a tail
    output logic swap_is_far_o,  // the next weights would overtake the pass's first issue

    output engine_pkg::input_read_t  read_o,
    input  engine_pkg::input_words_t words_i,

    output logic                                                                 step_o,
    output logic                                                                 first_o,
    output engine_pkg::stored_t                                                  stored_o,
    output logic [engine_pkg::LANES*engine_pkg::INPUT_SLOTS*engine_pkg::ROWS*8-1:0] data_o,
    output logic [  engine_pkg::LANES*engine_pkg::INPUT_SLOTS*engine_pkg::ROWS-1:0] mask_o,

    output logic                     issued_o,
    output engine_pkg::destination_t destination_o,
    output logic                     finished_o
);
  localparam int B = engine_pkg::FIELD_BITS;
  localparam int C = engine_pkg::COLUMN_BITS;
  localparam int LANES = engine_pkg::LANES;
  localparam int SLOTS = engine_pkg::INPUT_SLOTS;
  localparam int SPAN = engine_pkg::SPAN;

  engine_pkg::pass_t pass_q;
  engine_pkg::issues_t next, issues;
  logic [B-1:0] cycles_q;  // of the issue or the tail, with this one
  logic [B-1:0] beyond_q;  // the reach beyond this issue, less 1
  logic [B-1:0] rows_q, images_q, top_q, span;
  logic first_q, last_cycle, row_ends, image_ends, pass_ends, rests, leaves, high_bytes;

  assign next = pass_i.product.issues;
  assign issues = pass_q.product.issues;
  assign span = pass_q.product.winograd ? B'(SPAN) : B'(1);
  assign last_cycle = cycles_q == 1;
  assign row_ends = beyond_q[B-1];
  assign image_ends = row_ends && rows_q <= span;
  assign pass_ends = image_ends && images_q == 1;
  assign high_bytes = images_q <= issues.high_images;
  assign rests = pass_q.ends_product && issues.tail != 0;
  assign leaves = last_cycle && (resting_o || (issuing_o && pass_ends && !rests));
  assign issued_o = run_i && issuing_o && last_cycle;
  assign finished_o = run_i && leaves && pass_q.ends_product && pass_q.product.last;
  assign pass_ready_o = run_i && (leaves || !(issuing_o || resting_o));
  assign swap_is_far_o = pass_valid_i && pass_ready_o ? next.cycles != 1 : issuing_o && first_q && cycles_q > 2;

  always_ff @(posedge clk_i) begin
    if (pass_ready_o) begin
      {issuing_o, resting_o, first_q} <= {pass_valid_i, 2'b01};
      pass_q <= pass_i;
      cycles_q <= next.cycles;
      beyond_q <= pass_i.reach + ~next.positions;
      rows_q <= next.rows;
      images_q <= next.images;
      top_q <= next.top;
    end else if (issued_o) begin
      {issuing_o, resting_o, first_q} <= {!pass_ends, pass_ends, 1'b0};
      cycles_q <= pass_ends ? issues.tail : issues.cycles;
      beyond_q <= row_ends ? pass_q.reach + ~issues.positions : beyond_q - issues.positions;
      if (row_ends) begin
        rows_q <= image_ends ? issues.rows : rows_q - span;
        top_q <= image_ends ? issues.top : top_q + issues.y_stride;
      end
      if (image_ends) images_q <= images_q - 1;
    end else if (run_i) begin
      cycles_q <= cycles_q - 1;
    end
    if (!rst_ni) {issuing_o, resting_o} <= '0;
  end

  // Each lane's position. A new row takes its bounds from the pass again.
  logic [B-1:0] input_jump, sum_jump, low_jump, high_jump, left_jump;
  logic [LANES*B-1:0] first_inputs, first_sums, row_lows, row_highs, row_outputs;
  logic [LANES*B-1:0] input_addresses, sum_addresses, lows, highs;
  logic [LANES*C-1:0] columns;
  logic [LANES*SPAN-1:0] places;
  logic [LANES-1:0] live;

  assign input_jump = image_ends ? issues.input_image_jump : row_ends ? issues.input_y_jump : issues.x_jump.input_address;
  assign sum_jump = image_ends ? issues.sum_image_jump : row_ends ? issues.sum_y_jump : issues.x_jump.sum_address;
  assign {low_jump, high_jump, left_jump} = {issues.x_jump.low, issues.x_jump.high, issues.x_jump.outputs_left};
  assign {first_inputs, first_sums} = {pass_i.lanes.input_addresses, pass_i.lanes.sum_addresses};
  assign {row_lows, row_highs, row_outputs} = pass_ready_o ? {pass_i.lanes.lows, pass_i.lanes.highs, pass_i.lanes.outputs_left} : {pass_q.lanes.lows, pass_q.lanes.highs, pass_q.lanes.outputs_left};
  assign columns = pass_q.lanes.columns;

  for (genvar l = 0; l < LANES; l++) begin : g_lane
    logic [B-1:0] input_q, sum_q, low_q, high_q, left_q;

    always_ff @(posedge clk_i) begin
      if (pass_ready_o) {input_q, sum_q} <= {first_inputs[l*B+:B], first_sums[l*B+:B]};
      else if (issued_o) {input_q, sum_q} <= {input_q + input_jump, sum_q + sum_jump};
      if (pass_ready_o || (issued_o && row_ends)) {low_q, high_q, left_q} <= {row_lows[l*B+:B], row_highs[l*B+:B], row_outputs[l*B+:B]};
      else if (issued_o) {low_q, high_q, left_q} <= {low_q + low_jump, high_q + high_jump, left_q + left_jump};
    end
    assign {input_addresses[l*B+:B], sum_addresses[l*B+:B], lows[l*B+:B], highs[l*B+:B]} = {input_q, sum_q, low_q, high_q};
    for (genvar x = 0; x < SPAN; x++) begin : g_place
      assign places[l*SPAN+x] = $signed(left_q) > $signed(B'(x)) && B'(x) < span;
    end
    assign live[l] = places[l*SPAN] && columns[l*C+:C] != '0;
  end

  logic [SPAN-1:0] rows;
  for (genvar y = 0; y < SPAN; y++) begin : g_row
    assign rows[y] = B'(y) < rows_q && B'(y) < span;
  end
  assign destination_o = {pass_q.overwrite, issues.sum_phases, rows, places, columns, sum_addresses};

  // A slot in the padding above the input compares as one far below it.
  logic [SLOTS*B-1:0] depths;
  logic [B-1:0] input_rows;
  logic [SLOTS-1:0] in_input, phase_slots;
  logic [LANES-1:0] phase_lanes;

  assign depths = pass_q.slots.depths;
  assign input_rows = issues.input_rows;
  for (genvar s = 0; s < SLOTS; s++) begin : g_slot
    assign in_input[s] = top_q + depths[s*B+:B] < input_rows;
  end

  phase_counter #(.LANES(LANES), .SLOTS(SLOTS)) u_phases (
      .clk_i,
      .phases_i (issues.input_phases),
      .restart_i(pass_ready_o || issued_o),
      .step_i   (run_i),
      .lanes_o  (phase_lanes),
      .slots_o  (phase_slots)
  );

  logic [engine_pkg::INPUT_MACROS-1:0] enables;
  logic [engine_pkg::INPUT_MACROS*engine_pkg::INPUT_ROW_BITS-1:0] macro_rows;

  operand_gather #(
      .SLOTS(SLOTS), .MACROS(engine_pkg::INPUT_MACROS), .ROW_BITS(engine_pkg::INPUT_ROW_BITS), .TAG_BITS(1 + 9)
  ) u_gather (
      .lanes_i    (run_i && issuing_o ? live & phase_lanes : {LANES{1'b0}}),
      .addresses_i(input_addresses),
      .lows_i     (lows),
      .highs_i    (highs),
      .slots_i    (in_input & phase_slots),
      .offsets_i  (pass_q.slots.input_offsets),
      .places_i   (pass_q.slots.places),
      .lengths_i  (pass_q.slots.input_lengths),
      .ends_i     (issued_o),
      .tag_i      ({first_q, high_bytes ? pass_q.product.high_inputs : pass_q.product.inputs}),
      .enables_o  (enables),
      .rows_o     (macro_rows),
      .valid_o    (step_o),
      .tag_o      ({first_o, stored_o}),
      .*
  );
  assign read_o = {enables, macro_rows};

  logic unused;
  assign unused = ^{pass_q, next, issues};

  `COVER(PassOfOneIssue, issued_o && first_q && pass_ends)
  `COVER(RaggedEndOfARow, issued_o && !places[(LANES-1)*SPAN])
  `COVER(Padding, issued_o && top_q[B-1])
  `COVER(SeveralImages, issued_o && image_ends && !pass_ends)
  `COVER(WinogradEdgeTile, issued_o && pass_q.product.winograd && !rows[SPAN-1])
  `COVER(InputLanesComeInPhases, issuing_o && !phase_lanes[0] && (live & phase_lanes) != '0)
  `COVER(InputSlotsComeInPhases, issuing_o && !phase_slots[0])
  `COVER(AProductRestsForItsSums, resting_o && pass_valid_i)
  `COVER(HighBytesOfInt16, issued_o && high_bytes)
  `COVER(UnsignedInputs, step_o && !stored_o.is_signed)
endmodule
