// From the trains of the store queue, through the transposer and staging, to memory.
//
// A piece keeps its room until memory has answered all its bursts. One that stays on chip has no
// bursts, but takes its turn, so that commands finish in order.
`include "checks.svh"

module store_path (
    input logic clk_i,
    input logic rst_ni,

    input engine_pkg::address_t base_i,

    input  logic               train_valid_i,
    output logic               train_ready_o,
    input  logic               train_last_i,  // of its command
    input  engine_pkg::train_t train_i,
    output logic               finish_o,

    output logic               piece_valid_o,
    input  logic               piece_ready_i,
    output engine_pkg::piece_t piece_o,
    input  logic               turned_i,

    output engine_pkg::staging_read_t  staging_o,
    input  engine_pkg::staging_words_t staging_words_i,

    output logic                    burst_valid_o,
    input  logic                    burst_ready_i,
    output engine_pkg::burst_t      burst_o,
    output logic                    beat_valid_o,
    input  logic                    beat_ready_i,
    output engine_pkg::write_beat_t beat_o,
    input  logic                    answered_i,

    output logic [$clog2(engine_pkg::PIECES):0] pieces_o,  // that have room
    output logic [$clog2(engine_pkg::PIECES):0] turned_o   // and have left the transposer
);
  localparam int B = engine_pkg::FIELD_BITS;
  localparam int COUNT_BITS = $bits(pieces_o);

  // To the transposer.
  engine_pkg::address_t far;
  engine_pkg::index_t near;
  engine_pkg::staging_address_t staged;
  logic valid, last, fits, launch, retire_q;
  logic [11:0] oldest_room, oldest_room_q;

  assign piece_valid_o = valid && fits;
  assign launch = piece_valid_o && piece_ready_i;

  train_walker u_walker (.valid_o(valid), .ready_i(launch), .far_o(far), .near_o(near), .last_o(last), .*);

  always_comb begin
    piece_o = train_i.piece;
    piece_o.fill.address = train_i.piece.fill.address + near;
    piece_o.drain.address = train_i.room == '0 ? far[B-1:0] : B'(staged);
  end

  staging_room u_room (
      .wanted_i (train_i.room),
      .fits_o   (fits),
      .take_i   (launch),
      .address_o(staged),
      .give_i   (retire_q),
      .given_i  (oldest_room_q),
      .*
  );

  // The pieces that have no bursts yet, of which the oldest `waiting_q` have been turned.
  engine_pkg::address_t next_far;
  engine_pkg::far_runs_t next_runs;
  engine_pkg::burst_t burst;
  engine_pkg::staging_address_t next_staged, burst_staged;
  logic [COUNT_BITS-1:0] waiting_q;
  logic listed, splitter_ready, split, burst_valid, burst_ready, ends_piece, writer_ready;
  logic next_on_chip;
  logic [2:0] unused_full, unused_empty;

  macro_fifo #(.WIDTH(40 + $bits(next_runs) + engine_pkg::STAGING_BITS + 1), .DEPTH(engine_pkg::PIECES)) u_to_split (
      .push_i (launch),
      .data_i ({far, train_i.runs, staged, train_i.room == '0}),
      .full_o (unused_full[0]),
      .empty_o(unused_empty[0]),
      .valid_o(listed),
      .ready_i(split),
      .data_o ({next_far, next_runs, next_staged, next_on_chip}),
      .*
  );

  assign split = listed && waiting_q != '0 && splitter_ready;

  burst_splitter u_splitter (
      .piece_valid_i(split && !next_on_chip),
      .piece_ready_o(splitter_ready),
      .far_i        (next_far),
      .runs_i       (next_runs),
      .staged_i     (next_staged),
      .valid_o      (burst_valid),
      .ready_i      (burst_ready),
      .burst_o      (burst),
      .staged_o     (burst_staged),
      .last_o       (ends_piece),
      .*
  );

  // A burst's address and its beats set out together.
  logic address_free, send;

  assign address_free = !burst_valid_o || burst_ready_i;
  assign burst_ready = address_free && writer_ready;
  assign send = burst_valid && burst_ready;

  always_ff @(posedge clk_i) begin
    if (address_free) {burst_valid_o, burst_o} <= {send, burst};
    if (!rst_ni) burst_valid_o <= 1'b0;
  end

  axi_writer u_writer (
      .burst_valid_i(send),
      .burst_ready_o(writer_ready),
      .burst_i      (burst),
      .staged_i     (burst_staged),
      .read_o       (staging_o),
      .words_i      (staging_words_i),
      .valid_o      (beat_valid_o),
      .ready_i      (beat_ready_i),
      .*
  );

  // All writes have one ID, so their answers come in order. Each piece with bursts notes how many
  // had been sent before its last.
  logic [23:0] sent_q, answered_q, final_burst, margin;
  logic oldest_listed, oldest_ends_command, bursts_listed, written, written_q;

  macro_fifo #(.WIDTH(24), .DEPTH(engine_pkg::PIECES)) u_final_bursts (
      .push_i (send && ends_piece),
      .data_i (sent_q),
      .full_o (unused_full[1]),
      .empty_o(unused_empty[1]),
      .valid_o(bursts_listed),
      .ready_i(written),
      .data_o (final_burst),
      .*
  );

  macro_fifo #(.WIDTH(12 + 1), .DEPTH(engine_pkg::PIECES)) u_to_retire (
      .push_i (launch),
      .data_i ({train_i.room, last && train_last_i}),
      .full_o (unused_full[2]),
      .empty_o(unused_empty[2]),
      .valid_o(oldest_listed),
      .ready_i(retire_q),
      .data_o ({oldest_room, oldest_ends_command}),
      .*
  );

  assign margin = final_burst - answered_q;
  assign written = retire_q && oldest_room_q != '0;
  assign finish_o = retire_q && oldest_ends_command;

  always_ff @(posedge clk_i) begin
    oldest_room_q <= oldest_room;
    written_q <= bursts_listed && $signed(margin) < 0 && !written;
    retire_q <= oldest_listed && !retire_q && turned_o != waiting_q && (oldest_room == '0 || written_q);
    if (send) sent_q <= sent_q + 24'd1;
    if (answered_i) answered_q <= answered_q + 24'd1;
    waiting_q <= waiting_q + COUNT_BITS'(turned_i) - COUNT_BITS'(split);
    turned_o <= turned_o + COUNT_BITS'(turned_i) - COUNT_BITS'(retire_q);
    if (!rst_ni) {retire_q, written_q, sent_q, answered_q, waiting_q, turned_o} <= '0;
  end

  `COVER(APieceOnChipAwaitsAStore, turned_o > 1 && oldest_room != '0 && !written_q && $past(split && next_on_chip))
endmodule
