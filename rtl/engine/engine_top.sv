// One engine as it can be built: its three buffers of SRAM macros, and the units that work on them.
//
// Each unit takes commands on a valid/ready channel, and pulses `done` for each. It has a clock of
// its own, which is clk_i, but may be gated off while the unit is idle. The reset is synchronous,
// and one cycle of all clocks is enough.
`include "checks.svh"

module engine_top (
    input logic clk_i,
    input logic rst_ni,

    output engine_pkg::sizes_t sizes_o,
    // The ports that something outside wants, which goes before all units, and whether it must wait.
    input  engine_pkg::ports_t outside_claim_i,
    output logic               outside_hold_o,

    input  logic               piece_clk_i,
    input  logic               piece_valid_i,
    output logic               piece_ready_o,
    input  engine_pkg::piece_t piece_i,
    output logic               piece_done_o,

    // The DMA's side of staging, whose clock may be any.
    input  logic                       staging_clk_i,
    input  engine_pkg::staging_write_t staging_write_i,
    input  engine_pkg::staging_read_t  staging_read_i,
    output engine_pkg::staging_words_t staging_words_o,

    input  logic                 product_clk_i,
    input  logic                 product_valid_i,
    output logic                 product_ready_o,
    input  engine_pkg::product_t product_i,
    output logic                 product_done_o,
    output logic                 issuing_o,
    output logic                 awaiting_weights_o,
    output logic                 product_held_o,
    output logic                 product_held_by_vector_o,

    input  logic                    requantise_clk_i,
    input  logic                    requantise_valid_i,
    output logic                    requantise_ready_o,
    input  engine_pkg::requantise_t requantise_i,
    output logic                    requantise_done_o,

    // The rest of the vector unit, which works only while the requantiser does not. It shares that
    // one's turn at the ports, and its way to the accumulators.
    input  engine_pkg::claim_t        lanes_claim_i,
    output logic                      lanes_hold_o,
    input  engine_pkg::lanes_access_t lanes_access_i,
    output engine_pkg::lanes_words_t  lanes_words_o
);
  assign sizes_o = {8'(engine_pkg::FIELD_BITS), 8'(engine_pkg::INPUT_ROW_BITS), 8'(engine_pkg::WEIGHT_ROW_BITS), 8'(engine_pkg::SUM_ROW_BITS)};

  engine_pkg::input_read_t input_read;
  engine_pkg::input_words_t input_words;
  engine_pkg::input_write_t input_write;
  engine_pkg::weight_read_t weight_read;
  engine_pkg::weight_words_t weight_words;
  engine_pkg::weight_write_t weight_write;
  engine_pkg::sum_read_t product_read, requantise_read, fill_read;
  engine_pkg::sum_words_t product_words, requantise_words, fill_words;
  engine_pkg::sum_write_t product_write, requantise_write, drain_write;
  engine_pkg::claim_t product_claim, requantise_claim, fill_claim, drain_claim;
  logic product_hold, requantise_hold, fill_hold, drain_hold;

  engine_pkg::claim_t vector_claim;
  engine_pkg::sum_read_t vector_read;
  engine_pkg::sum_write_t vector_write;
  engine_pkg::input_words_t lanes_inputs;
  engine_pkg::weight_words_t lanes_weights;

  assign vector_claim = requantise_claim | lanes_claim_i;
  assign vector_read = requantise_read | lanes_access_i.sums;
  assign vector_write = requantise_write | lanes_access_i.results;
  assign lanes_words_o = {lanes_inputs, lanes_weights, requantise_words};
  assign lanes_hold_o = requantise_hold;

  assign product_held_o = product_hold;
  assign product_held_by_vector_o = (product_claim.ports & vector_claim.ports) != '0;

  product_unit u_product (
      .clk_i         (product_clk_i),
      .done_o        (product_done_o),
      .claim_o       (product_claim),
      .hold_i        (product_hold),
      .weight_read_o (weight_read),
      .weight_words_i(weight_words),
      .input_read_o  (input_read),
      .input_words_i (input_words),
      .sum_read_o    (product_read),
      .sum_words_i   (product_words),
      .sum_write_o   (product_write),
      .*
  );

  requantise_unit u_requantise (
      .clk_i  (requantise_clk_i),
      .done_o (requantise_done_o),
      .claim_o(requantise_claim),
      .hold_i (requantise_hold),
      .read_o (requantise_read),
      .words_i(requantise_words),
      .write_o(requantise_write),
      .*
  );

  turn_unit u_turn (
      .clk_i         (piece_clk_i),
      .fill_claim_o  (fill_claim),
      .fill_hold_i   (fill_hold),
      .drain_claim_o (drain_claim),
      .drain_hold_i  (drain_hold),
      .sum_read_o    (fill_read),
      .sum_words_i   (fill_words),
      .input_write_o (input_write),
      .weight_write_o(weight_write),
      .sum_write_o   (drain_write),
      .*
  );

  port_arbiter #(.UNITS(5), .PORTS(engine_pkg::SHARED_PORTS)) u_arbiter (
      .clk_i,
      .rst_ni,
      .claims_i   ({product_claim.ports, vector_claim.ports, fill_claim.ports, drain_claim.ports, outside_claim_i}),
      .in_flight_i({product_claim.in_flight, vector_claim.in_flight, fill_claim.in_flight, drain_claim.in_flight, 1'b0}),
      .hold_o     ({product_hold, requantise_hold, fill_hold, drain_hold, outside_hold_o})
  );

  macro_buffer #(
      .WORD(engine_pkg::WORD), .MACROS(engine_pkg::INPUT_MACROS), .ROW_BITS(engine_pkg::INPUT_ROW_BITS), .BANKS(engine_pkg::BANKS),
      .READERS(2)
  ) u_inputs (
      .clk_i,
      .rst_ni,
      .read_enables_i ({input_read.enables, lanes_access_i.inputs.enables}),
      .read_rows_i    ({input_read.rows, lanes_access_i.inputs.rows}),
      .read_words_o   ({input_words, lanes_inputs}),
      .write_strobes_i(input_write.strobes),
      .write_rows_i   (input_write.rows),
      .write_words_i  (input_write.words)
  );
  macro_buffer #(
      .WORD(engine_pkg::WORD), .MACROS(engine_pkg::WEIGHT_MACROS), .ROW_BITS(engine_pkg::WEIGHT_ROW_BITS), .BANKS(engine_pkg::BANKS),
      .READERS(2)
  ) u_weights (
      .clk_i,
      .rst_ni,
      .read_enables_i ({weight_read.enables, lanes_access_i.weights.enables}),
      .read_rows_i    ({weight_read.rows, lanes_access_i.weights.rows}),
      .read_words_o   ({weight_words, lanes_weights}),
      .write_strobes_i(weight_write.strobes),
      .write_rows_i   (weight_write.rows),
      .write_words_i  (weight_write.words)
  );
  macro_buffer #(
      .WORD(engine_pkg::SUM_WORD), .MACROS(engine_pkg::SUM_MACROS), .ROW_BITS(engine_pkg::SUM_ROW_BITS), .BANKS(engine_pkg::BANKS),
      .SPLIT(1'b1), .TWO_PORT(1'b1), .READERS(3), .WRITERS(3)
  ) u_accumulators (
      .clk_i,
      .rst_ni,
      .read_enables_i ({product_read.enables, vector_read.enables, fill_read.enables}),
      .read_rows_i    ({product_read.rows, vector_read.rows, fill_read.rows}),
      .read_words_o   ({product_words, requantise_words, fill_words}),
      .write_strobes_i({product_write.strobes, vector_write.strobes, drain_write.strobes}),
      .write_rows_i   ({product_write.rows, vector_write.rows, drain_write.rows}),
      .write_words_i  ({product_write.words, vector_write.words, drain_write.words})
  );

  // Once all ports are granted to the outside, no unit may touch a macro.
  `ASSERT(TheOutsideGetsItsPorts, outside_claim_i == '1 && $past(outside_claim_i) == '1 && !outside_hold_o |->
          {input_read.enables, weight_read.enables, product_read.enables, vector_read.enables, fill_read.enables,
           input_write.strobes, weight_write.strobes, product_write.strobes, vector_write.strobes, drain_write.strobes} == '0)
endmodule
