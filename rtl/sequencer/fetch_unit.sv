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

    output logic                  valid_o,
    input  logic                  ready_i,
    output engine_pkg::bus_word_t word_o,

    output logic quiet_o,   // no burst is on its way
    output logic drained_o  // and all words have been taken
);
  localparam int DEPTH = engine_pkg::QUEUE_BYTES / engine_pkg::BUS_BYTES;
  localparam int BURST = engine_pkg::FETCH_BYTES / engine_pkg::BUS_BYTES;
  localparam int COUNT_BITS = $clog2(DEPTH) + 1;

  engine_pkg::address_t address_q;
  logic [31:0] left_q;  // this and the next two count words
  logic [COUNT_BITS-1:0] reserved_q, awaited_q, asked;
  logic ask, whole, unused_full, unused_empty;

  assign whole = left_q >= 32'(BURST);
  assign ask = !start_i && !burst_valid_o && !halt_i && left_q != '0 && reserved_q <= COUNT_BITS'(DEPTH - BURST);
  assign asked = burst_valid_o && burst_ready_i ? COUNT_BITS'(burst_o.last_beat) + 1'b1 : '0;

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      address_q <= address_i;
      left_q <= bytes_i >> engine_pkg::BUS_SHIFT;
    end else if (ask) begin
      burst_o <= {address_q, whole ? 8'(BURST - 1) : left_q[7:0] - 8'd1, {engine_pkg::BUS_SHIFT{1'b1}}};
      address_q <= address_q + 40'(engine_pkg::FETCH_BYTES);
      left_q <= whole ? left_q - 32'(BURST) : '0;
    end
    burst_valid_o <= ask || (burst_valid_o && !burst_ready_i);
    reserved_q <= reserved_q + asked - COUNT_BITS'(valid_o && ready_i);
    awaited_q <= awaited_q + asked - COUNT_BITS'(beat_valid_i);
    if (!rst_ni) {left_q, burst_valid_o, reserved_q, awaited_q} <= '0;
  end

  macro_fifo #(.WIDTH(engine_pkg::BUS_BYTES * 8), .DEPTH(DEPTH)) u_words (
      .push_i (beat_valid_i),
      .data_i (beat_i),
      .full_o (unused_full),
      .empty_o(unused_empty),
      .data_o (word_o),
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
