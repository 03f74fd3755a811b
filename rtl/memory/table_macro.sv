// A two-port sram_macro for words of any number of bits, which are written whole.
module table_macro #(
    parameter int WIDTH = 8,
    parameter int DEPTH = 2,
    localparam int ROW_BITS = $clog2(DEPTH)
) (
    input  logic                clk_i,
    input  logic                read_i,
    input  logic [ROW_BITS-1:0] read_row_i,
    output logic [   WIDTH-1:0] data_o,
    input  logic                write_i,
    input  logic [ROW_BITS-1:0] write_row_i,
    input  logic [   WIDTH-1:0] data_i
);
  sram_macro #(.WORD(1), .UNIT(WIDTH), .DEPTH(DEPTH), .TWO_PORT(1'b1)) u_macro (
      .clk_i,
      .read_i,
      .row_i       (read_row_i),
      .read_word_o (data_o),
      .write_clk_i (clk_i),
      .strobes_i   (write_i),
      .write_row_i,
      .write_word_i(data_i)
  );
endmodule
