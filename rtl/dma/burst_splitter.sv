// Cuts the runs of a piece into AXI bursts, one a cycle. None has over 256 beats, or crosses a
// multiple of 4 KiB. A piece that is taken in cycle t has its first burst offered in t + 3, and the
// next piece can be taken two cycles before this one's last burst is offered.
`include "checks.svh"

module burst_splitter (
    input logic clk_i,
    input logic rst_ni,

    input engine_pkg::address_t base_i,

    input  logic                         piece_valid_i,
    output logic                         piece_ready_o,
    input  engine_pkg::address_t         far_i,
    input  engine_pkg::far_runs_t        runs_i,
    input  engine_pkg::staging_address_t staged_i,

    output logic                         valid_o,
    input  logic                         ready_i,
    output engine_pkg::burst_t           burst_o,
    output engine_pkg::staging_address_t staged_o,  // where byte 0 of its first beat would lie
    output logic                         last_o     // of its piece
);
  localparam int SPAN = engine_pkg::BUS_BYTES >= 16 ? 4096 : 256 * engine_pkg::BUS_BYTES;
  localparam int SPAN_BITS = $clog2(SPAN);
  localparam int SHIFT = engine_pkg::BUS_SHIFT;

  // First stage: a run a cycle. The jump to the next is looked up one run ahead.
  engine_pkg::far_runs_t runs_q;
  engine_pkg::address_t run_q;
  logic [31:0] jump, jump_q;
  logic looking_q, last_run, last_run_q, run_valid_q, run_ready, look, first_q;
  engine_pkg::address_t far_q;
  engine_pkg::staging_address_t piece_staged_q, staged_q;
  logic [11:0] left_q;
  logic split_q;  // the run's first burst has left

  assign look = looking_q && (!run_valid_q || run_ready);
  assign piece_ready_o = !looking_q;

  jump_counter #(.LOOPS(5), .COUNT_BITS(11), .JUMP_BITS(32)) u_runs (
      .loops_i({runs_q.loop4, runs_q.loop3, runs_q.loop2, runs_q.loop1, runs_q.loop0}),
      .step_i (look),
      .jump_o (jump),
      .last_o (last_run),
      .*
  );

  always_ff @(posedge clk_i) begin
    if (piece_ready_o) {runs_q, far_q, piece_staged_q, first_q} <= {runs_i, far_i, staged_i, 1'b1};
    if (look) begin
      run_q <= first_q ? far_q + base_i : run_q + 40'($signed(jump_q));
      {jump_q, last_run_q, first_q} <= {jump, last_run, 1'b0};
    end
    looking_q <= rst_ni && (looking_q ? !(look && last_run) : piece_valid_i);
    run_valid_q <= rst_ni && (look || (run_valid_q && !run_ready));
  end

  // Second stage: a burst a cycle. All but a run's first begin at a boundary.
  logic [39-SPAN_BITS:0] span_q, span;
  logic [SPAN_BITS-1:0] first, final_byte;
  logic [12:0] reach;
  logic ends_run, emit;

  assign {span, first} = split_q ? {span_q, {SPAN_BITS{1'b0}}} : run_q;
  assign reach = 13'(first) + 13'(left_q);
  assign ends_run = reach < 13'(SPAN);
  assign final_byte = ends_run ? reach[SPAN_BITS-1:0] : '1;
  assign emit = run_valid_q && (!valid_o || ready_i);
  assign run_ready = emit && ends_run;

  // left_q is the run's bytes that no burst has yet, less one.
  always_ff @(posedge clk_i) begin
    if (emit) begin
      burst_o <= {span, first, 8'(final_byte[SPAN_BITS-1:SHIFT]) - 8'(first[SPAN_BITS-1:SHIFT]), final_byte[SHIFT-1:0]};
      staged_o <= staged_q - engine_pkg::STAGING_BITS'(first[SHIFT-1:0]);
      last_o <= ends_run && last_run_q;
      span_q <= span + 1'b1;
      split_q <= !ends_run;
      left_q <= 12'(reach - 13'(SPAN));
      staged_q <= staged_q + engine_pkg::STAGING_BITS'(ends_run ? 13'(left_q) + 13'd1 : 13'(SPAN) - 13'(first));
    end
    if (look) left_q <= runs_q.bytes - 12'd1;
    if (look && first_q) staged_q <= piece_staged_q;
    valid_o <= emit || (valid_o && !ready_i);
    if (!rst_ni) {split_q, valid_o} <= '0;
  end

  `COVER(ARunCrossesABoundary, emit && split_q)
  `COVER(ABurstBeginsWithinABeat, emit && first[SHIFT-1:0] != '0)
  `COVER(RunsHaveThreeLoops, look && runs_q.loop2.last != '0)
endmodule
