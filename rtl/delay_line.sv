// data_o is data_i of DEPTH cycles ago. With CLEAR, reset empties the line; data needs no reset,
// but the valid bits that travel beside it do.
module delay_line #(
    parameter int WIDTH = 1,
    parameter int DEPTH = 1,
    parameter bit CLEAR = 1'b0
) (
    input  logic             clk_i,
    input  logic             rst_ni,
    input  logic [WIDTH-1:0] data_i,
    output logic [WIDTH-1:0] data_o
);
  for (genvar i = 0; i <= DEPTH; i++) begin : g_stage
    logic [WIDTH-1:0] data;
    if (i == 0) begin : g_in
      assign data = data_i;
    end else begin : g_register
      always_ff @(posedge clk_i) data <= CLEAR && !rst_ni ? '0 : g_stage[i-1].data;
    end
  end
  assign data_o = g_stage[DEPTH].data;

  if (DEPTH == 0) begin : g_wire
    logic unused;
    assign unused = clk_i ^ rst_ni;
  end
endmodule
