// The pack engine: LANES x TAPS systolic arrays, the adders across the taps, and the accumulators.
//
// The command, weight, input and done channels are valid/ready. A command is `passes` passes, each
// of `weight_beats` weight beats (one column of every array, last column first) and `steps` input
// beats. Done follows the last input beat by LATENCY + 1 cycles. Beats hold their elements lane by
// lane, then tap by tap, then row by row.
//
// A TILE of 2 or 4 adds Winograd's F(TILE x TILE, 3x3). In such a command an input beat has the
// points of a tile in the taps' place, and gives TILE x TILE outputs. A weight beat has 3x3 kernels,
// or with AHEAD their transformed points, as two unsigned bytes each, low byte first.
//
// The accumulator SRAM is outside: it has a read and a write port for each output of each lane, is
// addressed in 32-bit words, and answers a read in the next cycle. Reset is synchronous.
module pack_engine #(
    parameter int ROWS = 8,
    parameter int COLUMNS = 8,
    parameter int TAPS = 9,
    parameter int LANES = 4,
    parameter int TILE = 0,
    parameter int AHEAD = 0,
    parameter int INPUT_PORT_BYTES = 144,
    parameter int WEIGHT_PORT_BYTES = 72,
    parameter int ACCUMULATOR_PORT_BYTES = 128,

    // Of one lane.
    localparam int POINTS = TILE == 0 ? 1 : (TILE + 2) ** 2,
    localparam int KERNEL_BYTES = TILE == 0 ? 1 : AHEAD != 0 ? 2 * POINTS : 9,
    localparam int INPUT_BYTES = (TAPS > POINTS ? TAPS : POINTS) * ROWS,
    localparam int WEIGHT_BYTES = (TAPS > KERNEL_BYTES ? TAPS : KERNEL_BYTES) * ROWS,
    localparam int OUTPUTS = TILE == 0 ? 1 : TILE * TILE,
    localparam int PORTS = LANES * OUTPUTS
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
    input  logic        winograd_i,
    input  logic        input_signed_i,
    input  logic [ 7:0] input_zero_point_i,
    input  logic        weight_signed_i,
    input  logic [ 7:0] weight_zero_point_i,

    input  logic                            weight_valid_i,
    output logic                            weight_ready_o,
    input  logic [LANES*WEIGHT_BYTES*8-1:0] weight_data_i,
    input  logic [  LANES*WEIGHT_BYTES-1:0] weight_mask_i,

    input  logic                           input_valid_i,
    output logic                           input_ready_o,
    input  logic [LANES*INPUT_BYTES*8-1:0] input_data_i,
    input  logic [  LANES*INPUT_BYTES-1:0] input_mask_i,
    input  logic [           PORTS*32-1:0] sum_address_i,
    input  logic [      PORTS*COLUMNS-1:0] sum_mask_i,
    input  logic                           sum_overwrite_i,

    output logic [   PORTS*COLUMNS-1:0] read_mask_o,
    output logic [        PORTS*32-1:0] read_address_o,
    input  logic [PORTS*COLUMNS*32-1:0] read_data_i,
    output logic [   PORTS*COLUMNS-1:0] write_mask_o,
    output logic [        PORTS*32-1:0] write_address_o,
    output logic [PORTS*COLUMNS*32-1:0] write_data_o,

    output logic done_valid_o,
    input  logic done_ready_i,

    // Why no input beat enters in this cycle, for the counters.
    output logic awaiting_weights_o,
    output logic draining_o
);
  localparam int SLOTS = (POINTS + TAPS - 1) / TAPS;
  localparam int LEAD = TILE == 0 ? 1 : 4;  // stages before the arrays
  localparam int TAIL = TILE != 0 && SLOTS + 2 > $clog2(TAPS) ? SLOTS + 2 : $clog2(TAPS);
  localparam int LATENCY = LEAD - 1 + ROWS + COLUMNS + TAIL;  // of a lane

  logic winograd_q, input_signed_q, weight_signed_q;
  logic [7:0] input_zero_point_q, weight_zero_point_q;

  always_ff @(posedge clk_i) begin
    if (command_valid_i && command_ready_o) begin
      winograd_q <= winograd_i;
      input_signed_q <= input_signed_i;
      input_zero_point_q <= input_zero_point_i;
      weight_signed_q <= weight_signed_i;
      weight_zero_point_q <= weight_zero_point_i;
    end
  end

  logic [31:0] weight_column;
  logic step, swap, arrays_busy, last_step, last_write;
  logic [ROWS*COLUMNS-1:0] cell_load;
  logic [ROWS+COLUMNS-2:0] diagonal_swap, diagonal_rotate;

  assign step = input_valid_i && input_ready_o;

  pack_control #(
      .INPUT_PORT_BYTES(INPUT_PORT_BYTES),
      .WEIGHT_PORT_BYTES(WEIGHT_PORT_BYTES),
      .ACCUMULATOR_PORT_BYTES(ACCUMULATOR_PORT_BYTES)
  ) u_control (
      .weight_column_o(weight_column),
      .slots_i(winograd_i ? SLOTS : 1),
      .swap_o(swap),
      .arrays_busy_o(arrays_busy),
      .last_step_o(last_step),
      .last_write_i(last_write),
      .*
  );
  wavefront #(.ROWS(ROWS), .COLUMNS(COLUMNS), .LEAD(LEAD)) u_wavefront (
      .clk_i,
      .rst_ni,
      .load_i       (weight_valid_i && weight_ready_o),
      .load_column_i(weight_column),
      .swap_i       (swap),
      .rotate_i     (winograd_q && arrays_busy),
      .load_o       (cell_load),
      .swap_o       (diagonal_swap),
      .rotate_o     (diagonal_rotate)
  );
  delay_line #(.DEPTH(LATENCY), .CLEAR(1'b1)) u_last (
      .clk_i,
      .rst_ni,
      .data_i(last_step),
      .data_o(last_write)
  );

  wire [OUTPUTS*COLUMNS*32-1:0] lane_sums[LANES]  /* verilator split_var */;

  for (genvar l = 0; l < LANES; l++) begin : g_lane
    wire [INPUT_BYTES*8-1:0] input_data = input_data_i[l*INPUT_BYTES*8+:INPUT_BYTES*8];
    wire [INPUT_BYTES-1:0] input_mask = input_mask_i[l*INPUT_BYTES+:INPUT_BYTES];
    wire [WEIGHT_BYTES*8-1:0] weight_data = weight_data_i[l*WEIGHT_BYTES*8+:WEIGHT_BYTES*8];
    wire [WEIGHT_BYTES-1:0] weight_mask = weight_mask_i[l*WEIGHT_BYTES+:WEIGHT_BYTES];

    if (TILE == 0) begin : g_direct
      logic unused;
      assign unused = ^diagonal_rotate;

      pack_lane #(.ROWS(ROWS), .COLUMNS(COLUMNS), .TAPS(TAPS)) u_lane (
          .clk_i,
          .rst_ni,
          .load_i             (cell_load),
          .swap_i             (diagonal_swap),
          .input_signed_i     (input_signed_q),
          .input_zero_point_i (input_zero_point_q),
          .weight_signed_i    (weight_signed_q),
          .weight_zero_point_i(weight_zero_point_q),
          .input_data_i       (input_data),
          .input_mask_i       (input_mask),
          .weight_data_i      (weight_data),
          .weight_mask_i      (weight_mask),
          .sums_o             (lane_sums[l])
      );
    end else begin : g_winograd
      logic transformed_step;

      delay_line #(.DEPTH(LEAD - 1)) u_step (
          .clk_i,
          .rst_ni,
          .data_i(step),
          .data_o(transformed_step)
      );
      winograd_lane #(
          .ROWS(ROWS), .COLUMNS(COLUMNS), .TAPS(TAPS), .TILE(TILE), .AHEAD(AHEAD), .SLOTS(SLOTS),
          .TAIL(TAIL), .INPUT_BYTES(INPUT_BYTES), .WEIGHT_BYTES(WEIGHT_BYTES)
      ) u_lane (
          .clk_i,
          .rst_ni,
          .winograd_i         (winograd_q),
          .step_i             (transformed_step),
          .rotate_i           (diagonal_rotate),
          .load_i             (cell_load),
          .swap_i             (diagonal_swap),
          .input_signed_i     (input_signed_q),
          .input_zero_point_i (input_zero_point_q),
          .weight_signed_i    (weight_signed_q),
          .weight_zero_point_i(weight_zero_point_q),
          .input_data_i       (input_data),
          .input_mask_i       (input_mask),
          .weight_data_i      (weight_data),
          .weight_mask_i      (weight_mask),
          .sums_o             (lane_sums[l])
      );
    end
  end

  for (genvar p = 0; p < PORTS; p++) begin : g_port
    logic [COLUMNS-1:0] mask;
    logic [31:0] address;
    logic overwrite;

    // A beat's destination travels beside it, and arrives one cycle early to read the SRAM.
    delay_line #(.WIDTH(COLUMNS), .DEPTH(LATENCY - 1), .CLEAR(1'b1)) u_mask (
        .clk_i,
        .rst_ni,
        .data_i(step ? sum_mask_i[p*COLUMNS+:COLUMNS] : {COLUMNS{1'b0}}),
        .data_o(mask)
    );
    delay_line #(.WIDTH(33), .DEPTH(LATENCY - 1)) u_address (
        .clk_i,
        .rst_ni,
        .data_i({sum_overwrite_i, sum_address_i[p*32+:32]}),
        .data_o({overwrite, address})
    );
    accumulator #(.COLUMNS(COLUMNS)) u_accumulator (
        .clk_i,
        .rst_ni,
        .mask_i         (mask),
        .address_i      (address),
        .overwrite_i    (overwrite),
        .sums_i         (lane_sums[p/OUTPUTS][p%OUTPUTS*COLUMNS*32+:COLUMNS*32]),
        .read_mask_o    (read_mask_o[p*COLUMNS+:COLUMNS]),
        .read_address_o (read_address_o[p*32+:32]),
        .read_data_i    (read_data_i[p*COLUMNS*32+:COLUMNS*32]),
        .write_mask_o   (write_mask_o[p*COLUMNS+:COLUMNS]),
        .write_address_o(write_address_o[p*32+:32]),
        .write_data_o   (write_data_o[p*COLUMNS*32+:COLUMNS*32])
    );
  end

`ifndef SYNTHESIS
  BeatsFitTheArray :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
      command_valid_i |-> weight_beats_i <= COLUMNS);
  WinogradNeedsItsLanes :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
      command_valid_i |-> !winograd_i || TILE != 0);
  DoneComesAfterTheLastWrite :
  assert property (@(posedge clk_i) disable iff (!rst_ni) done_valid_o |-> write_mask_o == '0);
`endif
endmodule
