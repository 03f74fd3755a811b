// The RUN lanes of one slot of the requantiser, with their biases and factors.
//
// start_i gives all lanes no bias and the command's factor. After it, a run of a table replaces
// those for the sums that follow, and a run of sums leaves as a run of results five cycles later.
module scaling_slot #(
    parameter int RUN = 1
) (
    input logic clk_i,
    input logic rst_ni,

    input logic                start_i,
    input logic                planes_i,
    input engine_pkg::factor_t factor_i,
    input engine_pkg::finish_t finish_i,

    input engine_pkg::contents_t contents_i,  // 0 without a beat
    input logic [   RUN-1:0]     lanes_i,
    input logic [RUN*32-1:0]     run_i,

    output logic [ RUN*4-1:0] mask_o,
    output logic [RUN*32-1:0] run_o
);
  logic [RUN-1:0] valid;
  logic [RUN*2-1:0] half_mask;
  logic [RUN*4-1:0] word_mask;
  logic [RUN*8-1:0] bytes;
  logic [RUN*16-1:0] halves;
  logic [RUN*32-1:0] words;

  for (genvar i = 0; i < RUN; i++) begin : g_lane
    // A factor is two words, which lie in the first or the second run of its table.
    localparam int MANTISSA = 2 * i, SHIFT = 2 * i + 1;
    logic [31:0] bias_q;
    logic [30:0] mantissa_q;
    logic [6:0] shift_q;

    always_ff @(posedge clk_i) begin
      if (start_i) begin
        bias_q <= '0;
        {mantissa_q, shift_q} <= factor_i;
      end else begin
        if (contents_i.biases) bias_q <= run_i[i*32+:32];
        if (MANTISSA < RUN ? contents_i.first_factors : contents_i.second_factors) mantissa_q <= run_i[MANTISSA%RUN*32+:31];
        if (SHIFT < RUN ? contents_i.first_factors : contents_i.second_factors) shift_q <= run_i[SHIFT%RUN*32+:7];
      end
    end

    scaling_lane u_lane (
        .clk_i,
        .rst_ni,
        .valid_i (contents_i.sums && lanes_i[i]),
        .high_i  (contents_i.high_sums),
        .sum_i   (run_i[i*32+:32]),
        .bias_i  (bias_q),
        .factor_i({mantissa_q, shift_q}),
        .planes_i,
        .finish_i,
        .valid_o (valid[i]),
        .result_o(words[i*32+:32])
    );
    assign {half_mask[i*2+:2], word_mask[i*4+:4]} = {6{valid[i]}};
    assign bytes[i*8+:8] = words[i*32+:8];
    assign halves[i*16+:16] = words[i*32+:16];
  end

  assign mask_o = finish_i.size[1] ? word_mask : finish_i.size[0] ? (RUN * 4)'(half_mask) : (RUN * 4)'(valid);
  assign run_o = finish_i.size[1] ? words : {words[RUN*32-1:RUN*16], halves[RUN*16-1:RUN*8], finish_i.size[0] ? halves[RUN*8-1:0] : bytes};
endmodule
