// Hands out the room of one ring of staging, a piece at a time, and takes it back in the same order.
`include "checks.svh"

module staging_room (
    input logic clk_i,
    input logic rst_ni,

    input  logic [11:0]                  wanted_i,
    output logic                         fits_o,
    input  logic                         take_i,
    output engine_pkg::staging_address_t address_o,

    input logic        give_i,
    input logic [11:0] given_i,

    output logic [$clog2(engine_pkg::PIECES):0] pieces_o
);
  localparam int BITS = $clog2(engine_pkg::STAGING_BYTES) + 2;
  localparam int COUNT_BITS = $clog2(engine_pkg::PIECES) + 1;

  logic [BITS-1:0] free_q;

  assign fits_o = BITS'(wanted_i) <= free_q && pieces_o != COUNT_BITS'(engine_pkg::PIECES);

  always_ff @(posedge clk_i) begin
    if (take_i) address_o <= address_o + engine_pkg::STAGING_BITS'(wanted_i);
    free_q <= free_q - (take_i ? BITS'(wanted_i) : '0) + (give_i ? BITS'(given_i) : '0);
    pieces_o <= pieces_o + COUNT_BITS'(take_i) - COUNT_BITS'(give_i);
    if (!rst_ni) {address_o, pieces_o, free_q} <= {{engine_pkg::STAGING_BITS + COUNT_BITS{1'b0}}, BITS'(engine_pkg::STAGING_BYTES)};
  end

  `ASSERT(AllRoomComesBack, pieces_o == '0 |-> free_q == BITS'(engine_pkg::STAGING_BYTES))
  `COVER(StagingHasNoRoom, free_q < BITS'(wanted_i) && pieces_o != '0)
  `COVER(AllPiecesAreOnTheirWay, pieces_o == COUNT_BITS'(engine_pkg::PIECES))
endmodule
