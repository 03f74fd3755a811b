// Reads the program, in bursts, as far ahead as its buffer has room. It therefore takes every beat
// at once. After start_i it offers the program's words in order.
`include "checks.svh"

module fetch_unit (
    input logic clk_i,
    input logic rst_ni,

    input logic                 start_i,
    input engine_pkg::address_t address_i,  // a multiple of FETCH_BYTES
    input logic [31:0]          bytes_i,
    input logic                 halt_i,

    output logic                   burst_valid_o,
    input  logic                   burst_ready_i,
    output engine_pkg::burst_t     burst_o,
    input  logic                   beat_valid_i,
    input  engine_pkg::bus_word_t  beat_i,

    output logic                      valid_o,
    input  logic                      ready_i,
    output engine_pkg::program_word_t word_o,

    output logic quiet_o,   // no burst is on its way
    output logic drained_o  // and all words have been taken
);
  localparam int WORD = engine_pkg::PROGRAM_WORD_BYTES, WORD_SHIFT = $clog2(WORD);
  localparam int ROOM = engine_pkg::QUEUE_BYTES / WORD;
  localparam int BURST = engine_pkg::FETCH_BYTES / WORD;
  localparam int COUNT_BITS = $clog2(ROOM) + 1;
  localparam int SPAN_BITS = 8 + engine_pkg::BUS_SHIFT;

  engine_pkg::address_t address_q;
  logic [31:0] left_q;  // words that are not yet asked for
  logic [COUNT_BITS-1:0] reserved_q, asked_words;
  logic [COUNT_BITS-1:0] awaited_q, asked_beats;
  logic [7:0] last_word;  // of the next burst
  logic ask, whole, unused_full, unused_empty;

  assign whole = left_q >= 32'(BURST);
  assign last_word = whole ? 8'(BURST - 1) : left_q[7:0] - 8'd1;
  assign ask = !start_i && !burst_valid_o && !halt_i && left_q != '0 && reserved_q <= COUNT_BITS'(ROOM - BURST);

  always_comb begin
    asked_words = COUNT_BITS'(32'({burst_o.last_beat, burst_o.last_byte}) >> WORD_SHIFT) + 1'b1;
    asked_beats = COUNT_BITS'(burst_o.last_beat) + 1'b1;
    if (!burst_valid_o || !burst_ready_i) {asked_words, asked_beats} = '0;
  end

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      address_q <= address_i;
      left_q <= bytes_i >> WORD_SHIFT;
    end else if (ask) begin
      burst_o <= {address_q, SPAN_BITS'({last_word, {WORD_SHIFT{1'b1}}})};
      address_q <= address_q + 40'(engine_pkg::FETCH_BYTES);
      left_q <= whole ? left_q - 32'(BURST) : '0;
    end
    burst_valid_o <= ask || (burst_valid_o && !burst_ready_i);
    reserved_q <= reserved_q + asked_words - COUNT_BITS'(valid_o && ready_i);
    awaited_q <= awaited_q + asked_beats - COUNT_BITS'(beat_valid_i);
    if (!rst_ni) {left_q, burst_valid_o, reserved_q, awaited_q} <= '0;
  end

  // A beat may hold several words. The program's last may end before it does.
  localparam int WORDS = engine_pkg::BUS_BYTES / WORD;

  engine_pkg::bus_word_t beat;
  logic [1:0] taken_q, word;  // of that beat
  logic ends_beat;

  assign word = taken_q & 2'(WORDS - 1);
  assign word_o = beat[word*WORD*8+:WORD*8];
  assign ends_beat = word == 2'(WORDS - 1) || reserved_q == COUNT_BITS'(1);

  always_ff @(posedge clk_i) taken_q <= start_i ? '0 : taken_q + 2'(valid_o && ready_i);

  macro_fifo #(.WIDTH($bits(beat)), .DEPTH(ROOM / WORDS)) u_beats (
      .push_i (beat_valid_i),
      .data_i (beat_i),
      .full_o (unused_full),
      .empty_o(unused_empty),
      .ready_i(ready_i && ends_beat),
      .data_o (beat),
      .*
  );

  assign quiet_o = !burst_valid_o && awaited_q == '0;
  assign drained_o = !burst_valid_o && left_q == '0 && reserved_q == '0;

`ifdef FORMAL
  // A proof by induction cannot see this from the ports.
  always_comb if (rst_ni && left_q != '0) assert (address_q % engine_pkg::FETCH_BYTES == 0);
`endif

  `COVER(TheFetchAwaitsRoom, left_q != '0 && !burst_valid_o && !ask && !halt_i)
endmodule
