// One of the sequencer's queues. It puts its oldest record together, a word a cycle, and offers it
// once its tokens are met. So a record of n words can be taken n + 2 cycles after the one before,
// and two cycles after the finish that it waits for.
`include "checks.svh"

module record_queue #(
    parameter int BODY_BITS = 8,
    parameter int DEPTH = engine_pkg::QUEUE_BYTES / engine_pkg::PROGRAM_WORD_BYTES
) (
    input logic clk_i,
    input logic rst_ni,

    input logic start_i,  // of a program
    input logic halt_i,   // nothing more is offered

    input  logic                      push_i,
    output logic                      full_o,
    input  engine_pkg::program_word_t word_i,

    // The commands that have finished: of each queue, and of this one.
    input  logic [engine_pkg::QUEUES*16-1:0] finished_i,
    input  logic                             finish_i,
    output logic [                     15:0] finished_o,

    output logic                 valid_o,
    input  logic                 ready_i,
    output engine_pkg::header_t  header_o,
    output logic [BODY_BITS-1:0] body_o,

    output logic                          begins_o,   // a command is taken
    output logic                          running_o,  // a command has been taken, and has not finished
    output logic                          waiting_o,  // the next record is whole, but not yet offered
    output logic [engine_pkg::QUEUES-1:0] awaited_o,  // the queues that it waits for
    output logic                          empty_o
);
  localparam int WORD_BITS = engine_pkg::PROGRAM_WORD_BYTES * 8;
  localparam int BITS = BODY_BITS + $bits(header_o);
  localparam int WORDS = (BITS + WORD_BITS - 1) / WORD_BITS;

  engine_pkg::program_word_t word;
  logic [WORDS*WORD_BITS-1:0] record;
  logic [7:0] next_q;  // of the record's words
  logic word_valid, words_empty, whole_q, fills, completes, take;

  macro_fifo #(.WIDTH(WORD_BITS), .DEPTH(DEPTH)) u_words (
      .data_i (word_i),
      .empty_o(words_empty),
      .valid_o(word_valid),
      .ready_i(!whole_q),
      .data_o (word),
      .*
  );

  assign fills = word_valid && !whole_q;
  assign completes = next_q == '0 ? word[15:8] == 8'd1 : next_q + 8'd1 == header_o.words;
  assign take = valid_o && ready_i;
  assign {body_o, header_o} = record[BITS-1:0];

  for (genvar w = 0; w < WORDS; w++) begin : g_word
    logic [WORD_BITS-1:0] word_q;
    always_ff @(posedge clk_i) if (!whole_q && next_q == 8'(w)) word_q <= word;
    assign record[w*WORD_BITS+:WORD_BITS] = word_q;
  end

  // The compiler keeps each token within 2^15 of its queue's count.
  logic [engine_pkg::QUEUES*16-1:0] tokens;
  assign tokens = {header_o.after5, header_o.after4, header_o.after3, header_o.after2, header_o.after1, header_o.after0};

  for (genvar q = 0; q < engine_pkg::QUEUES; q++) begin : g_token
    logic [15:0] ahead;
    assign ahead = finished_i[q*16+:16] - tokens[q*16+:16];
    assign awaited_o[q] = $signed(ahead) < 0;
  end

  logic [15:0] begun_q;
  logic within_q;  // a command of several records

  always_ff @(posedge clk_i) begin
    if (fills) next_q <= completes ? '0 : next_q + 8'd1;
    whole_q <= whole_q ? !take : fills && completes;
    valid_o <= valid_o ? !ready_i : whole_q && awaited_o == '0 && !halt_i;
    if (take) within_q <= !header_o.last;
    if (begins_o) begun_q <= begun_q + 16'd1;
    if (finish_i) finished_o <= finished_o + 16'd1;
    if (!rst_ni || start_i) {next_q, whole_q, valid_o, within_q, begun_q, finished_o} <= '0;
  end

  assign begins_o = take && !within_q;
  assign running_o = begun_q != finished_o;
  assign waiting_o = whole_q && !valid_o;
  assign empty_o = words_empty && !whole_q && !running_o;

  logic unused;
  assign unused = ^record;

`ifdef FORMAL
  // A proof by induction cannot see from the ports that an offered record stays as it is.
  always_comb if (rst_ni) assert (whole_q || !valid_o);
`endif

  `ASSERT(OnlyARunningCommandFinishes, finish_i |-> running_o)
  `ASSERT(AnOfferedRecordHasItsTokens, valid_o |-> whole_q && awaited_o == '0)
  `COVER(ARecordAwaitsAToken, waiting_o && awaited_o != '0)
  `COVER(ACommandHasSeveralRecords, take && within_q)
endmodule
