// Joins the lanes' results over each row, and keeps the totals for the scalar unit. A beat that comes
// in cycle t and closes its row is written in t + LEVELS + 2. A minimum is the maximum of complements.
module row_totals #(
    localparam int LANES = engine_pkg::VECTOR_LANES
) (
    input logic clk_i,
    input logic lanes_clk_i,
    input logic rst_ni,

    input engine_pkg::joining_code_t joining_i,
    input logic                      valid_i,
    input logic                      opens_i,
    input logic                      closes_i,
    input logic                      last_i,
    input logic [7:0]                row_i,
    input logic [LANES-1:0]          active_i,
    input logic [LANES*64-1:0]       results_i,
    output logic                     done_o,

    // The total comes a cycle later.
    input  logic [ 7:0] read_row_i,
    output logic [79:0] total_o
);
  localparam int LEVELS = $clog2(LANES), LEAVES = 1 << LEVELS, BITS = 64 + LEVELS;

  logic sums_q, smallest_q;
  logic [BITS-1:0] neutral;

  always_ff @(posedge clk_i) {sums_q, smallest_q} <= {joining_i == engine_pkg::JOINING_SUM, joining_i == engine_pkg::JOINING_MINIMUM};

  assign neutral = sums_q ? '0 : BITS'($signed({1'b1, 63'd0}));

  // A heap: node n joins nodes 2n + 1 and 2n + 2.
  wire [BITS-1:0] node[2*LEAVES-1]  /* verilator split_var */;

  for (genvar i = 0; i < LEAVES; i++) begin : g_leaf
    if (i < LANES) begin : g_lane
      logic [63:0] leaf_q;
      always_ff @(posedge lanes_clk_i) leaf_q <= active_i[i] ? results_i[i*64+:64] ^ {64{smallest_q}} : neutral[63:0];
      assign node[LEAVES-1+i] = BITS'($signed(leaf_q));
    end else begin : g_spare
      assign node[LEAVES-1+i] = neutral;
    end
  end

  for (genvar n = 0; n < LEAVES - 1; n++) begin : g_node
    logic [BITS-1:0] a, b, joined_q;

    assign {a, b} = {node[2*n+1], node[2*n+2]};
    always_ff @(posedge lanes_clk_i) joined_q <= sums_q ? a + b : $signed(a[63:0]) > $signed(b[63:0]) ? a : b;
    assign node[n] = joined_q;
  end

  logic [79:0] root, total_q;
  logic [7:0] row, row_q;
  logic valid, opens, closes, last, write_q;

  assign root = 80'($signed(node[0]));

  delay_line #(.WIDTH(2), .DEPTH(LEVELS + 1), .CLEAR(1'b1)) u_valid (.data_i({valid_i, valid_i && last_i}), .data_o({valid, last}), .*);
  delay_line #(.WIDTH(10), .DEPTH(LEVELS + 1)) u_row (.data_i({opens_i, closes_i, row_i}), .data_o({opens, closes, row}), .*);

  always_ff @(posedge clk_i) begin
    if (valid) total_q <= opens ? root : sums_q ? total_q + root : $signed(root[63:0]) > $signed(total_q[63:0]) ? root : total_q;
    {write_q, done_o} <= rst_ni ? {valid && closes, last} : '0;
    row_q <= row;
  end

  table_macro #(.WIDTH(80), .DEPTH(engine_pkg::TABLE_ROWS)) u_totals (
      .read_i     (1'b1),
      .data_o     (total_o),
      .write_i    (write_q),
      .write_row_i(row_q),
      .data_i     (total_q ^ {80{smallest_q}}),
      .*
  );

  logic unused;
  assign unused = ^neutral;
endmodule
