// From the trains of the three load queues, to pieces that lie in staging for the transposer.
//
// Room goes to the piece of the earliest command. Pieces are offered in the order in which they were
// asked for, and keep their room until the transposer has done with them.
`include "checks.svh"

module load_path (
    input logic clk_i,
    input logic rst_ni,

    input engine_pkg::address_t base_i,

    input  logic [2:0]         train_valid_i,
    output logic [2:0]         train_ready_o,
    input  logic [2:0]         train_last_i,  // of its command
    input  logic [3*16-1:0]    serials_i,
    input  engine_pkg::train_t input_train_i,
    input  engine_pkg::train_t weight_train_i,
    input  engine_pkg::train_t accumulator_train_i,

    output logic                             burst_valid_o,
    input  logic                             burst_ready_i,
    output engine_pkg::burst_t               burst_o,
    output logic [engine_pkg::ID_BITS-2:0]   id_o,
    input  logic                             beat_valid_i,
    input  engine_pkg::read_beat_t           beat_i,
    output engine_pkg::staging_write_t       staging_o,

    output logic               piece_valid_o,
    input  logic               piece_ready_i,
    output engine_pkg::piece_t piece_o,
    output logic [15:0]        serial_o,
    output logic [2:0]         finishes_o,  // the queue whose command it ends, if any
    output logic [11:0]        room_o,

    input logic        turned_i,
    input logic [11:0] turned_room_i,

    output logic [$clog2(engine_pkg::PIECES):0] pieces_o,  // that have room
    output logic [$clog2(engine_pkg::PIECES):0] staged_o   // and have arrived
);
  localparam int B = engine_pkg::FIELD_BITS;
  localparam int TRAIN_BITS = $bits(input_train_i);
  localparam int COUNT_BITS = $bits(pieces_o);

  logic [3*TRAIN_BITS-1:0] trains;
  logic [3*40-1:0] fars;
  logic [3*B-1:0] nears;
  logic [2:0] valid, ready, last, chosen_q, earliest;

  assign trains = {accumulator_train_i, weight_train_i, input_train_i};

  for (genvar q = 0; q < 3; q++) begin : g_queue
    logic [2:0] earlier;

    train_walker u_walker (
        .train_valid_i(train_valid_i[q]),
        .train_ready_o(train_ready_o[q]),
        .train_i      (trains[q*TRAIN_BITS+:TRAIN_BITS]),
        .valid_o      (valid[q]),
        .ready_i      (ready[q]),
        .far_o        (fars[q*40+:40]),
        .near_o       (nears[q*B+:B]),
        .last_o       (last[q]),
        .*
    );

    for (genvar other = 0; other < 3; other++) begin : g_other
      logic [15:0] lead;
      assign lead = serials_i[other*16+:16] - serials_i[q*16+:16];
      assign earlier[other] = train_valid_i[other] && $signed(lead) < 0;
    end

    assign earliest[q] = train_valid_i[q] && earlier == '0;
  end

  // The chosen queue's piece.
  engine_pkg::train_t train;
  engine_pkg::piece_t piece;
  engine_pkg::address_t far;
  engine_pkg::index_t near;
  engine_pkg::staging_address_t staged;
  logic [15:0] serial;
  logic [11:0] room_q;
  logic measured_q, fits, splitter_ready, launch;

  always_comb begin
    {train, far, near, serial} = '0;
    for (int q = 0; q < 3; q++) begin
      {train, far, near, serial} = {train, far, near, serial} |
          (chosen_q[q] ? {trains[q*TRAIN_BITS+:TRAIN_BITS], fars[q*40+:40], nears[q*B+:B], serials_i[q*16+:16]} : '0);
    end
  end

  always_comb begin
    piece = train.piece;
    piece.fill.address = B'(staged);
    piece.drain.address = train.piece.drain.address + near;
  end

  // Its size is looked up a cycle after the choice.
  always_ff @(posedge clk_i) begin
    chosen_q <= rst_ni ? earliest : '0;
    measured_q <= chosen_q == earliest;
    room_q <= train.room;
  end

  assign launch = (valid & chosen_q) != '0 && measured_q && fits && splitter_ready;
  assign ready = launch ? chosen_q : '0;

  staging_room u_room (
      .wanted_i (room_q),
      .fits_o   (fits),
      .take_i   (launch),
      .address_o(staged),
      .give_i   (turned_i),
      .given_i  (turned_room_i),
      .*
  );

  engine_pkg::staging_address_t burst_staged;
  logic burst_valid, ends_piece, has_id, arrived;

  burst_splitter u_splitter (
      .piece_valid_i(launch),
      .piece_ready_o(splitter_ready),
      .far_i        (far),
      .runs_i       (train.runs),
      .staged_i     (staged),
      .valid_o      (burst_valid),
      .ready_i      (burst_ready_i && has_id),
      .staged_o     (burst_staged),
      .last_o       (ends_piece),
      .*
  );

  assign burst_valid_o = burst_valid && has_id;

  axi_reader u_reader (
      .has_id_o    (has_id),
      .sent_i      (burst_valid_o && burst_ready_i),
      .burst_i     (burst_o),
      .staged_i    (burst_staged),
      .ends_piece_i(ends_piece),
      .write_o     (staging_o),
      .arrived_o   (arrived),
      .*
  );

  // The pieces on their way, of which the oldest `waiting_q` have arrived.
  logic [COUNT_BITS-1:0] waiting_q;
  logic listed, take, unused_full, unused_empty;

  macro_fifo #(.WIDTH($bits(piece) + 16 + 3 + 12), .DEPTH(engine_pkg::PIECES)) u_pieces (
      .push_i (launch),
      .data_i ({piece, serial, chosen_q & last & train_last_i, room_q}),
      .full_o (unused_full),
      .empty_o(unused_empty),
      .valid_o(listed),
      .ready_i(take),
      .data_o ({piece_o, serial_o, finishes_o, room_o}),
      .*
  );

  assign piece_valid_o = listed && waiting_q != '0;
  assign take = piece_valid_o && piece_ready_i;

  always_ff @(posedge clk_i) begin
    waiting_q <= rst_ni ? waiting_q + COUNT_BITS'(arrived) - COUNT_BITS'(take) : '0;
    staged_o <= rst_ni ? staged_o + COUNT_BITS'(arrived) - COUNT_BITS'(turned_i) : '0;
  end

  logic unused;
  assign unused = ^train;

  `ASSERT(APieceTakesItsOwnRoom, launch |-> room_q == train.room)
  `COVER(AnEarlierLoadTakesOver, (chosen_q & train_valid_i) != '0 && chosen_q != earliest)
endmodule
