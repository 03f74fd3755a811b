// Moves blocks between memory and the buffers, a piece at a time, through staging and the transposer.
// Of a load's piece and a store's that are both ready, the transposer gets the earlier command's.
`include "checks.svh"

module dma (
    input logic clk_i,
    input logic rst_ni,

    input engine_pkg::address_t base_i,

    // The three load queues, and above them the store queue.
    input  logic [3:0]         train_valid_i,
    output logic [3:0]         train_ready_o,
    input  logic [3:0]         train_last_i,
    input  logic [4*16-1:0]    serials_i,
    input  engine_pkg::train_t input_train_i,
    input  engine_pkg::train_t weight_train_i,
    input  engine_pkg::train_t accumulator_train_i,
    input  engine_pkg::train_t store_train_i,
    output logic [3:0]         finish_o,

    output logic                           read_valid_o,
    input  logic                           read_ready_i,
    output engine_pkg::burst_t             read_o,
    output logic [engine_pkg::ID_BITS-2:0] read_id_o,
    input  logic                           read_beat_valid_i,
    input  engine_pkg::read_beat_t         read_beat_i,

    output logic                    write_valid_o,
    input  logic                    write_ready_i,
    output engine_pkg::burst_t      write_o,
    output logic                    write_beat_valid_o,
    input  logic                    write_beat_ready_i,
    output engine_pkg::write_beat_t write_beat_o,
    input  logic                    write_answered_i,

    output logic                       piece_valid_o,
    input  logic                       piece_ready_i,
    output engine_pkg::piece_t         piece_o,
    input  logic                       piece_done_i,
    output engine_pkg::staging_write_t staging_write_o,
    output engine_pkg::staging_read_t  staging_read_o,
    input  engine_pkg::staging_words_t staging_words_i,

    output logic quiet_o,       // nothing is on its way, or about to be
    output logic transposing_o  // pieces queue at the transposer, or memory has none
);
  localparam int COUNT_BITS = $clog2(engine_pkg::PIECES) + 1;

  engine_pkg::piece_t load, store;
  logic [COUNT_BITS-1:0] loads, staged, stores, turned;
  logic [15:0] load_serial, lead;
  logic [11:0] load_room, done_room, done_room_q;
  logic [2:0] load_finishes, done_finishes;
  logic load_valid, store_valid, takes_load, takes_store, free, store_first_q, done_is_load, done_q;

  load_path u_loads (
      .train_valid_i(train_valid_i[2:0]),
      .train_ready_o(train_ready_o[2:0]),
      .train_last_i (train_last_i[2:0]),
      .serials_i    (serials_i[3*16-1:0]),
      .burst_valid_o(read_valid_o),
      .burst_ready_i(read_ready_i),
      .burst_o      (read_o),
      .id_o         (read_id_o),
      .beat_valid_i (read_beat_valid_i),
      .beat_i       (read_beat_i),
      .staging_o    (staging_write_o),
      .piece_valid_o(load_valid),
      .piece_ready_i(takes_load),
      .piece_o      (load),
      .serial_o     (load_serial),
      .finishes_o   (load_finishes),
      .room_o       (load_room),
      .turned_i     (done_q),
      .turned_room_i(done_room_q),
      .pieces_o     (loads),
      .staged_o     (staged),
      .*
  );

  store_path u_stores (
      .train_valid_i(train_valid_i[3]),
      .train_ready_o(train_ready_o[3]),
      .train_last_i (train_last_i[3]),
      .train_i      (store_train_i),
      .finish_o     (finish_o[3]),
      .piece_valid_o(store_valid),
      .piece_ready_i(takes_store),
      .piece_o      (store),
      .turned_i     (piece_done_i && !done_is_load),
      .staging_o    (staging_read_o),
      .burst_valid_o(write_valid_o),
      .burst_ready_i(write_ready_i),
      .burst_o      (write_o),
      .beat_valid_o (write_beat_valid_o),
      .beat_ready_i (write_beat_ready_i),
      .beat_o       (write_beat_o),
      .answered_i   (write_answered_i),
      .pieces_o     (stores),
      .turned_o     (turned),
      .*
  );

  // The next piece waits in a register, which is filled in the cycle after the transposer has
  // emptied it.
  assign free = !piece_valid_o;
  assign lead = serials_i[3*16+:16] - load_serial;
  assign takes_store = free && store_valid && (!load_valid || store_first_q);
  assign takes_load = free && load_valid && !takes_store;

  always_ff @(posedge clk_i) begin
    store_first_q <= $signed(lead) < 0;
    if (free) piece_o <= takes_store ? store : load;
    piece_valid_o <= rst_ni && (free ? load_valid || store_valid : !piece_ready_i);
  end

  // What to do as each piece is done. With a piece every other cycle, the transposer has nine at most.
  logic done_listed, unused_full, unused_empty;

  macro_fifo #(.WIDTH(1 + 3 + 12), .DEPTH(16)) u_in_the_transposer (
      .push_i (takes_load || takes_store),
      .data_i ({takes_load, takes_load ? load_finishes : 3'd0, load_room}),
      .full_o (unused_full),
      .empty_o(unused_empty),
      .valid_o(done_listed),
      .ready_i(piece_done_i),
      .data_o ({done_is_load, done_finishes, done_room}),
      .*
  );

  assign finish_o[2:0] = piece_done_i ? done_finishes : '0;

  always_ff @(posedge clk_i) begin
    {done_q, done_room_q} <= {rst_ni && piece_done_i && done_is_load, done_room};
    transposing_o <= 32'(staged) + 32'(stores) > 32'(turned) + 2 || (loads == staged && turned == '0);
  end

  assign quiet_o = train_valid_i == '0 && loads == '0 && stores == '0;

  logic unused;
  assign unused = done_listed;

  `ASSERT(ADonePieceIsKnown, piece_done_i |-> done_listed)
  `COVER(AStoreGoesBeforeALoad, takes_store && load_valid)
  `COVER(ALoadGoesBeforeAStore, takes_load && store_valid)
endmodule
