// Gives each cycle of a program one cause, and counts them. The trace shows each cycle as it is counted.
module core_counters (
    input logic clk_i,
    input logic rst_ni,

    input logic start_i,
    input logic busy_i,

    input logic [engine_pkg::QUEUES-1:0] running_i,
    input logic [engine_pkg::QUEUES-1:0] awaited_i,  // by the idle engine
    input logic                          issuing_i,
    input logic                          awaiting_weights_i,
    input logic                          held_i,  // the engine is kept from its ports,
    input logic                          held_by_vector_i,
    input logic                          transposing_i,

    output logic       trace_valid_o,
    output logic [2:0] trace_cause_o,

    input  logic [ 3:0] counter_i,
    output logic [63:0] count_o
);
  localparam int COUNTERS = 10, BITS = 48;

  logic [3:0] cause;
  logic [COUNTERS-1:0] counts_q;
  logic [COUNTERS*BITS-1:0] counts;

  always_comb begin
    if (running_i[engine_pkg::COMPUTE_QUEUE]) begin
      if (held_i) cause = held_by_vector_i ? engine_pkg::COUNTER_VECTOR : engine_pkg::COUNTER_TRANSPOSE;
      else if (issuing_i) cause = engine_pkg::COUNTER_COMPUTE;
      else cause = awaiting_weights_i ? engine_pkg::COUNTER_WEIGHT_LOAD : engine_pkg::COUNTER_FILL_DRAIN;
    end else if (awaited_i[engine_pkg::VECTOR_QUEUE]) cause = engine_pkg::COUNTER_VECTOR;
    else if (awaited_i == '0 || awaited_i[engine_pkg::COMPUTE_QUEUE]) cause = engine_pkg::COUNTER_CONTROL;
    else cause = transposing_i ? engine_pkg::COUNTER_TRANSPOSE : engine_pkg::COUNTER_DRAM;
  end

  always_ff @(posedge clk_i) begin
    counts_q <= rst_ni && busy_i ? {running_i[engine_pkg::VECTOR_QUEUE], running_i[engine_pkg::COMPUTE_QUEUE], 1'b1, 7'd1 << cause} : '0;
    trace_cause_o <= cause[2:0];
  end

  assign trace_valid_o = counts_q[7];

  for (genvar c = 0; c < COUNTERS; c++) begin : g_counter
    logic [BITS-1:0] count_q;
    always_ff @(posedge clk_i) count_q <= !rst_ni || start_i ? '0 : count_q + BITS'(counts_q[c]);
    assign counts[c*BITS+:BITS] = count_q;
  end

  always_comb begin
    count_o = '0;
    for (int c = 0; c < COUNTERS; c++) count_o = count_o | (counter_i == 4'(c) ? 64'(counts[c*BITS+:BITS]) : '0);
  end

  logic unused;
  assign unused = ^running_i;
endmodule
