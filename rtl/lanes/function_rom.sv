// Entry `index_i` of CONTENTS, the first lowest, a cycle later. Beyond the last it is undefined.
module function_rom #(
    parameter int WIDTH = 1,
    parameter int DEPTH = 2,
    parameter logic [WIDTH*DEPTH-1:0] CONTENTS = '0
) (
    input  logic                     clk_i,
    input  logic [$clog2(DEPTH)-1:0] index_i,
    output logic [        WIDTH-1:0] entry_o
);
`ifdef SYNTHESIS
  // Tools know a ROM by this form. A simulator would keep a copy of it for each lane.
  logic [WIDTH-1:0] entries[DEPTH];
  initial for (int i = 0; i < DEPTH; i++) entries[i] = CONTENTS[i*WIDTH+:WIDTH];
  always_ff @(posedge clk_i) entry_o <= entries[index_i];
`else
  always_ff @(posedge clk_i) entry_o <= CONTENTS[index_i*WIDTH+:WIDTH];
`endif
endmodule
