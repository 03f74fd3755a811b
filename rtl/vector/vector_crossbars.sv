// The way between the buffers and the lanes and the scalar unit.
//
// What is read in cycle t is in elements_o in t + 6, an element for each lane, and its first 16 bytes
// in state_o. A beat that has fewer elements than there are lanes is repeated along them. What is
// written in cycle t is in the macros at the end of t + 1.
module vector_crossbars #(
    localparam int LANES = engine_pkg::VECTOR_LANES
) (
    input logic clk_i,
    input logic rst_ni,

    input  engine_pkg::vector_read_t  read_i,
    output logic [LANES*64-1:0]       elements_o,
    output logic [127:0]              state_o,
    input  engine_pkg::vector_write_t write_i,

    output engine_pkg::lanes_access_t access_o,
    input  engine_pkg::lanes_words_t  words_i
);
  localparam int BYTES = engine_pkg::VECTOR_BYTES;
  localparam int INPUT_BYTES = engine_pkg::VECTOR_INPUT_BYTES, WEIGHT_BYTES = engine_pkg::VECTOR_WEIGHT_BYTES;

  engine_pkg::element_t element;
  logic [BYTES-1:0] mask;
  logic [INPUT_BYTES*8-1:0] inputs;
  logic [WEIGHT_BYTES*8-1:0] weights;
  logic [BYTES*8-1:0] sums, data;

  assign mask = $signed(read_i.bytes) < 0 ? '0 : ~({BYTES{1'b1}} << read_i.bytes);

  stretch_reader #(.BYTES(INPUT_BYTES), .WORD(engine_pkg::WORD), .MACROS(engine_pkg::INPUT_MACROS), .ROW_BITS(engine_pkg::INPUT_ROW_BITS)) u_inputs (
      .chosen_i (read_i.element.memory == engine_pkg::MEMORY_INPUTS),
      .address_i(read_i.address),
      .mask_i   (mask[INPUT_BYTES-1:0]),
      .data_o   (inputs),
      .enables_o(access_o.inputs.enables),
      .rows_o   (access_o.inputs.rows),
      .words_i  (words_i.inputs),
      .*
  );

  stretch_reader #(.BYTES(WEIGHT_BYTES), .WORD(engine_pkg::WORD), .MACROS(engine_pkg::WEIGHT_MACROS), .ROW_BITS(engine_pkg::WEIGHT_ROW_BITS)) u_weights (
      .chosen_i (read_i.element.memory == engine_pkg::MEMORY_WEIGHTS),
      .address_i(read_i.address),
      .mask_i   (mask[WEIGHT_BYTES-1:0]),
      .data_o   (weights),
      .enables_o(access_o.weights.enables),
      .rows_o   (access_o.weights.rows),
      .words_i  (words_i.weights),
      .*
  );

  stretch_reader #(.BYTES(BYTES), .WORD(engine_pkg::SUM_WORD), .MACROS(engine_pkg::SUM_MACROS), .ROW_BITS(engine_pkg::SUM_ROW_BITS)) u_sums (
      .chosen_i (read_i.element.memory == engine_pkg::MEMORY_ACCUMULATORS),
      .address_i(read_i.address),
      .mask_i   (mask),
      .data_o   (sums),
      .enables_o(access_o.sums.enables),
      .rows_o   (access_o.sums.rows),
      .words_i  (words_i.sums),
      .*
  );

  delay_line #(.WIDTH($bits(element)), .DEPTH(5)) u_element (.data_i(read_i.element), .data_o(element), .*);

  assign data = element.memory == engine_pkg::MEMORY_INPUTS ? {BYTES / INPUT_BYTES{inputs}} :
                element.memory == engine_pkg::MEMORY_WEIGHTS ? {BYTES / WEIGHT_BYTES{weights}} : sums;

  always_ff @(posedge clk_i) state_o <= sums[127:0];

  // A beat is as wide as a state, even if the lanes take less.
  logic unused_data;
  assign unused_data = ^data;

  for (genvar i = 0; i < LANES; i++) begin : g_lane
    logic [63:0] element_q;
    logic [7:0] one;
    logic [15:0] two;
    logic [31:0] four;
    logic [63:0] eight;

    assign one = element.broadcast ? data[7:0] : data[i%BYTES*8+:8];
    assign two = element.broadcast ? data[15:0] : data[i%(BYTES/2)*16+:16];
    assign four = element.broadcast ? data[31:0] : data[i%(BYTES/4)*32+:32];
    assign eight = element.broadcast ? sums[63:0] : sums[i%(BYTES/8)*64+:64];  // only they have such

    always_ff @(posedge clk_i) begin
      case (element.size)
        2'd0: element_q <= {{56{one[7] && !element.is_unsigned}}, one};
        2'd1: element_q <= 64'($signed(two));
        2'd2: element_q <= 64'($signed(four));
        default: element_q <= eight;
      endcase
    end

    assign elements_o[i*64+:64] = element_q;
  end

  localparam int RUN = BYTES < engine_pkg::SUM_WORD ? BYTES : engine_pkg::SUM_WORD;
  localparam int ADDRESS_BITS = engine_pkg::SUM_ROW_BITS + $clog2(engine_pkg::SUM_MACROS * engine_pkg::SUM_WORD);

  logic [BYTES/RUN*ADDRESS_BITS-1:0] write_addresses;

  slot_addresses #(.SLOTS(BYTES / RUN), .ADDRESS_BITS(ADDRESS_BITS)) u_targets (
      .clk_i,
      .runs_i     ({write_i.next_address, engine_pkg::FIELD_BITS'(RUN)}),
      .addresses_o(write_addresses)
  );

  macro_writer #(
      .SLOTS(BYTES / RUN), .RUN(RUN), .WORD(engine_pkg::SUM_WORD), .MACROS(engine_pkg::SUM_MACROS), .ROW_BITS(engine_pkg::SUM_ROW_BITS)
  ) u_writer (
      .addresses_i(write_addresses),
      .masks_i    (write_i.mask),
      .data_i     (write_i.data),
      .strobes_o  (access_o.results.strobes),
      .rows_o     (access_o.results.rows),
      .words_o    (access_o.results.words),
      .*
  );
endmodule
