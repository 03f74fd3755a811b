// The requantiser: from a block of sums in the accumulators to stored results beside them.
//
//   strip_walker → slot_addresses → macro_reader → scaling_slot → macro_writer
//        cycle 0                1              5              10             11
//
// A beat starts as it leaves the walker, which hold_i prevents. The rest is a pipeline of fixed
// length that never stalls. done_o marks the cycle of a command's last write, and the next command
// can be taken in that cycle.
`include "checks.svh"

module requantise_unit (
    input logic clk_i,
    input logic rst_ni,

    input  logic                    requantise_valid_i,
    output logic                    requantise_ready_o,
    input  engine_pkg::requantise_t requantise_i,
    output logic                    done_o,

    output engine_pkg::claim_t claim_o,
    input  logic               hold_i,

    output engine_pkg::sum_read_t  read_o,
    input  engine_pkg::sum_words_t words_i,
    output engine_pkg::sum_write_t write_o
);
  localparam int SLOTS = engine_pkg::REQUANTISER_SLOTS;
  localparam int RUN = engine_pkg::REQUANTISER_RUN;
  localparam int WORD = engine_pkg::SUM_WORD;
  localparam int MACROS = engine_pkg::SUM_MACROS;
  localparam int ROW_BITS = engine_pkg::SUM_ROW_BITS;
  localparam int ADDRESS_BITS = ROW_BITS + $clog2(MACROS * WORD);
  // The cycles from a beat's start to its data, to its results, and to their write.
  localparam int TO_DATA = 5;
  localparam int TO_RESULTS = TO_DATA + 5;
  localparam int TO_WRITE = TO_RESULTS + 1;

  engine_pkg::requantise_t command_q;
  logic busy_q, take, taken_q;

  assign requantise_ready_o = !busy_q || done_o;
  assign take = requantise_valid_i && requantise_ready_o;
  always_ff @(posedge clk_i) begin
    if (take) command_q <= requantise_i;
    taken_q <= take;
    busy_q <= rst_ni && (take || !requantise_ready_o);
  end

  // Where the port is narrower than a sum, a beat takes several cycles, and starts in the last.
  engine_pkg::strip_beat_t beat;
  logic [2:0] beat_cycle_q;
  logic beat_valid, beat_ready, start;

  strip_walker u_walker (
      .clk_i,
      .rst_ni,
      .start_i  (take),
      .next_i   (requantise_i),
      .command_i(command_q),
      .valid_o  (beat_valid),
      .ready_i  (beat_ready),
      .beat_o   (beat)
  );
  assign beat_ready = !hold_i && beat_cycle_q == command_q.beat_cycles;
  assign start = beat_valid && beat_ready;
  always_ff @(posedge clk_i) beat_cycle_q <= !beat_valid || start ? 3'd1 : beat_cycle_q + 3'(!hold_i);

  // The reads. A beat asks only for bytes of the block and its tables: others may be behind a port
  // that the command has not claimed.
  logic [SLOTS*ADDRESS_BITS-1:0] read_addresses;
  logic [SLOTS*RUN*4-1:0] read_masks, read_masks_q;
  logic [SLOTS*RUN*32-1:0] data;

  for (genvar s = 0; s < SLOTS; s++) begin : g_read_slot
    for (genvar w = 0; w < RUN; w++) begin : g_word
      logic wanted;

      assign wanted = beat.contents.first_factors ? beat.lanes[s*RUN+w/2] : beat.contents.second_factors ? beat.lanes[s*RUN+(RUN+w)/2] : beat.lanes[s*RUN+w];
      assign read_masks[(s*RUN+w)*4+:4] = {4{wanted}};
    end
  end
  always_ff @(posedge clk_i) read_masks_q <= rst_ni && start ? read_masks : '0;

  slot_addresses #(.SLOTS(SLOTS), .ADDRESS_BITS(ADDRESS_BITS)) u_sources (
      .clk_i,
      .runs_i     (beat.source),
      .addresses_o(read_addresses)
  );
  macro_reader #(.SLOTS(SLOTS), .RUN(4 * RUN), .WORD(WORD), .MACROS(MACROS), .ROW_BITS(ROW_BITS)) u_reader (
      .clk_i,
      .rst_ni,
      .addresses_i(read_addresses),
      .masks_i    (read_masks_q),
      .data_o     (data),
      .enables_o  (read_o.enables),
      .rows_o     (read_o.rows),
      .words_i
  );

  // The lanes.
  engine_pkg::contents_t contents;
  logic [SLOTS*RUN-1:0] lanes;
  logic [SLOTS*RUN*4-1:0] write_masks;
  logic [SLOTS*RUN*32-1:0] results;

  delay_line #(.WIDTH($bits(contents)), .DEPTH(TO_DATA), .CLEAR(1'b1)) u_contents (
      .clk_i,
      .rst_ni,
      .data_i(start ? beat.contents : '0),
      .data_o(contents)
  );
  delay_line #(.WIDTH(SLOTS * RUN), .DEPTH(TO_DATA)) u_lanes (
      .clk_i,
      .rst_ni,
      .data_i(beat.lanes),
      .data_o(lanes)
  );
  for (genvar s = 0; s < SLOTS; s++) begin : g_slot
    scaling_slot #(.RUN(RUN)) u_slot (
        .clk_i,
        .rst_ni,
        .start_i   (taken_q),
        .planes_i  (command_q.has_planes),
        .factor_i  (command_q.factor),
        .finish_i  (command_q.finish),
        .contents_i(contents),
        .lanes_i   (lanes[s*RUN+:RUN]),
        .run_i     (data[s*RUN*32+:RUN*32]),
        .mask_o    (write_masks[s*RUN*4+:RUN*4]),
        .run_o     (results[s*RUN*32+:RUN*32])
    );
  end

  // The writes.
  engine_pkg::runs_t result_runs;
  logic [SLOTS*ADDRESS_BITS-1:0] write_addresses;

  delay_line #(.WIDTH($bits(result_runs)), .DEPTH(TO_RESULTS - 1)) u_result_runs (
      .clk_i,
      .rst_ni,
      .data_i(beat.results),
      .data_o(result_runs)
  );
  slot_addresses #(.SLOTS(SLOTS), .ADDRESS_BITS(ADDRESS_BITS)) u_targets (
      .clk_i,
      .runs_i     (result_runs),
      .addresses_o(write_addresses)
  );
  macro_writer #(.SLOTS(SLOTS), .RUN(4 * RUN), .WORD(WORD), .MACROS(MACROS), .ROW_BITS(ROW_BITS)) u_writer (
      .clk_i,
      .rst_ni,
      .addresses_i(write_addresses),
      .masks_i    (write_masks),
      .data_i     (results),
      .strobes_o  (write_o.strobes),
      .rows_o     (write_o.rows),
      .words_o    (write_o.words)
  );
  delay_line #(.DEPTH(TO_WRITE), .CLEAR(1'b1)) u_done (
      .clk_i,
      .rst_ni,
      .data_i(start && beat.last),
      .data_o(done_o)
  );

  logic [TO_WRITE-1:0] started_q;  // a bit for each stage that has a beat
  always_ff @(posedge clk_i) started_q <= rst_ni ? {started_q[TO_WRITE-2:0], start} : '0;
  assign claim_o = {busy_q ? command_q.ports : {engine_pkg::SHARED_PORTS{1'b0}}, started_q != '0};

  `HANDSHAKE(Requantise, requantise_valid_i, requantise_ready_o, requantise_i)
  `ASSERT(DoneComesWithTheLastWrite, done_o |-> busy_q && write_o.strobes != '0 && !beat_valid && started_q[TO_WRITE-2:0] == '0)
  `ASSERT(OnlyBeatsInFlightTouchTheMacros, read_o.enables != '0 || write_o.strobes != '0 |-> busy_q && claim_o.in_flight)
  `ASSERT(AnIdleUnitIsAtRest, !busy_q |-> !claim_o.in_flight)
  `COVER(RequantisingBackToBack, take && done_o)
  `COVER(RequantisingIsHeld, hold_i && beat_valid && claim_o.in_flight)
  `COVER(ABeatOfSeveralCycles, start && beat_cycle_q != 3'd1)
  `COVER(ResetInMidRequantising, $past(claim_o.in_flight && !rst_ni) && $past(rst_ni, 2))
endmodule
