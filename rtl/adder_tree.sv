// The sum of TERMS signed terms, modulo 2^32, $clog2(TERMS) cycles later.
module adder_tree #(
    parameter int TERMS = 9,
    parameter int TERM_BITS = 21
) (
    input  logic                       clk_i,
    input  logic [TERMS*TERM_BITS-1:0] terms_i,
    output logic [               31:0] sum_o
);
  localparam int LEVELS = $clog2(TERMS);
  localparam int BITS = TERM_BITS + LEVELS < 32 ? TERM_BITS + LEVELS : 32;

  for (genvar level = 0; level <= LEVELS; level++) begin : g_level
    for (genvar i = 0; i << level < TERMS; i++) begin : g_node
      logic signed [BITS-1:0] sum;
      if (level == 0) begin : g_term
        assign sum = BITS'($signed(terms_i[i*TERM_BITS+:TERM_BITS]));
      end else if ((2 * i + 1) << (level - 1) < TERMS) begin : g_pair
        always_ff @(posedge clk_i)
          sum <= g_level[level-1].g_node[2*i].sum + g_level[level-1].g_node[2*i+1].sum;
      end else begin : g_single
        always_ff @(posedge clk_i) sum <= g_level[level-1].g_node[2*i].sum;
      end
    end
  end

  logic signed [BITS-1:0] total;
  assign total = g_level[LEVELS].g_node[0].sum;
  assign sum_o = 32'(total);

  if (LEVELS == 0) begin : g_wire
    logic unused;
    assign unused = clk_i;
  end
endmodule
