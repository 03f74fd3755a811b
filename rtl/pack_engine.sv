// The pack engine: LANES x TAPS systolic arrays, the adders across the taps, and the accumulators.
//
// The command, weight, input and done channels are valid/ready. A command is `passes` passes, each
// of `weight_beats` weight beats (one column of every array, last column first) and `steps` input
// beats. Done follows the last input beat by ROWS + COLUMNS + $clog2(TAPS) + 1 cycles. Beats hold
// their elements lane by lane, then tap by tap, then row by row.
//
// The accumulator SRAM is outside: it has a read and a write port for each lane, is addressed in
// 32-bit words, and answers a read in the next cycle. Reset is synchronous.
module pack_engine #(
    parameter int ROWS = 8,
    parameter int COLUMNS = 8,
    parameter int TAPS = 9,
    parameter int LANES = 4,
    parameter int INPUT_PORT_BYTES = 144,
    parameter int WEIGHT_PORT_BYTES = 72,
    parameter int ACCUMULATOR_PORT_BYTES = 128
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic        command_valid_i,
    output logic        command_ready_o,
    input  logic [31:0] passes_i,
    input  logic [31:0] steps_i,
    input  logic [31:0] weight_beats_i,
    input  logic [31:0] input_bytes_i,        // what one beat takes through each port
    input  logic [31:0] weight_bytes_i,
    input  logic [31:0] sum_bytes_i,
    input  logic        input_signed_i,
    input  logic [ 7:0] input_zero_point_i,
    input  logic        weight_signed_i,
    input  logic [ 7:0] weight_zero_point_i,

    input  logic                         weight_valid_i,
    output logic                         weight_ready_o,
    input  logic [LANES*TAPS*ROWS*8-1:0] weight_data_i,
    input  logic [  LANES*TAPS*ROWS-1:0] weight_mask_i,

    input  logic                         input_valid_i,
    output logic                         input_ready_o,
    input  logic [LANES*TAPS*ROWS*8-1:0] input_data_i,
    input  logic [  LANES*TAPS*ROWS-1:0] input_mask_i,
    input  logic [         LANES*32-1:0] sum_address_i,
    input  logic [    LANES*COLUMNS-1:0] sum_mask_i,
    input  logic                         sum_overwrite_i,

    output logic [   LANES*COLUMNS-1:0] read_mask_o,
    output logic [        LANES*32-1:0] read_address_o,
    input  logic [LANES*COLUMNS*32-1:0] read_data_i,
    output logic [   LANES*COLUMNS-1:0] write_mask_o,
    output logic [        LANES*32-1:0] write_address_o,
    output logic [LANES*COLUMNS*32-1:0] write_data_o,

    output logic done_valid_o,
    input  logic done_ready_i,

    // Why no input beat enters in this cycle, for the counters.
    output logic awaiting_weights_o,
    output logic draining_o
);
  localparam int DEPTH = TAPS * ROWS;
  localparam int LATENCY = ROWS + COLUMNS + $clog2(TAPS);  // of a lane

  logic input_signed_q, weight_signed_q;
  logic [7:0] input_zero_point_q, weight_zero_point_q;

  always_ff @(posedge clk_i) begin
    if (command_valid_i && command_ready_o) begin
      input_signed_q <= input_signed_i;
      input_zero_point_q <= input_zero_point_i;
      weight_signed_q <= weight_signed_i;
      weight_zero_point_q <= weight_zero_point_i;
    end
  end

  logic [31:0] weight_column;
  logic swap, last_step, last_write;
  logic [ROWS*COLUMNS-1:0] cell_load;
  logic [ROWS+COLUMNS-2:0] diagonal_swap;

  pack_control #(
      .INPUT_PORT_BYTES(INPUT_PORT_BYTES),
      .WEIGHT_PORT_BYTES(WEIGHT_PORT_BYTES),
      .ACCUMULATOR_PORT_BYTES(ACCUMULATOR_PORT_BYTES)
  ) u_control (
      .weight_column_o(weight_column),
      .swap_o(swap),
      .last_step_o(last_step),
      .last_write_i(last_write),
      .*
  );
  wavefront #(.ROWS(ROWS), .COLUMNS(COLUMNS)) u_wavefront (
      .clk_i,
      .rst_ni,
      .load_i       (weight_valid_i && weight_ready_o),
      .load_column_i(weight_column),
      .swap_i       (swap),
      .load_o       (cell_load),
      .swap_o       (diagonal_swap)
  );
  delay_line #(.DEPTH(LATENCY), .CLEAR(1'b1)) u_last (
      .clk_i,
      .rst_ni,
      .data_i(last_step),
      .data_o(last_write)
  );

  for (genvar l = 0; l < LANES; l++) begin : g_lane
    logic [COLUMNS*32-1:0] sums;
    logic [COLUMNS-1:0] mask;
    logic [31:0] address;
    logic overwrite;

    pack_lane #(.ROWS(ROWS), .COLUMNS(COLUMNS), .TAPS(TAPS)) u_lane (
        .clk_i,
        .rst_ni,
        .load_i             (cell_load),
        .swap_i             (diagonal_swap),
        .input_signed_i     (input_signed_q),
        .input_zero_point_i (input_zero_point_q),
        .input_data_i       (input_data_i[l*DEPTH*8+:DEPTH*8]),
        .input_mask_i       (input_mask_i[l*DEPTH+:DEPTH]),
        .weight_signed_i    (weight_signed_q),
        .weight_zero_point_i(weight_zero_point_q),
        .weight_data_i      (weight_data_i[l*DEPTH*8+:DEPTH*8]),
        .weight_mask_i      (weight_mask_i[l*DEPTH+:DEPTH]),
        .sums_o             (sums)
    );

    // A beat's destination travels beside it, and arrives one cycle early to read the SRAM.
    delay_line #(.WIDTH(COLUMNS), .DEPTH(LATENCY - 1), .CLEAR(1'b1)) u_mask (
        .clk_i,
        .rst_ni,
        .data_i(input_valid_i && input_ready_o ? sum_mask_i[l*COLUMNS+:COLUMNS] : {COLUMNS{1'b0}}),
        .data_o(mask)
    );
    delay_line #(.WIDTH(33), .DEPTH(LATENCY - 1)) u_address (
        .clk_i,
        .rst_ni,
        .data_i({sum_overwrite_i, sum_address_i[l*32+:32]}),
        .data_o({overwrite, address})
    );
    accumulator #(.COLUMNS(COLUMNS)) u_accumulator (
        .clk_i,
        .rst_ni,
        .mask_i         (mask),
        .address_i      (address),
        .overwrite_i    (overwrite),
        .sums_i         (sums),
        .read_mask_o    (read_mask_o[l*COLUMNS+:COLUMNS]),
        .read_address_o (read_address_o[l*32+:32]),
        .read_data_i    (read_data_i[l*COLUMNS*32+:COLUMNS*32]),
        .write_mask_o   (write_mask_o[l*COLUMNS+:COLUMNS]),
        .write_address_o(write_address_o[l*32+:32]),
        .write_data_o   (write_data_o[l*COLUMNS*32+:COLUMNS*32])
    );
  end

`ifndef SYNTHESIS
  BeatsFitTheArray :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
      command_valid_i |-> weight_beats_i <= COLUMNS);
  DoneComesAfterTheLastWrite :
  assert property (@(posedge clk_i) disable iff (!rst_ni) done_valid_o |-> write_mask_o == '0);
`endif
endmodule
