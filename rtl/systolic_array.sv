// ROWS x COLUMNS weight-stationary cells. Inputs and weights are presented all rows at once and
// skewed here: what is presented in cycle t reaches cell (r, c) in cycle t + r + c, and column c's
// sum appears in cycle t + ROWS + c.
module systolic_array #(
    parameter int ROWS = 8,
    parameter int COLUMNS = 8,
    parameter int SUM_BITS = 21
) (
    input  logic                        clk_i,
    input  logic                        rst_ni,
    input  logic [    ROWS*COLUMNS-1:0] load_i,     // for each cell, already skewed
    input  logic [    ROWS+COLUMNS-2:0] swap_i,     // for each diagonal r + c
    input  logic [          ROWS*9-1:0] inputs_i,
    input  logic [          ROWS*9-1:0] weights_i,
    output logic [COLUMNS*SUM_BITS-1:0] sums_o
);
  for (genvar r = 0; r < ROWS; r++) begin : g_row
    logic [8:0] row_input, row_weight;

    delay_line #(.WIDTH(18), .DEPTH(r)) u_skew (
        .clk_i,
        .rst_ni,
        .data_i({inputs_i[r*9+:9], weights_i[r*9+:9]}),
        .data_o({row_input, row_weight})
    );

    for (genvar c = 0; c < COLUMNS; c++) begin : g_column
      logic [8:0] left_input, left_shadow, right_input, right_shadow;
      logic [SUM_BITS-1:0] above, below;

      if (c == 0) begin : g_left_edge
        assign left_input  = row_input;
        assign left_shadow = row_weight;
      end else begin : g_from_left
        assign left_input  = g_column[c-1].right_input;
        assign left_shadow = g_column[c-1].right_shadow;
      end
      if (r == 0) begin : g_top_edge
        assign above = '0;
      end else begin : g_from_above
        assign above = g_row[r-1].g_column[c].below;
      end

      pack_cell #(.SUM_BITS(SUM_BITS)) u_cell (
          .clk_i,
          .load_i  (load_i[r*COLUMNS+c]),
          .swap_i  (swap_i[r+c]),
          .input_i (left_input),
          .shadow_i(left_shadow),
          .sum_i   (above),
          .input_o (right_input),
          .shadow_o(right_shadow),
          .sum_o   (below)
      );

      if (c == COLUMNS - 1) begin : g_right_edge
        logic unused;
        assign unused = ^{right_input, right_shadow};
      end
      if (r == ROWS - 1) begin : g_bottom_edge
        assign sums_o[c*SUM_BITS+:SUM_BITS] = below;
      end
    end
  end
endmodule
