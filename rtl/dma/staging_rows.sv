// The row of each macro of staging, for up to half a row of bytes from `address_i` on.
module staging_rows #(
    localparam int MACROS = engine_pkg::TURN_MACROS,
    localparam int ROW_BITS = engine_pkg::STAGING_ROW_BITS
) (
    input  engine_pkg::staging_address_t address_i,
    output logic [MACROS*ROW_BITS-1:0]   rows_o
);
  logic [ROW_BITS-1:0] row, next_row;
  logic [$clog2(MACROS)-1:0] first_macro;
  logic [$clog2(engine_pkg::TURN_WORD)-1:0] unused_byte;

  assign {row, first_macro, unused_byte} = address_i;
  assign next_row = row + 1'b1;

  for (genvar m = 0; m < MACROS; m++) begin : g_macro
    assign rows_o[m*ROW_BITS+:ROW_BITS] = m < 32'(first_macro) ? next_row : row;
  end
endmodule
