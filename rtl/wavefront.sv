// Delays the load and swap strobes so that they cross the arrays in step with the data. All arrays
// share it. A strobe presented in cycle t acts on cell (r, c) in cycle t + 1 + r + c; the one
// cycle is that of operand_edge.
//
// A weight beat shifts along its rows as far as its column, so the columns load right to left.
module wavefront #(
    parameter int ROWS = 8,
    parameter int COLUMNS = 8
) (
    input  logic                    clk_i,
    input  logic                    rst_ni,
    input  logic                    load_i,
    input  logic [            31:0] load_column_i,
    input  logic                    swap_i,
    output logic [ROWS*COLUMNS-1:0] load_o,
    output logic [ROWS+COLUMNS-2:0] swap_o
);
  always_ff @(posedge clk_i) swap_o <= rst_ni ? (ROWS + COLUMNS - 1)'({swap_o, swap_i}) : '0;

  for (genvar c = 0; c < COLUMNS; c++) begin : g_column
    logic reached;
    logic [ROWS-1:0] load_q;

    delay_line #(.DEPTH(c), .CLEAR(1'b1)) u_along (
        .clk_i,
        .rst_ni,
        .data_i(load_i && load_column_i + 1 > c),
        .data_o(reached)
    );
    always_ff @(posedge clk_i) load_q <= rst_ni ? ROWS'({load_q, reached}) : '0;

    for (genvar r = 0; r < ROWS; r++) begin : g_row
      assign load_o[r*COLUMNS+c] = load_q[r];
    end
  end
endmodule
