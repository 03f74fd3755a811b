// The lanes, and all that runs a sweep on them.
//
//   step_issuer → lane_control → vector_lane → the accumulators, or row_totals
//       stage 0            1-18         3-18                 19
//
// A beat starts as it leaves the issuer, which hold_i prevents. The rest is a pipeline of fixed length
// that never stalls. done_o marks the cycle of the sweep's last write.
`include "checks.svh"

module sweep_unit #(
    localparam int LANES = engine_pkg::VECTOR_LANES
) (
    input logic clk_i,
    input logic rst_ni,

    input  engine_pkg::sweep_t sweep_i,
    input  logic               busy_i,  // from start_i through done_o
    input  logic               start_i,
    input  logic               hold_i,
    output logic               in_flight_o,
    output logic               done_o,

    output engine_pkg::vector_read_t  read_o,
    input  logic [LANES*64-1:0]       elements_i,
    output engine_pkg::vector_write_t write_o,

    // The tables of rows, each of which answers a cycle later.
    output logic [ 7:0] scalar_row_o,
    input  logic [63:0] scalar_i,
    output logic [ 7:0] factor_row_o,
    input  logic [38:0] factor_i,
    input  logic [ 7:0] total_row_i,
    output logic [79:0] total_o
);
  localparam int BYTES = engine_pkg::VECTOR_BYTES;

  engine_pkg::sweep_beat_t beat;
  engine_pkg::step_t step;
  engine_pkg::lane_control_t control;
  engine_pkg::index_t result_address;
  logic [LANES*64-1:0] results;
  logic [LANES-1:0] active, committed;
  logic [7:0] row;
  logic lanes_clk, valid, commits, opens_row, closes_row, last, totalled, written_q;

  clock_gate u_gate (.clk_i, .enable_i(busy_i), .clk_o(lanes_clk));

  step_issuer u_issuer (.valid_o(valid), .beat_o(beat), .step_o(step), .*);

  lane_control u_control (
      .lanes_clk_i (lanes_clk),
      .valid_i     (valid),
      .beat_i      (beat),
      .step_i      (step),
      .control_o   (control),
      .result17_o  (result_address),
      .active_o    (active),
      .commits_o   (commits),
      .opens_row_o (opens_row),
      .closes_row_o(closes_row),
      .last_o      (last),
      .row_o       (row),
      .*
  );

  assign committed = commits ? active : '0;

  for (genvar i = 0; i < LANES; i++) begin : g_lane
    vector_lane u_lane (
        .clk_i    (lanes_clk),
        .control_i(control),
        .number_i (engine_pkg::FIELD_BITS'(i)),
        .element_i(elements_i[i*64+:64]),
        .active_i (committed[i]),
        .result_o (results[i*64+:64])
    );
  end

  row_totals u_totals (
      .lanes_clk_i(lanes_clk),
      .joining_i  (sweep_i.total),
      .valid_i    (commits && control.targets18.total),
      .opens_i    (opens_row),
      .closes_i   (closes_row),
      .last_i     (last),
      .row_i      (row),
      .active_i   (active),
      .results_i  (results),
      .done_o     (totalled),
      .read_row_i (total_row_i),
      .*
  );

  // Results follow each other in memory. Byte b is a byte of lane b >> size.
  logic [BYTES-1:0] mask;
  logic [BYTES*8-1:0] data;
  logic [1:0] size_q;

  always_ff @(posedge clk_i) size_q <= sweep_i.result_size;

  for (genvar b = 0; b < BYTES; b++) begin : g_byte
    logic [3:0] masks;
    logic [4*8-1:0] bytes;

    for (genvar size = 0; size < 4; size++) begin : g_size
      localparam int LANE = b >> size;

      if (LANE < LANES) begin : g_lane
        assign {masks[size], bytes[size*8+:8]} = {committed[LANE], results[LANE*64+b%(1<<size)*8+:8]};
      end else begin : g_none
        assign {masks[size], bytes[size*8+:8]} = '0;
      end
    end

    assign {mask[b], data[b*8+:8]} = {control.targets18.memory && masks[size_q], bytes[size_q*8+:8]};
  end

  assign write_o = {result_address, mask, data};

  always_ff @(posedge clk_i) written_q <= rst_ni && last && !control.targets18.total;

  assign done_o = written_q || totalled;

  `COVER(AnEntryIsLookedUp, valid && step.front.lookup == engine_pkg::LOOKUP_ENTRY)
  `COVER(EntriesAreBlended, valid && step.front.lookup == engine_pkg::LOOKUP_BLEND)
  `COVER(AGelu, valid && step.front.lookup == engine_pkg::LOOKUP_NORMAL)
  `COVER(APower, valid && step.front.lookup == engine_pkg::LOOKUP_POWER)
  `COVER(ALogarithm, valid && step.front.lookup == engine_pkg::LOOKUP_LOGARITHM)
  `COVER(AttentionsWeights, valid && step.tail.weighs)
  `COVER(AnOperandInTheWeightBuffer, valid && step.load.element.memory == engine_pkg::MEMORY_WEIGHTS)
  `COVER(ABroadcastOperand, valid && step.load.element.broadcast)
  `COVER(AFactorForEachColumn, valid && step.scaling.scale == engine_pkg::SCALE_FACTOR)
  `COVER(Int64Results, commits && control.targets18.memory && size_q == 2'd3)
endmodule
