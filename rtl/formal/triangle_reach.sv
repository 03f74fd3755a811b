// Proves that pass_walker reaches each pack of a triangle exactly once, for every matrix of up to 7 x 7,
// every diagonal, both sides, both axes and both uses of the lanes, when nothing stalls it.
// The command's reach is set as sim/stream/product_command.cpp sets it. The proof watches one
// element, which may be any. A pack that misses the triangle must not be reached, unless it is the only
// issue of its pass.
module triangle_reach (
    input logic clk_i
);
  localparam int B = engine_pkg::FIELD_BITS;
  localparam int PACK = engine_pkg::ROWS, LANES = engine_pkg::LANES;

  (* anyconst *) logic [2:0] rows, columns, row, column;
  (* anyconst *) logic signed [3:0] diagonal;
  (* anyconst *) logic upper, of_channels, filter_lanes;

  // The watched element's pack, from the definitions alone.
  logic signed [B-1:0] all_rows, all_columns, offset, width, height, left, right, top, bottom;
  logic touches;

  assign {all_rows, all_columns} = {B'(rows), B'(columns)};
  assign offset = diagonal;
  assign width = !of_channels && filter_lanes ? PACK * LANES : PACK;
  assign height = filter_lanes ? 1 : LANES;
  assign left = B'(column) & -width;
  assign top = B'(row) & -height;
  assign right = (left + width < all_columns ? left + width : all_columns) - 1;
  assign bottom = (top + height < all_rows ? top + height : all_rows) - 1;
  assign touches = upper ? right - top >= offset : left - bottom <= offset;

  engine_pkg::product_t product;
  engine_pkg::pass_t pass;
  logic signed [B-1:0] padded_rows;
  logic [1:0] phase_q = '0;  // reset, offer the product, walk
  logic [2:0] passes_q = '0;
  logic seen_q = 1'b0, ended_q = 1'b0, valid;

  assign padded_rows = (all_rows + height - 1) & -height;
  always_comb begin
    product = '0;
    product.reduction.passes = of_channels ? (all_columns + PACK - 1) >> 1 : 1;
    product.reduction.channels = of_channels ? all_columns : 1;
    product.reduction.kernel_y = 1;
    product.reduction.kernel_x = 1;
    product.filters.on_lanes = filter_lanes;
    product.filters.sets = 1;
    product.filters.filters = of_channels ? 1 : all_columns;
    product.reach.most = !upper ? padded_rows : all_columns - offset < all_rows ? all_columns - offset : all_rows;
    product.reach.first = upper ? width - offset : padded_rows + offset;
    product.reach.pass_step = !of_channels ? 0 : upper ? width : -width;
    product.reach.filters_step = of_channels ? 0 : upper ? width : -width;
  end

  pass_walker u_walker (
      .clk_i,
      .rst_ni         (phase_q != 0),
      .product_valid_i(phase_q == 1),
      .product_ready_o(),
      .product_i      (product),
      .pass_valid_o   (valid),
      .pass_ready_i   (1'b1),
      .pass_o         (pass)
  );

  // A lower triangle's row is walked from its end. A pass always has its first issue.
  logic signed [B-1:0] reach, walked;
  logic [LANES*B-1:0] sum_addresses;
  logic [B-1:0] first_column;
  logic visits;

  assign reach = pass.reach;
  assign walked = upper ? top : padded_rows - height - top;
  assign sum_addresses = pass.lanes.sum_addresses;
  assign first_column = of_channels ? pass.slots.places : sum_addresses[B-1:2];
  assign visits = first_column == left && (walked == 0 || walked < reach);

  always_ff @(posedge clk_i) begin
    if (phase_q != 2) phase_q <= phase_q + 1;
    if (phase_q == 2 && valid) begin
      passes_q <= passes_q + 1;
      seen_q <= seen_q || visits;
      ended_q <= pass.ends_product;
    end
  end

  always_comb begin
    assume (row < rows && column < columns);
    if (phase_q == 2) begin
      assert (!(valid && ended_q) && passes_q <= 4);
      if (valid && visits) assert (!seen_q && (touches || reach <= height));
      if (ended_q && touches) assert (seen_q);
    end
  end
endmodule
