// Carries each beat of a sweep down the lanes' pipeline, and tells them in each stage what its step
// wants there. The beat comes in stage 1. Its read is asked for in stage 2.
module lane_control #(
    localparam int LANES = engine_pkg::VECTOR_LANES
) (
    input logic clk_i,
    input logic lanes_clk_i,  // for all that needs no reset
    input logic rst_ni,

    input logic                    valid_i,
    input engine_pkg::sweep_beat_t beat_i,
    input engine_pkg::step_t       step_i,

    output engine_pkg::vector_read_t read_o,

    // The scalar unit's tables, which answer a cycle later.
    output logic [ 7:0] scalar_row_o,
    input  logic [63:0] scalar_i,
    output logic [ 7:0] factor_row_o,
    input  logic [38:0] factor_i,

    output engine_pkg::lane_control_t control_o,
    output engine_pkg::index_t        result17_o,
    // These are of stage 18.
    output logic [LANES-1:0]          active_o,
    output logic                      commits_o,
    output logic                      opens_row_o,
    output logic                      closes_row_o,
    output logic                      last_o,
    output logic [7:0]                row_o,
    output logic                      in_flight_o  // in a stage up to 19
);
  localparam int B = engine_pkg::FIELD_BITS;
  localparam logic [4:0] LEADING_ITEM = 5'(engine_pkg::GROUP);

  logic [19:1] valid;
  logic [19:2] valid_q;

  assign valid = {valid_q, valid_i};
  always_ff @(posedge clk_i) valid_q <= rst_ni ? valid[18:1] : '0;
  assign in_flight_o = valid != '0;

  // 1. What it reads. Part p is for the lanes from p times as many on as the buffer fills.
  engine_pkg::load_t load;
  engine_pkg::index_t stream, skipped, address_q, bytes_q, first_lane_q, part_lanes_q, columns_q;
  engine_pkg::element_t element_q;
  logic in_parts_q;

  assign load = step_i.load;
  assign stream = load.stream == engine_pkg::STREAM_FIRST ? beat_i.at.first : load.stream == engine_pkg::STREAM_SECOND ? beat_i.at.second : beat_i.at.third;
  assign skipped = load.folds ? '0 : beat_i.tap;

  always_ff @(posedge clk_i) element_q <= rst_ni && valid_i ? load.element : '0;

  always_ff @(posedge lanes_clk_i) begin
    address_q <= stream + load.offset + beat_i.tap + beat_i.drift;
    bytes_q <= load.element.broadcast ? B'(1) << load.element.size : (beat_i.at.columns << load.element.size) - skipped;
    {first_lane_q, part_lanes_q} <= {skipped >> load.element.size, beat_i.part_bytes >> load.element.size};
    {columns_q, in_parts_q} <= {beat_i.at.columns, load.last_part != '0};
  end

  assign read_o = {element_q, address_q, bytes_q};

  // 2. Its lanes.
  logic [LANES-1:0] present, part;

  assign present = $signed(columns_q) < 0 ? '0 : ~({LANES{1'b1}} << columns_q);
  assign part = in_parts_q ? ~({LANES{1'b1}} << part_lanes_q) << first_lane_q : '1;

  delay_line #(.WIDTH(LANES), .DEPTH(16)) u_active (.clk_i(lanes_clk_i), .rst_ni, .data_i(present & part), .data_o(active_o));

  // The rest only travels, each part as far as it is needed. A name ends in its stage.
  engine_pkg::front_t front2, front5, front6, front7, front8;
  engine_pkg::scaling_t scaling8, scaling9;
  engine_pkg::tail_t tail12, tail14, tail15, tail16, tail17;
  engine_pkg::targets_t targets18;
  engine_pkg::scale_code_t scale10;
  engine_pkg::partner_code_t partner15;
  engine_pkg::index_t counter8;
  logic [63:0] scalar8;
  logic [31:0] less_zero_point8, mantissa10;
  logic [15:0] fraction7, fraction8;
  logic [7:0] shift10;
  logic [4:0] item2, item5, item8, item12, item18, argument_item3, value_item6, factor_item9, partner_item13;
  logic exact14, continues14, commits18, last18;

  `define TRAVEL(name, stages, from, to) \
    delay_line #(.WIDTH($bits(to)), .DEPTH(stages)) name (.clk_i(lanes_clk_i), .rst_ni, .data_i(from), .data_o(to));

  `TRAVEL(u_item2, 1, beat_i.item, item2)
  `TRAVEL(u_item5, 3, item2, item5)
  `TRAVEL(u_item8, 3, item5, item8)
  `TRAVEL(u_item12, 4, item8, item12)
  `TRAVEL(u_item18, 6, item12, item18)
  `TRAVEL(u_row6, 5, beat_i.at.row[7:0], scalar_row_o)
  `TRAVEL(u_row8, 2, scalar_row_o, factor_row_o)
  `TRAVEL(u_row18, 10, factor_row_o, row_o)
  `TRAVEL(u_front2, 1, step_i.front, front2)
  `TRAVEL(u_front5, 3, front2, front5)
  `TRAVEL(u_counter, 7, beat_i.at.third, counter8)
  `TRAVEL(u_fraction, 6, beat_i.fraction, fraction7)
  `TRAVEL(u_scaling, 7, step_i.scaling, scaling8)
  `TRAVEL(u_exact, 5, scaling9.exact, exact14)
  `TRAVEL(u_tail12, 11, step_i.tail, tail12)
  `TRAVEL(u_tail14, 2, tail12, tail14)
  `TRAVEL(u_continues, 13, beat_i.continues, continues14)
  `TRAVEL(u_result, 16, beat_i.at.result, result17_o)
  `TRAVEL(u_commits, 17, beat_i.commits, commits18)
  `TRAVEL(u_opens, 17, beat_i.opens_row, opens_row_o)
  `TRAVEL(u_closes, 17, beat_i.closes_row, closes_row_o)
  `TRAVEL(u_last, 17, beat_i.last, last18)
  `undef TRAVEL

  always_ff @(posedge lanes_clk_i) begin
    {front6, front7, front8, scaling9} <= {front5, front6, front7, scaling8};
    {tail15, tail16, tail17, targets18} <= {tail14, tail15, tail16, tail17.targets};

    argument_item3 <= front2.held_argument ? LEADING_ITEM : item2;
    value_item6 <= front5.held_value ? LEADING_ITEM : item5;
    factor_item9 <= scaling8.held_factor ? LEADING_ITEM : item8;
    partner_item13 <= tail12.held_partner ? LEADING_ITEM : item12;

    less_zero_point8 <= -(32'($signed(front7.zero_point)));
    fraction8 <= 16'(fraction7[15:1]) + 16'(fraction7[0]);
    scalar8 <= scalar_i;

    scale10 <= scaling9.scale;
    mantissa10 <= scaling9.scale == engine_pkg::SCALE_ROW ? factor_i[31:0] : scaling9.mantissa;
    shift10 <= scaling9.shift + (scaling9.scale == engine_pkg::SCALE_ROW ? 8'(factor_i[38:32]) : '0);

    partner15 <= continues14 ? engine_pkg::PARTNER_PREVIOUS : tail14.partner;
  end

  assign commits_o = valid[18] && commits18;
  assign last_o = valid[18] && last18;

  always_comb begin
    {control_o.argument_item3, control_o.value_item6} = {argument_item3, value_item6};
    {control_o.lookup6, control_o.lookup7} = {front6.lookup, front7.lookup};
    {control_o.front8, control_o.less_zero_point8} = {front8, less_zero_point8};
    {control_o.counter8, control_o.fraction8, control_o.scalar8} = {counter8, fraction8, scalar8};
    {control_o.factor_item9, control_o.scale10, control_o.mantissa10, control_o.shift10} = {factor_item9, scale10, mantissa10, shift10};
    {control_o.partner_item13, control_o.exact14} = {partner_item13, exact14};
    {control_o.partner15, control_o.joining15, control_o.valid15} = {partner15, tail15.joining, valid[15]};
    {control_o.drops_byte16, control_o.offset16} = {tail16.drops_byte, tail16.offset};
    {control_o.weighs17, control_o.bounded17, control_o.low17, control_o.high17} = {tail17.weighs, tail17.bounded, tail17.low, tail17.high};
    {control_o.targets18, control_o.item18, control_o.entry18} = {targets18, item18, row_o[6:0]};
  end

  logic unused;
  assign unused = ^{load, beat_i, scaling9, tail17};
endmodule
