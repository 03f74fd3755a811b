// Reads up to BYTES consecutive bytes of a buffer, from any address. They come five cycles later.
module stretch_reader #(
    parameter int BYTES = 8,
    parameter int WORD = 8,
    parameter int MACROS = 2,
    parameter int ROW_BITS = 4
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic               chosen_i,
    input  engine_pkg::index_t address_i,
    input  logic [  BYTES-1:0] mask_i,
    output logic [BYTES*8-1:0] data_o,

    output logic [         MACROS-1:0] enables_o,
    output logic [MACROS*ROW_BITS-1:0] rows_o,
    input  logic [  MACROS*WORD*8-1:0] words_i
);
  localparam int RUN = BYTES < WORD ? BYTES : WORD;
  localparam int SLOTS = BYTES / RUN;
  localparam int ADDRESS_BITS = ROW_BITS + $clog2(MACROS * WORD);

  logic [SLOTS*ADDRESS_BITS-1:0] addresses;
  logic [BYTES-1:0] mask_q;

  slot_addresses #(.SLOTS(SLOTS), .ADDRESS_BITS(ADDRESS_BITS)) u_slots (
      .clk_i,
      .runs_i     ({address_i, engine_pkg::FIELD_BITS'(RUN)}),
      .addresses_o(addresses)
  );

  always_ff @(posedge clk_i) mask_q <= rst_ni && chosen_i ? mask_i : '0;

  macro_reader #(.SLOTS(SLOTS), .RUN(RUN), .WORD(WORD), .MACROS(MACROS), .ROW_BITS(ROW_BITS)) u_reader (
      .addresses_i(addresses),
      .masks_i    (mask_q),
      .*
  );
endmodule
