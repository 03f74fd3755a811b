// Says what the idle engine waits for, as sim/hardware/sequencer.cpp does. It starts at the next
// product, or without one at the oldest command, and follows tokens to a command that is at work.
// It follows one token a cycle, so its answer lags by a few.
`include "checks.svh"

module wait_tracker #(
    localparam int QUEUES = engine_pkg::QUEUES
) (
    input logic clk_i,
    input logic rst_ni,

    // Of each queue. A command is at work from the cycle in which it is offered.
    input logic [       QUEUES-1:0] offered_i,
    input logic [       QUEUES-1:0] begins_i,
    input logic [       QUEUES-1:0] running_i,
    input logic [       QUEUES-1:0] finish_i,
    input logic [       QUEUES-1:0] waiting_i,
    input logic [QUEUES*QUEUES-1:0] awaited_i,
    input logic [    QUEUES*16-1:0] serials_i,  // of its next record
    input logic [    QUEUES*24-1:0] stages_i,

    output logic [QUEUES-1:0] cause_o,  // the queue that is waited for; none if no command is at work
    output logic [      23:0] stage_o   // of the engine's product, or else of that queue's command
);
  localparam int COMPUTE = engine_pkg::COMPUTE_QUEUE;

  logic [QUEUES-1:0] working, working_q, oldest_q, subject;
  logic [QUEUES*QUEUES-1:0] roots;
  logic [QUEUES*16-1:0] serials;
  logic [QUEUES*24-1:0] stages;

  assign working = offered_i | running_i;

  for (genvar q = 0; q < QUEUES; q++) begin : g_queue
    // A transfer that is at work has a piece on its way, or is the queue's latest.
    localparam int MOST = q == COMPUTE || q == engine_pkg::VECTOR_QUEUE ? 2 : engine_pkg::PIECES;

    logic [39:0] next, first, oldest_own_q;  // a serial and a stage
    logic listed, unused_full, unused_empty;
    logic [QUEUES-1:0] awaited, first_awaited, root, root_q, older;

    assign next = {serials_i[q*16+:16], stages_i[q*24+:24]};

    macro_fifo #(.WIDTH(40), .DEPTH(MOST)) u_running (
        .push_i (begins_i[q]),
        .data_i (next),
        .full_o (unused_full),
        .empty_o(unused_empty),
        .valid_o(listed),
        .ready_i(finish_i[q]),
        .data_o (first),
        .*
    );

    // A record stays in its queue's register until it is listed.
    always_ff @(posedge clk_i) oldest_own_q <= listed ? first : next;
    `ASSERT(AFinishingCommandIsListed, finish_i[q] |-> listed)

    assign {serials[q*16+:16], stages[q*24+:24]} = oldest_own_q;
    assign awaited = waiting_i[q] ? awaited_i[q*QUEUES+:QUEUES] : '0;
    assign first_awaited = awaited & -awaited;

    always_comb begin
      root = '0;
      for (int other = 0; other < QUEUES; other++) root = root | (first_awaited[other] ? roots[other*QUEUES+:QUEUES] : '0);
    end

    for (genvar other = 0; other < QUEUES; other++) begin : g_other
      logic [15:0] lead;
      assign lead = serials[other*16+:16] - serials[q*16+:16];
      assign older[other] = working_q[other] && $signed(lead) < 0;
    end

    always_ff @(posedge clk_i) begin
      root_q <= !rst_ni ? '0 : working[q] ? QUEUES'(1) << q : root;
      oldest_q[q] <= rst_ni && working_q[q] && older == '0;
    end

    assign roots[q*QUEUES+:QUEUES] = root_q;

    `ASSERT(AnIdleQueueWaitsForNothing, !working[q] && !waiting_i[q] |=> root_q == '0)
  end

  logic [23:0] stage;

  assign subject = working[COMPUTE] || waiting_i[COMPUTE] ? roots[COMPUTE*QUEUES+:QUEUES] : oldest_q;
  assign cause_o = subject & working;

  always_comb begin
    stage = '0;
    for (int q = 0; q < QUEUES; q++) stage = stage | (cause_o[q] ? stages[q*24+:24] : '0);
  end

  always_ff @(posedge clk_i) begin
    working_q <= rst_ni ? working : '0;
    if (cause_o != '0) stage_o <= stage;
    if (!rst_ni) stage_o <= '0;
  end
endmodule
