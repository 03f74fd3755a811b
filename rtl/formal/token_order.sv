// Proves that record_queue offers no record before each queue has finished as many commands as its
// header says, whatever words it is given and whenever they are taken. The other queues' counts may
// grow at any time, but stay less than 2^15 ahead of a token, as the compiler sees to.
module token_order (
    input logic                      clk_i,
    input logic                      start_i,
    input logic                      halt_i,
    input logic                      push_i,
    input engine_pkg::program_word_t word_i,
    input logic [5:0]                finishes_i,
    input logic                      ready_i
);
  logic running_q = 1'b0;
  logic [6*16-1:0] finished_q;
  logic [159:0] header;
  logic valid;

  record_queue #(.DEPTH(2)) u_queue (
      .rst_ni    (running_q),
      .finished_i(finished_q),
      .finish_i  (finishes_i[0]),
      .valid_o   (valid),
      .header_o  (header),
      .full_o(), .finished_o(), .body_o(), .begins_o(), .running_o(), .waiting_o(), .awaited_o(), .empty_o(),
      .*
  );

  always_ff @(posedge clk_i) running_q <= 1'b1;

  for (genvar q = 0; q < 6; q++) begin : g_queue
    logic [15:0] ahead;

    assign ahead = finished_q[q*16+:16] - header[64+q*16+:16];
    always_ff @(posedge clk_i) finished_q[q*16+:16] <= finished_q[q*16+:16] + 16'(finishes_i[q]);

    always_comb begin
      assume (ahead != 16'h7fff);
      assert (!running_q || !valid || !ahead[15]);
    end
  end
endmodule
