// Proves that no burst of the DMA or of the fetch unit crosses a multiple of 4 KiB, whatever the
// pieces are and whenever their bursts are taken. Loads and stores have the same splitter.
module burst_bounds (
    input logic                         clk_i,
    input engine_pkg::address_t         base_i,
    input logic                         piece_valid_i,
    input engine_pkg::address_t         far_i,
    input engine_pkg::far_runs_t        runs_i,
    input engine_pkg::staging_address_t staged_i,
    input logic                         ready_i,

    input logic        start_i,
    input logic [27:0] page_i,
    input logic [31:0] bytes_i,
    input logic        halt_i,
    input logic        burst_ready_i,
    input logic        beat_valid_i
);
  localparam int BUS = engine_pkg::BUS_BYTES;

  logic running_q = 1'b0;
  engine_pkg::burst_t moved, fetched;
  logic moves, fetches;

  burst_splitter u_splitter (.rst_ni(running_q), .valid_o(moves), .burst_o(moved), .piece_ready_o(), .staged_o(), .last_o(), .*);

  fetch_unit u_fetch (
      .rst_ni       (running_q),
      .address_i    ({page_i, 12'd0}),
      .burst_valid_o(fetches),
      .burst_o      (fetched),
      .beat_i       ({BUS * 8{1'b0}}),
      .valid_o(), .word_o(), .quiet_o(), .drained_o(),
      .*
  );

  always_ff @(posedge clk_i) running_q <= 1'b1;

  always_comb begin
    if (running_q && moves) assert (32'(moved.address[11:0]) / BUS * BUS + (32'(moved.last_beat) + 1) * BUS <= 4096);
    if (running_q && fetches) assert (32'(fetched.address[11:0]) + (32'(fetched.last_beat) + 1) * BUS <= 4096);
  end
endmodule
