// The square root of 128 bits, rounded down, 64 cycles later. It is found in ROOT_STAGES stages, each
// a bit a cycle, so radicands must be 64 / that many cycles apart.
module root_unit (
    input logic clk_i,
    input logic rst_ni,

    input  logic         valid_i,
    input  logic [127:0] radicand_i,
    output logic         valid_o,
    output logic [ 63:0] root_o
);
  localparam int STAGES = engine_pkg::ROOT_STAGES, TURNS = 64 / STAGES;
  localparam int STATE_BITS = 64 + 128 + 64;  // the rest, the bits that it has yet to take, and the root

  wire [STATE_BITS-1:0] states[STAGES+1]  /* verilator split_var */;
  wire arrives[STAGES+1]  /* verilator split_var */;

  assign {states[0], arrives[0]} = {64'd0, radicand_i, 64'd0, valid_i};

  for (genvar s = 0; s < STAGES; s++) begin : g_stage
    logic [STATE_BITS-1:0] state_q;
    logic [65:0] rest;
    logic [125:0] untaken;
    logic [63:0] root;
    logic [66:0] less;
    logic leaves, unused;

    assign {rest, untaken, root} = arrives[s] ? states[s] : state_q;
    assign less = {1'b0, rest} - {1'b0, root, 2'b01};

    always_ff @(posedge clk_i) state_q <= {less[66] ? rest[63:0] : less[63:0], untaken, 2'b00, root[62:0], !less[66]};

    delay_line #(.DEPTH(TURNS), .CLEAR(1'b1)) u_turns (.data_i(arrives[s]), .data_o(leaves), .*);

    assign {states[s+1], arrives[s+1]} = {state_q, leaves};
    assign unused = ^less[65:64];
  end

  logic [191:0] unused_rest;
  assign {unused_rest, root_o, valid_o} = {states[STAGES], arrives[STAGES]};
endmodule
