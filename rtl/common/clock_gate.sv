// Stops a clock, high, in the cycles without enable_i, which must settle while the clock is high.
// Synthesis leaves it out, as tools put in their own library's gates.
module clock_gate (
    input  logic clk_i,
    input  logic enable_i,
    output logic clk_o
);
`ifdef SYNTHESIS
  assign clk_o = clk_i;
`else
  assign clk_o = clk_i || !enable_i;
`endif
endmodule
