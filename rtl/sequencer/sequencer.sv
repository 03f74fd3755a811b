// From the program's words to the units: a dispatcher, and six queues that each offer their records
// in order. Queues 0 to 2 load the three buffers, 3 is the engine's, 4 the vector unit's, and 5 stores.
`include "checks.svh"

module sequencer #(
    localparam int QUEUES = engine_pkg::QUEUES
) (
    input logic clk_i,
    input logic rst_ni,

    input logic start_i,
    input logic halt_i,

    input  logic                      word_valid_i,
    output logic                      word_ready_o,
    input  engine_pkg::program_word_t word_i,
    input  logic                      drained_i,

    // A unit pulses `finish` once for each command.
    output logic [QUEUES-1:0]   valid_o,
    input  logic [QUEUES-1:0]   ready_i,
    input  logic [QUEUES-1:0]   finish_i,
    output logic [QUEUES-1:0]   last_o,  // the record ends its command
    output logic [QUEUES*16-1:0] serials_o,
    output engine_pkg::train_t   input_train_o,
    output engine_pkg::train_t   weight_train_o,
    output engine_pkg::train_t   accumulator_train_o,
    output engine_pkg::product_t product_o,
    output engine_pkg::opcode_t  vector_opcode_o,
    output engine_pkg::sweep_t   vector_body_o,  // the longest of the three; another lies in its low bits
    output engine_pkg::train_t   store_train_o,

    output logic                    done_o,
    output engine_pkg::fault_code_t fault_o,
    output logic [31:0]             offset_o,

    output logic [QUEUES-1:0] running_o,
    output logic [QUEUES-1:0] cause_o,  // see wait_tracker
    output logic [      23:0] stage_o
);
  engine_pkg::header_t unused_header;
  assign unused_header = '0;

  localparam int HEADER_BITS = $bits(unused_header);
  localparam int TRAIN_BITS = $bits(store_train_o), PRODUCT_BITS = $bits(product_o), SWEEP_BITS = $bits(vector_body_o);

  engine_pkg::program_word_t word;
  engine_pkg::fault_code_t record_fault;
  logic [QUEUES-1:0] push, full, begins, waiting, empty;
  logic [QUEUES*QUEUES-1:0] awaited;
  logic [QUEUES*16-1:0] finished;
  logic [QUEUES*24-1:0] stages;
  logic all_dispatched;

  dispatcher u_dispatcher (
      .valid_i   (word_valid_i),
      .ready_o   (word_ready_o),
      .push_o    (push),
      .full_i    (full),
      .word_o    (word),
      .finished_o(all_dispatched),
      .fault_o   (record_fault),
      .*
  );

  for (genvar q = 0; q < QUEUES; q++) begin : g_queue
    localparam int BODY_BITS = q == engine_pkg::COMPUTE_QUEUE ? PRODUCT_BITS : q == engine_pkg::VECTOR_QUEUE ? SWEEP_BITS : TRAIN_BITS;

    logic [HEADER_BITS-1:0] header;
    logic [BODY_BITS-1:0] body;
    logic [3:0] opcode;
    logic [95:0] unused_tokens;
    logic [18:0] unused_framing;

    record_queue #(.BODY_BITS(BODY_BITS)) u_queue (
        .push_i    (push[q]),
        .full_o    (full[q]),
        .word_i    (word),
        .finished_i(finished),
        .finish_i  (finish_i[q]),
        .finished_o(finished[q*16+:16]),
        .valid_o   (valid_o[q]),
        .ready_i   (ready_i[q]),
        .header_o  (header),
        .body_o    (body),
        .begins_o  (begins[q]),
        .running_o (running_o[q]),
        .waiting_o (waiting[q]),
        .awaited_o (awaited[q*QUEUES+:QUEUES]),
        .empty_o   (empty[q]),
        .*
    );

    assign {unused_tokens, stages[q*24+:24], serials_o[q*16+:16], unused_framing, last_o[q], opcode} = header;

    if (q == engine_pkg::VECTOR_QUEUE) begin : g_vector
      assign {vector_opcode_o, vector_body_o} = {opcode, body};
    end else begin : g_one_opcode
      logic unused;
      assign unused = ^opcode;
    end
  end

  assign input_train_o = g_queue[0].body;
  assign weight_train_o = g_queue[1].body;
  assign accumulator_train_o = g_queue[2].body;
  assign product_o = g_queue[3].body;
  assign store_train_o = g_queue[5].body;

  wait_tracker u_waits (
      .offered_i(valid_o),
      .begins_i (begins),
      .running_i(running_o),
      .waiting_i(waiting),
      .awaited_i(awaited),
      .serials_i(serials_o),
      .stages_i (stages),
      .*
  );

  // A token names an earlier command, which is in its queue by now. So if a record waits, and nothing
  // runs for longer than the longest record takes to be put together, nothing ever will.
  logic [9:0] stuck_q;
  logic stuck;

  assign stuck = waiting != '0 && (valid_o | running_o) == '0;
  always_ff @(posedge clk_i) stuck_q <= rst_ni && stuck ? stuck_q + 10'd1 : '0;

  assign fault_o = stuck_q[9] ? engine_pkg::FAULT_DEADLOCK : record_fault;
  assign done_o = all_dispatched && empty == '1;

  `COVER(AllUnitsWorkAtOnce, running_o[5:3] == '1 && running_o[2:0] != '0)
endmodule
