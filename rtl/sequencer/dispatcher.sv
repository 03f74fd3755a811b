// Cuts the program's words into records, and passes each on to its queue, a word a cycle. A bad
// record never gets its last word there, so no unit sees it.
`include "checks.svh"

module dispatcher (
    input logic clk_i,
    input logic rst_ni,

    input logic start_i,
    input logic halt_i,

    input  logic                      valid_i,
    output logic                      ready_o,
    input  engine_pkg::program_word_t word_i,
    input  logic                      drained_i,  // no more will come

    output logic [engine_pkg::QUEUES-1:0] push_o,
    input  logic [engine_pkg::QUEUES-1:0] full_i,
    output engine_pkg::program_word_t     word_o,

    output logic                    finished_o,
    output engine_pkg::fault_code_t fault_o,
    output logic [31:0]             offset_o   // of the record that it is at
);
  localparam int WORD_BITS = engine_pkg::PROGRAM_WORD_BYTES * 8;

  // These only lend their sizes.
  engine_pkg::header_t header;
  engine_pkg::train_t unused_train;
  engine_pkg::product_t unused_product;
  engine_pkg::requantise_t unused_requantise;
  engine_pkg::sweep_t unused_sweep;
  engine_pkg::step_t unused_step;
  engine_pkg::rows_t unused_rows;
  assign {unused_train, unused_product, unused_requantise, unused_sweep, unused_step, unused_rows} = '0;

  localparam int ROUNDED_UP = $bits(header) + WORD_BITS - 1;
  localparam logic [7:0] TRAIN = 8'((ROUNDED_UP + $bits(unused_train)) / WORD_BITS);
  localparam logic [7:0] PRODUCT = 8'((ROUNDED_UP + $bits(unused_product)) / WORD_BITS);
  localparam logic [7:0] REQUANTISE = 8'((ROUNDED_UP + $bits(unused_requantise)) / WORD_BITS);
  localparam logic [7:0] ROWS = 8'((ROUNDED_UP + $bits(unused_rows)) / WORD_BITS);
  localparam logic [7:0] LONGEST_SWEEP = 8'((ROUNDED_UP + $bits(unused_sweep)) / WORD_BITS);
  localparam logic [7:0] SHORTEST_SWEEP = 8'((ROUNDED_UP + $bits(unused_sweep) - 7 * $bits(unused_step)) / WORD_BITS);

  // First stage: a word, as it would be read if it began a record.
  engine_pkg::program_word_t word_q;
  logic valid_q, move;
  logic [engine_pkg::QUEUES-1:0] queue;
  logic [7:0] parity;
  logic fits;

  assign ready_o = !valid_q || move;
  assign header = {{$bits(header) - 16{1'b0}}, word_q[15:0]};

  always_comb begin
    {queue, fits} = {6'b000000, header.words == TRAIN};
    case (header.opcode)
      engine_pkg::OPCODE_LOAD_INPUT: queue = 6'b000001;
      engine_pkg::OPCODE_LOAD_WEIGHT: queue = 6'b000010;
      engine_pkg::OPCODE_LOAD_ACCUMULATOR: queue = 6'b000100;
      engine_pkg::OPCODE_PRODUCT: {queue, fits} = {6'b001000, header.words == PRODUCT};
      engine_pkg::OPCODE_REQUANTISE: {queue, fits} = {6'b010000, header.words == REQUANTISE};
      engine_pkg::OPCODE_SWEEP: {queue, fits} = {6'b010000, header.words >= SHORTEST_SWEEP && header.words <= LONGEST_SWEEP};
      engine_pkg::OPCODE_ROWS: {queue, fits} = {6'b010000, header.words == ROWS};
      engine_pkg::OPCODE_STORE: queue = 6'b100000;
      default: ;
    endcase
  end

  always_comb begin
    parity = '0;
    for (int b = 0; b < engine_pkg::PROGRAM_WORD_BYTES; b++) parity = parity ^ word_q[b*8+:8];
  end

  // Second stage: the word with all that is known of its record so far.
  logic [engine_pkg::QUEUES-1:0] queue_q;
  logic [7:0] left_q, parity_q;  // the words after this one, and the XOR up to it
  logic [31:0] moved_q;
  logic offered_q, command_ends_q, current_q, fits_q, ends_record, sent;

  assign ends_record = left_q == '0;
  assign push_o = offered_q && !halt_i && fault_o == engine_pkg::FAULT_NONE ? queue_q & ~full_i : '0;
  assign sent = push_o != '0;
  assign move = valid_q && (!offered_q || sent);

  always_ff @(posedge clk_i) begin
    if (ready_o) {valid_q, word_q} <= {valid_i, word_i};
    if (move) begin
      word_o <= word_q;
      moved_q <= moved_q + 32'(engine_pkg::PROGRAM_WORD_BYTES);
      left_q <= (ends_record ? header.words : left_q) - 8'd1;
      parity_q <= (ends_record ? '0 : parity_q) ^ parity;
    end
    if (move && ends_record) begin
      {queue_q, fits_q, command_ends_q, offset_o} <= {queue, fits, header.last, moved_q};
      current_q <= header.version == engine_pkg::VERSION_CURRENT;
    end
    offered_q <= move || (offered_q && !sent);
    if (!rst_ni || start_i) {valid_q, offered_q, left_q, moved_q, offset_o, command_ends_q} <= {74'd0, 1'b1};
  end

  logic exhausted;
  assign exhausted = drained_i && !valid_q && !offered_q;
  assign finished_o = exhausted && ends_record && command_ends_q;

  always_comb begin
    if (!offered_q) fault_o = exhausted && !finished_o ? engine_pkg::FAULT_TRUNCATED : engine_pkg::FAULT_NONE;
    else if (!current_q) fault_o = engine_pkg::FAULT_VERSION;
    else if (queue_q == '0) fault_o = engine_pkg::FAULT_OPCODE;
    else if (!fits_q) fault_o = engine_pkg::FAULT_LENGTH;
    else if (ends_record && parity_q != 8'(engine_pkg::SIGNATURE)) fault_o = engine_pkg::FAULT_CHECK;
    else fault_o = engine_pkg::FAULT_NONE;
  end

  logic unused;
  assign unused = ^header;

  `COVER(AFullQueueHoldsTheProgramUp, offered_q && (queue_q & full_i) != '0)
endmodule
