// Counts through LOOPS nested loops, each {last, jump}, the fastest lowest. jump_o is that of the loop
// which the next step moves on. After the last step it stands at the first again.
module jump_counter #(
    parameter int LOOPS = 1,
    parameter int COUNT_BITS = 1,
    parameter int JUMP_BITS = 1,
    localparam int LOOP_BITS = COUNT_BITS + JUMP_BITS
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic [LOOPS*LOOP_BITS-1:0] loops_i,
    input  logic                       step_i,
    output logic [      JUMP_BITS-1:0] jump_o,
    output logic                       last_o
);
  logic [LOOPS-1:0] at_last, moves;

  for (genvar l = 0; l < LOOPS; l++) begin : g_loop
    localparam logic [LOOPS-1:0] INNER = (1 << l) - 1;

    logic [COUNT_BITS-1:0] count_q;
    logic inner_end;

    assign at_last[l] = count_q == loops_i[l*LOOP_BITS+JUMP_BITS+:COUNT_BITS];
    assign inner_end = (at_last & INNER) == INNER;
    assign moves[l] = inner_end && !at_last[l];

    always_ff @(posedge clk_i) begin
      if (step_i && inner_end) count_q <= at_last[l] ? '0 : count_q + 1'b1;
      if (!rst_ni) count_q <= '0;
    end
  end

  always_comb begin
    jump_o = '0;
    for (int l = 0; l < LOOPS; l++) jump_o = jump_o | (moves[l] ? loops_i[l*LOOP_BITS+:JUMP_BITS] : '0);
  end

  assign last_o = &at_last;
endmodule
