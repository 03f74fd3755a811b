// Staging: an inbound ring that the DMA writes and the fill reads, and an outbound one that the drain
// writes and the DMA reads. Both are of two-port macros, so neither side ever waits for the other.
//
// The DMA moves a word of each macro in each cycle of its clock, which may be another than the
// movers'. What it asks for in cycle t comes in t + 2. The movers have the timing of
// macro_reader and macro_writer.
`include "checks.svh"

module turn_staging #(
    localparam int SLOTS = engine_pkg::TURN_SLOTS,
    localparam int RUN = engine_pkg::TURN_RUN,
    localparam int B = engine_pkg::FIELD_BITS
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                       dma_clk_i,
    input  engine_pkg::staging_write_t dma_write_i,
    input  engine_pkg::staging_read_t  dma_read_i,
    output engine_pkg::staging_words_t dma_words_o,

    input  logic                   fill_i,
    input  logic [    SLOTS*B-1:0] fill_addresses_i,
    input  logic [  SLOTS*RUN-1:0] fill_masks_i,
    output logic [SLOTS*RUN*8-1:0] fill_data_o,

    input logic                   drain_i,
    input logic [    SLOTS*B-1:0] drain_addresses_i,
    input logic [  SLOTS*RUN-1:0] drain_masks_i,
    input logic [SLOTS*RUN*8-1:0] drain_data_i
);
  localparam int WORD = engine_pkg::TURN_WORD;
  localparam int MACROS = engine_pkg::TURN_MACROS;
  localparam int ROW_BITS = engine_pkg::STAGING_ROW_BITS;

  logic [MACROS-1:0] fill_enables;
  logic [MACROS*WORD-1:0] drain_strobes;
  logic [MACROS*ROW_BITS-1:0] fill_rows, drain_rows;
  logic [MACROS*WORD*8-1:0] fill_words, drain_words;

  turn_ring u_inbound (
      .write_clk_i    (dma_clk_i),
      .write_strobes_i(dma_write_i.strobes),
      .write_rows_i   (dma_write_i.rows),
      .write_words_i  (dma_write_i.words),
      .read_clk_i     (clk_i),
      .read_enables_i (fill_enables),
      .read_rows_i    (fill_rows),
      .read_words_o   (fill_words)
  );
  turn_reader #(.WORD(WORD), .MACROS(MACROS), .ROW_BITS(ROW_BITS)) u_reader (
      .chosen_i   (fill_i),
      .addresses_i(fill_addresses_i),
      .masks_i    (fill_masks_i),
      .data_o     (fill_data_o),
      .enables_o  (fill_enables),
      .rows_o     (fill_rows),
      .words_i    (fill_words),
      .*
  );

  turn_writer #(.WORD(WORD), .MACROS(MACROS), .ROW_BITS(ROW_BITS)) u_writer (
      .chosen_i   (drain_i),
      .addresses_i(drain_addresses_i),
      .masks_i    (drain_masks_i),
      .data_i     (drain_data_i),
      .strobes_o  (drain_strobes),
      .rows_o     (drain_rows),
      .words_o    (drain_words),
      .*
  );
  turn_ring u_outbound (
      .write_clk_i    (clk_i),
      .write_strobes_i(drain_strobes),
      .write_rows_i   (drain_rows),
      .write_words_i  (drain_words),
      .read_clk_i     (dma_clk_i),
      .read_enables_i ({MACROS{dma_read_i.enable}}),
      .read_rows_i    (dma_read_i.rows),
      .read_words_o   (dma_words_o)
  );

  // A piece goes on from a ring's last row to its first, as the crossbars ignore this bit.
  `COVER(AFillWrapsInStaging, fill_i && fill_masks_i[0] && fill_addresses_i[ROW_BITS+$clog2(MACROS*WORD)])
  `COVER(ADrainWrapsInStaging, drain_i && drain_masks_i[0] && drain_addresses_i[ROW_BITS+$clog2(MACROS*WORD)])
endmodule
