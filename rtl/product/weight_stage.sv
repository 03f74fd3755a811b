// Loads a pass's weights into the arrays' shadow registers, a column a beat, last column first. A column
// of int4 weights has a beat for its groups before its own.
//
// Both channels are valid/ready, and a pass moves only in a cycle with run_i. Its beats begin in
// the cycle after it is taken. It is offered on from their last cycle, or PASS_CYCLES after it was
// taken if that is later.
`include "checks.svh"

module weight_stage (
    input logic clk_i,
    input logic rst_ni,
    input logic run_i,

    input  logic              pass_valid_i,
    output logic              pass_ready_o,
    input  engine_pkg::pass_t pass_i,

    output logic              loaded_valid_o,
    input  logic              loaded_ready_i,
    output engine_pkg::pass_t loaded_o,
    output logic              busy_o,

    output engine_pkg::weight_read_t  read_o,
    input  engine_pkg::weight_words_t words_i,

    output logic                                                                  load_o,
    output logic [                                   engine_pkg::COLUMN_BITS-1:0] column_o,
    output engine_pkg::stored_t                                                   stored_o,
    output logic [engine_pkg::LANES*engine_pkg::WEIGHT_SLOTS*engine_pkg::ROWS*8-1:0] data_o,
    output logic [  engine_pkg::LANES*engine_pkg::WEIGHT_SLOTS*engine_pkg::ROWS-1:0] mask_o
);
  localparam int B = engine_pkg::FIELD_BITS;
  localparam int C = engine_pkg::COLUMN_BITS;
  localparam int L = engine_pkg::LENGTH_BITS;
  localparam int ROWS = engine_pkg::ROWS;
  localparam int LANES = engine_pkg::LANES;
  localparam int SLOTS = engine_pkg::WEIGHT_SLOTS;
  localparam int CYCLES = engine_pkg::PASS_CYCLES;

  engine_pkg::columns_t next, columns;
  engine_pkg::groups_t groups;
  logic [CYCLES-2:0] early_q;  // a bit for each cycle that the pass must still stay
  logic [B-1:0] cycles_q;  // of the beat, with this one
  logic [C-1:0] column_q, group_filters_q;
  logic [B-1:0] low_q, jump;
  logic loading_q, reading_groups_q, int4, read_ends, beat_ends, group_ends, last_beat;

  assign next = pass_i.product.columns;
  assign columns = loaded_o.product.columns;
  assign groups = loaded_o.product.groups;
  assign int4 = loaded_o.product.reduction.int4;
  assign read_ends = loading_q && cycles_q == 1;
  assign beat_ends = read_ends && !reading_groups_q;
  assign last_beat = beat_ends && column_q == 0;
  assign group_ends = group_filters_q == 1;
  assign jump = group_ends ? columns.group_jump : columns.column_jump;
  assign loaded_valid_o = busy_o && !early_q[0] && (!loading_q || last_beat);
  assign pass_ready_o = run_i && (!busy_o || (loaded_valid_o && loaded_ready_i));

  always_ff @(posedge clk_i) begin
    if (pass_ready_o) begin
      {busy_o, loading_q} <= {2{pass_valid_i}};
      loaded_o <= pass_i;
      early_q <= '1;
      reading_groups_q <= pass_i.product.reduction.int4;
      cycles_q <= pass_i.product.reduction.int4 ? pass_i.product.groups.cycles : next.cycles;
      column_q <= C'(next.beats) - 1;
      group_filters_q <= C'(next.group_filters);
      low_q <= next.low;
    end else if (run_i) begin
      early_q <= early_q >> 1;
      cycles_q <= !read_ends ? cycles_q - 1 : int4 && beat_ends ? groups.cycles : columns.cycles;
      if (read_ends) reading_groups_q <= int4 && beat_ends;
      if (beat_ends) begin
        loading_q <= !last_beat;
        column_q <= column_q - 1;
        group_filters_q <= group_ends ? C'(columns.group_filters) : group_filters_q - 1;
        if (group_ends) low_q <= low_q - columns.width;
      end
    end
    if (!rst_ni) {busy_o, loading_q} <= '0;
  end

  logic [LANES*B-1:0] first_addresses, addresses;
  logic [LANES*C-1:0] lane_columns;
  logic [SLOTS*B-1:0] places, channels, offsets;
  logic [SLOTS*L-1:0] slot_channels, lengths;
  logic [SLOTS-1:0] odd;
  logic [LANES-1:0] live, phase_lanes;
  logic [SLOTS-1:0] phase_slots;
  logic paired;

  assign first_addresses = pass_i.lanes.weight_addresses;
  assign lane_columns = loaded_o.lanes.columns;
  assign paired = engine_pkg::AHEAD != 0 && loaded_o.product.winograd;
  for (genvar l = 0; l < LANES; l++) begin : g_lane
    logic [B-1:0] address_q;

    always_ff @(posedge clk_i) begin
      if (pass_ready_o) address_q <= first_addresses[l*B+:B];
      else if (run_i && beat_ends) address_q <= address_q + jump;
    end
    assign addresses[l*B+:B] = address_q + (reading_groups_q ? groups.offset : '0);
    assign live[l] = column_q < lane_columns[l*C+:C];
  end
  // The walker gives a slot of int4 weights the offset and the length that int8 would have.
  assign channels = loaded_o.slots.weight_offsets;
  assign slot_channels = loaded_o.slots.weight_lengths;
  for (genvar s = 0; s < SLOTS; s++) begin : g_slot
    logic [B-1:0] first;
    logic [L-1:0] count;
    assign {first, count} = {channels[s*B+:B], slot_channels[s*L+:L]};
    assign places[s*B+:B] = paired ? B'(s % 2 * ROWS) : '0;
    assign offsets[s*B+:B] = reading_groups_q ? first >> 5 >> groups.shift : int4 ? first >> 1 : first;
    assign lengths[s*L+:L] = reading_groups_q ? L'(count != '0) : int4 ? (count >> 1) + L'(count[0]) : count;
    assign odd[s] = engine_pkg::INT4_ROWS == 1 && first[0];
  end

  phase_counter #(.LANES(LANES), .SLOTS(SLOTS)) u_phases (
      .clk_i,
      .phases_i (reading_groups_q ? groups.phases : columns.phases),
      .restart_i(pass_ready_o || (run_i && read_ends)),
      .step_i   (run_i),
      .lanes_o  (phase_lanes),
      .slots_o  (phase_slots)
  );

  logic [engine_pkg::WEIGHT_MACROS-1:0] enables;
  logic [engine_pkg::WEIGHT_MACROS*engine_pkg::WEIGHT_ROW_BITS-1:0] rows;

  logic [LANES*SLOTS*ROWS*8-1:0] data;
  logic [LANES*SLOTS*ROWS-1:0] mask;
  logic [SLOTS-1:0] got_odd;
  logic got, got_int4, got_groups;
  operand_gather #(
      .SLOTS(SLOTS), .MACROS(engine_pkg::WEIGHT_MACROS), .ROW_BITS(engine_pkg::WEIGHT_ROW_BITS), .TAG_BITS(C + 9 + 2 + SLOTS)
  ) u_gather (
      .lanes_i    (run_i && loading_q ? live & phase_lanes : {LANES{1'b0}}),
      .addresses_i(addresses),
      .lows_i     ({LANES{low_q}}),
      .highs_i    ({LANES{low_q + columns.width}}),
      .slots_i    (phase_slots),
      .offsets_i  (offsets),
      .places_i   (places),
      .lengths_i  (lengths),
      .ends_i     (run_i && read_ends),
      .tag_i      ({column_q, loaded_o.product.weights, int4, reading_groups_q, odd}),
      .enables_o  (enables),
      .rows_o     (rows),
      .valid_o    (got),
      .tag_o      ({column_o, stored_o, got_int4, got_groups, got_odd}),
      .data_o     (data),
      .mask_o     (mask),
      .*
  );
  assign read_o = {enables, rows};
  assign load_o = got && !got_groups;

  // A Winograd engine has more slots than direct work takes.
  for (genvar r = 0; r < LANES * SLOTS; r++) begin : g_run
    if (r % SLOTS < engine_pkg::TAPS) begin : g_direct
      int4_expander u_expander (
          .clk_i,
          .int4_i (got_int4),
          .group_i(got && got_groups),
          .odd_i  (got_odd[r%SLOTS]),
          .run_i  (data[r*ROWS*8+:ROWS*8]),
          .mask_i (mask[r*ROWS+:ROWS]),
          .run_o  (data_o[r*ROWS*8+:ROWS*8]),
          .mask_o (mask_o[r*ROWS+:ROWS])
      );
    end else begin : g_winograd
      assign {data_o[r*ROWS*8+:ROWS*8], mask_o[r*ROWS+:ROWS]} = {data[r*ROWS*8+:ROWS*8], mask[r*ROWS+:ROWS]};
    end
  end

  logic unused;
  assign unused = ^{next, columns, got_odd};

  `ASSERT(BeatsFitTheArray, loading_q |-> 32'(column_q) < engine_pkg::COLUMNS)
  `COVER(PassOfOneWeightBeat, busy_o && columns.beats == 1)
  `COVER(GroupsShareTheArrays, loading_q && low_q != 0)
  `COVER(WeightsComeInPhases, loading_q && !phase_lanes[0] && (live & phase_lanes) != '0)
  `ASSERT(OnlyInt4HasGroups, loading_q && reading_groups_q |-> int4)
  `COVER(Int4Weights, load_o && got_int4)
  `COVER(LargerGroupsOfInt4, loading_q && reading_groups_q && groups.shift != '0)
  `COVER(UnsignedWeights, load_o && !stored_o.is_signed)
endmodule
