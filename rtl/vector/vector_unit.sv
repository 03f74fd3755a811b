// The vector unit. It runs one record at a time: a sweep on its lanes, a rows on its scalar unit, or a
// requantise on the engine's requantiser. The next record can be taken in the cycle of the last write.
`include "checks.svh"

module vector_unit (
    input logic clk_i,
    input logic rst_ni,

    input  logic                valid_i,
    output logic                ready_o,
    input  logic                last_i,  // of its command
    input  engine_pkg::opcode_t opcode_i,
    input  engine_pkg::sweep_t  body_i,  // or another, in its low bits
    output logic                finish_o,

    output logic                    requantise_valid_o,
    input  logic                    requantise_ready_i,
    output engine_pkg::requantise_t requantise_o,
    input  logic                    requantise_done_i,

    output engine_pkg::claim_t        claim_o,
    input  logic                      hold_i,
    output engine_pkg::lanes_access_t access_o,
    input  engine_pkg::lanes_words_t  words_i
);
  engine_pkg::sweep_t sweep_q;
  engine_pkg::rows_t rows;
  logic [$bits(sweep_q)-1:0] offered, taken;
  logic busy_q, sweeps_q, rows_q, started_q, last_q, take, done, sweep_done, rows_done;

  assign {offered, taken} = {body_i, sweep_q};
  assign rows = taken[$bits(rows)-1:0];
  assign requantise_o = offered[$bits(requantise_o)-1:0];

  assign done = sweep_done || rows_done || requantise_done_i;
  assign ready_o = !busy_q || done;
  assign take = valid_i && ready_o;
  assign requantise_valid_o = take && opcode_i == engine_pkg::OPCODE_REQUANTISE;
  assign finish_o = done && last_q;

  always_ff @(posedge clk_i) begin
    if (take) {sweep_q, last_q} <= {body_i, last_i};
    if (ready_o) {busy_q, sweeps_q, rows_q} <= {valid_i, valid_i && opcode_i == engine_pkg::OPCODE_SWEEP, valid_i && opcode_i == engine_pkg::OPCODE_ROWS};
    started_q <= take;
    if (!rst_ni) {busy_q, sweeps_q, rows_q} <= '0;
  end

  engine_pkg::vector_read_t sweep_read, rows_read;
  engine_pkg::vector_write_t sweep_write, rows_write;
  logic [engine_pkg::VECTOR_LANES*64-1:0] elements;
  logic [127:0] state;
  logic [79:0] total;
  logic [63:0] scalar;
  logic [38:0] factor;
  logic [7:0] scalar_row, factor_row, total_row;
  logic sweep_in_flight, rows_in_flight;

  sweep_unit u_sweeps (
      .sweep_i     (sweep_q),
      .busy_i      (sweeps_q),
      .start_i     (started_q && sweeps_q),
      .in_flight_o (sweep_in_flight),
      .done_o      (sweep_done),
      .read_o      (sweep_read),
      .elements_i  (elements),
      .write_o     (sweep_write),
      .scalar_row_o(scalar_row),
      .scalar_i    (scalar),
      .factor_row_o(factor_row),
      .factor_i    (factor),
      .total_row_i (total_row),
      .total_o     (total),
      .*
  );

  row_unit u_rows (
      .rows_i      (rows),
      .busy_i      (rows_q),
      .start_i     (started_q && rows_q),
      .in_flight_o (rows_in_flight),
      .done_o      (rows_done),
      .read_o      (rows_read),
      .state_i     (state),
      .element_i   (elements[9:0]),
      .write_o     (rows_write),
      .scalar_row_i(scalar_row),
      .scalar_o    (scalar),
      .factor_row_i(factor_row),
      .factor_o    (factor),
      .total_row_o (total_row),
      .total_i     (total),
      .*
  );

  vector_crossbars u_crossbars (
      .read_i    (rows_q ? rows_read : sweep_read),
      .elements_o(elements),
      .state_o   (state),
      .write_i   (rows_q ? rows_write : sweep_write),
      .*
  );

  // Both kinds of record begin with their ports.
  assign claim_o = {sweeps_q || rows_q ? sweep_q.ports : {engine_pkg::SHARED_PORTS{1'b0}}, sweep_in_flight || rows_in_flight};

  logic unused;
  assign unused = ^{offered, taken, requantise_ready_i};

  `ASSERT(TheRequantiserIsFreeInItsTurn, requantise_valid_o |-> requantise_ready_i)
  `ASSERT(OnlyARecordIsDone, done |-> busy_q)
  `ASSERT(OnlyBeatsInFlightTouchTheMacros,
          {access_o.inputs.enables, access_o.weights.enables, access_o.sums.enables, access_o.results.strobes} != '0 |-> claim_o.in_flight)
  `COVER(RecordsBackToBack, take && done)
endmodule
