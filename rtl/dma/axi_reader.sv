// Gives each burst an ID of its own, so that memory may answer in any order, and puts the beats into
// staging as they come. IDs are handed out and taken back in turn, so pieces arrive in order.
//
// arrived_o is a pulse, three cycles after the last beat that a piece lacked.
`include "checks.svh"

module axi_reader #(
    localparam int IDS = engine_pkg::READ_IDS,
    localparam int BITS = $clog2(IDS)
) (
    input logic clk_i,
    input logic rst_ni,

    // A burst may go out while there is an ID for it.
    output logic                         has_id_o,
    output logic [BITS-1:0]              id_o,
    input  logic                         sent_i,
    input  engine_pkg::burst_t           burst_i,
    input  engine_pkg::staging_address_t staged_i,
    input  logic                         ends_piece_i,

    input logic                   beat_valid_i,
    input engine_pkg::read_beat_t beat_i,

    output engine_pkg::staging_write_t write_o,
    output logic                       arrived_o
);
  localparam int BUS = engine_pkg::BUS_BYTES, SHIFT = engine_pkg::BUS_SHIFT;
  localparam int ROW = engine_pkg::TURN_MACROS * engine_pkg::TURN_WORD;
  localparam int BEAT_BITS = 12 - SHIFT < 8 ? 12 - SHIFT : 8;

  logic [BITS:0] sent_q, retired_q;
  logic [BITS-1:0] oldest, id_q;
  logic [IDS-1:0] complete, ends_piece;
  logic [IDS*BEAT_BITS-1:0] beats;
  logic valid_q, last_q, retire;

  assign id_o = sent_q[BITS-1:0];
  assign oldest = retired_q[BITS-1:0];
  assign has_id_o = (sent_q ^ retired_q) != {1'b1, {BITS{1'b0}}};
  assign retire = complete[oldest];

  always_ff @(posedge clk_i) begin
    if (sent_i) sent_q <= sent_q + 1'b1;
    if (retire) retired_q <= retired_q + 1'b1;
    arrived_o <= retire && ends_piece[oldest];
    if (!rst_ni) {sent_q, retired_q, arrived_o} <= '0;
  end

  // The beats that each burst has had.
  for (genvar i = 0; i < IDS; i++) begin : g_id
    logic [BEAT_BITS-1:0] beats_q;
    logic complete_q, ends_piece_q;

    always_ff @(posedge clk_i) begin
      if (sent_i && id_o == BITS'(i)) {beats_q, ends_piece_q} <= {{BEAT_BITS{1'b0}}, ends_piece_i};
      if (valid_q && id_q == BITS'(i)) {beats_q, complete_q} <= {beats_q + 1'b1, last_q};
      if (!rst_ni || (retire && oldest == BITS'(i))) complete_q <= 1'b0;
    end

    assign {beats[i*BEAT_BITS+:BEAT_BITS], complete[i], ends_piece[i]} = {beats_q, complete_q, ends_piece_q};
  end

  // 1. The beat, and what its burst was.
  engine_pkg::staging_address_t staged;
  engine_pkg::bus_byte_t first_byte, last_byte;
  engine_pkg::bus_word_t data_q;

  table_macro #(.WIDTH(engine_pkg::STAGING_BITS + 2 * SHIFT), .DEPTH(IDS)) u_bursts (
      .clk_i,
      .read_i     (beat_valid_i),
      .read_row_i (beat_i.id[BITS-1:0]),
      .data_o     ({staged, first_byte, last_byte}),
      .write_i    (sent_i),
      .write_row_i(id_o),
      .data_i     ({staged_i, burst_i.address[SHIFT-1:0], burst_i.last_byte})
  );

  always_ff @(posedge clk_i) {valid_q, id_q, last_q, data_q} <= {rst_ni && beat_valid_i, beat_i.id[BITS-1:0], beat_i.last, beat_i.data};

  // 2. Its place in its burst.
  engine_pkg::staging_address_t staged_q, address_q;
  engine_pkg::bus_byte_t first_byte_q, last_byte_q;
  engine_pkg::bus_word_t counted_data_q, placed_data_q;
  logic [BEAT_BITS-1:0] beat_q;
  logic counted_q;

  always_ff @(posedge clk_i) begin
    counted_q <= rst_ni && valid_q;
    if (valid_q) begin
      {staged_q, first_byte_q, counted_data_q} <= {staged, first_byte, data_q};
      last_byte_q <= last_q ? last_byte : '1;
      beat_q <= beats[id_q*BEAT_BITS+:BEAT_BITS];
    end
  end

  // 3. Its address, and the bytes that count.
  logic [BUS-1:0] mask_q;

  always_ff @(posedge clk_i) begin
    if (counted_q) {address_q, placed_data_q} <= {staged_q + engine_pkg::STAGING_BITS'({beat_q, {SHIFT{1'b0}}}), counted_data_q};
    mask_q <= !rst_ni || !counted_q ? '0 : ({BUS{1'b1}} << (beat_q == '0 ? first_byte_q : '0)) & ({BUS{1'b1}} >> ~last_byte_q);
  end

  // 4. Turned to its place in a row of staging.
  logic [engine_pkg::TURN_MACROS*engine_pkg::STAGING_ROW_BITS-1:0] rows, rows_q;
  logic [$clog2(ROW)-1:0] turn;
  logic [ROW-1:0] strobes, wrapped_strobes, strobes_q;
  logic [ROW*8-1:0] words, wrapped_words, words_q;

  staging_rows u_rows (.address_i(address_q), .rows_o(rows));

  assign turn = address_q[$clog2(ROW)-1:0];
  assign {wrapped_strobes, strobes} = (2 * ROW)'(mask_q) << turn;
  assign {wrapped_words, words} = (2 * ROW * 8)'(placed_data_q) << {turn, 3'd0};

  always_ff @(posedge clk_i) begin
    strobes_q <= strobes | wrapped_strobes;
    if (mask_q != '0) {rows_q, words_q} <= {rows, words | wrapped_words};
  end

  assign write_o = {strobes_q, rows_q, words_q};

  logic unused;
  assign unused = ^{burst_i, beat_i};

  `ASSERT(ABeatAnswersAnOpenBurst, valid_q |-> !complete[id_q] && sent_q != retired_q)
  `COVER(AllIdsAreInUse, !has_id_o)
  `COVER(ALaterBurstEndsFirst, valid_q && last_q && id_q != oldest && !complete[oldest])
  `COVER(BurstsInterleave, valid_q && $past(valid_q) && !$past(last_q) && id_q != $past(id_q))
endmodule
