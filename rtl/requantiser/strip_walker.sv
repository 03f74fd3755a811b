// Counts out the beats of a block, strip by strip: a strip's biases and factors, as far as the
// command has them, and then its sums from the top down. In a wide strip the slots follow each
// other along a row. In a narrow one each has a row of its own, and all read the same tables.
// With planes, each beat of sums follows one of the high sums at the same place.
//
// start_i begins the command in next_i, which is in command_i from the next cycle on. The first beat
// is offered two cycles after start_i, and then one in every cycle.
`include "checks.svh"

module strip_walker (
    input logic clk_i,
    input logic rst_ni,

    input logic                    start_i,
    input engine_pkg::requantise_t next_i,
    input engine_pkg::requantise_t command_i,

    output logic                    valid_o,
    input  logic                    ready_i,
    output engine_pkg::strip_beat_t beat_o
);
  localparam int SLOTS = engine_pkg::REQUANTISER_SLOTS;
  localparam int RUN = engine_pkg::REQUANTISER_RUN;
  localparam int B = engine_pkg::FIELD_BITS;

  // Where the walk stands. The offsets are those of the beat's first row.
  engine_pkg::index_t column_q, columns_left_q, rows_left_q, sum_offset_q, result_offset_q;
  logic [3:0] read_q;  // of the contents before the sums
  logic walking_q, narrow_q;

  engine_pkg::strips_t strips;
  engine_pkg::strip_beat_t beat;
  engine_pkg::contents_t contents;
  logic [4:0] unread;
  logic [SLOTS*RUN-1:0] lanes;
  logic has_room, advance, strip_ends;

  assign strips = narrow_q ? command_i.narrow : command_i.wide;
  assign unread = {1'b1, {command_i.has_planes, command_i.has_factors, command_i.has_factors, command_i.has_biases} & ~read_q};
  assign contents = unread & -unread;
  assign strip_ends = contents.sums && rows_left_q <= strips.rows;
  assign has_room = !valid_o || ready_i;
  assign advance = walking_q && has_room;

  for (genvar s = 0; s < SLOTS; s++) begin : g_slot
    for (genvar i = 0; i < RUN; i++) begin : g_lane
      logic in_wide, in_narrow;

      assign in_wide = columns_left_q > B'(s * RUN + i) && strips.columns > B'(s * RUN);
      assign in_narrow = columns_left_q > B'(i) && rows_left_q > B'(s) && strips.rows > B'(s);
      assign lanes[s*RUN+i] = narrow_q ? in_narrow : in_wide;
    end
  end

  always_comb begin
    beat.last = strip_ends && columns_left_q <= strips.columns;
    beat.contents = contents;
    beat.lanes = lanes;
    if (contents.sums || contents.high_sums) begin
      beat.source.first = (contents.sums ? command_i.sums : command_i.high_sums) + sum_offset_q + (column_q << 2);
      beat.source.step = narrow_q ? command_i.sum_pitch : B'(4 * RUN);
    end else if (contents.biases) begin
      beat.source.first = command_i.biases + (column_q << 2);
      beat.source.step = narrow_q ? '0 : B'(4 * RUN);
    end else begin
      beat.source.first = command_i.factors + (column_q << 3) + (contents.second_factors ? B'(4 * RUN) : '0);
      beat.source.step = narrow_q ? '0 : B'(8 * RUN);
    end
    beat.results.first = command_i.results + result_offset_q + (column_q << command_i.finish.size);
    beat.results.step = narrow_q ? command_i.result_pitch : B'(RUN) << command_i.finish.size;
  end

  // Across the block.
  always_ff @(posedge clk_i) begin
    if (start_i) begin
      column_q <= '0;
      columns_left_q <= next_i.columns;
      narrow_q <= next_i.columns == next_i.narrow_columns;
    end else if (advance && strip_ends) begin
      column_q <= column_q + strips.columns;
      columns_left_q <= columns_left_q - strips.columns;
      narrow_q <= narrow_q || columns_left_q == command_i.narrow_columns + command_i.wide.columns;
    end
  end

  // Down a strip.
  always_ff @(posedge clk_i) begin
    if (start_i || (advance && strip_ends)) begin
      rows_left_q <= start_i ? next_i.rows : command_i.rows;
      sum_offset_q <= '0;
      result_offset_q <= '0;
      read_q <= '0;
    end else if (advance && contents.sums) begin
      rows_left_q <= rows_left_q - strips.rows;
      sum_offset_q <= sum_offset_q + strips.sum_jump;
      result_offset_q <= result_offset_q + strips.result_jump;
      read_q[3] <= 1'b0;
    end else if (advance) begin
      read_q <= read_q | contents[3:0];
    end
  end

  always_ff @(posedge clk_i) begin
    if (advance) beat_o <= beat;
    valid_o <= rst_ni && (walking_q || !has_room);
    walking_q <= rst_ni && (start_i || (walking_q && !(advance && beat.last)));
  end

  logic unused;
  assign unused = ^{next_i, command_i};

  `HANDSHAKE(Strip, valid_o, ready_i, beat_o)
  `ASSERT(ABeatHasWork, valid_o |-> beat_o.lanes[0] && $onehot(beat_o.contents))
  `COVER(Biases, walking_q && contents.biases)
  `COVER(AMultiplierForEachColumn, walking_q && contents.first_factors)
  `COVER(Int16Results, walking_q && command_i.finish.size == 2'd1)
  `COVER(WideResults, walking_q && command_i.finish.size == 2'd2)
  `COVER(SumsOfHighBytes, walking_q && contents.high_sums && sum_offset_q != '0)
  `COVER(SeveralStrips, walking_q && column_q != '0)
  `COVER(RaggedEndOfAStrip, walking_q && columns_left_q < strips.columns)
  `COVER(SeveralRowsInABeat, walking_q && strips.rows != 1 && rows_left_q != 1)
  `COVER(RaggedEndOfANarrowStrip, walking_q && rows_left_q < strips.rows)
  `COVER(NarrowStripsFollowWideOnes, walking_q && narrow_q && command_i.columns != command_i.narrow_columns)
  `COVER(PaddedRowsOfSums, walking_q && sum_offset_q != '0 && command_i.sum_pitch != command_i.columns << 2)
endmodule
