// Makes the beats of a sweep, one a cycle unless it is held. Each step takes a whole group of items
// before the next step begins, so a result has left the pipeline when it is needed. After a group
// that is too small for that, a step that `waits` leaves cycles empty.
//
// start_i comes once sweep_i holds the record. The first beat is made in the next cycle, and is in
// beat_o a cycle later. There its `columns` are no more than the width.
`include "checks.svh"

module step_issuer (
    input logic clk_i,
    input logic rst_ni,

    input engine_pkg::sweep_t sweep_i,
    input logic               start_i,
    input logic               hold_i,

    output logic                    valid_o,
    output engine_pkg::sweep_beat_t beat_o,
    output engine_pkg::step_t       step_o
);
  localparam int B = engine_pkg::FIELD_BITS;
  localparam int STEP_BITS = $bits(step_o);
  localparam logic [4:0] LEADING_ITEM = 5'(engine_pkg::GROUP);

  engine_pkg::streams_t at;
  engine_pkg::step_t step, upcoming;
  engine_pkg::load_t load_q;
  engine_pkg::index_t drift, tap_q, x_left_q, y_left_q;
  logic [8*STEP_BITS-1:0] steps;
  logic [15:0] fraction;
  logic [3:0] item_q, empty_q;
  logic [2:0] step_q, next_step;
  logic walking_q, first_beat_q, leading_q, issue, opens_loop, closes_loop, last_item;
  logic ends_line, ends_item, ends_step, ends_group, last_step;

  assign steps = {sweep_i.step7, sweep_i.step6, sweep_i.step5, sweep_i.step4, sweep_i.step3, sweep_i.step2, sweep_i.step1, sweep_i.step0};

  assign issue = walking_q && !hold_i && empty_q == '0;
  assign last_step = step_q == sweep_i.last_step;
  assign ends_line = x_left_q == '0;
  assign ends_item = issue && ends_line && y_left_q == '0;
  assign ends_step = ends_item && (leading_q || item_q == '1 || last_item || (closes_loop && sweep_i.leading != '0));
  assign ends_group = ends_step && last_step;
  assign next_step = start_i ? '0 : !last_step ? step_q + 3'd1 : closes_loop ? '0 : sweep_i.leading;

  always_comb begin
    {step, upcoming} = '0;
    for (int s = 0; s < 8; s++) begin
      step = step | (step_q == 3'(s) ? steps[s*STEP_BITS+:STEP_BITS] : '0);
      upcoming = upcoming | (next_step == 3'(s) ? steps[s*STEP_BITS+:STEP_BITS] : '0);
    end
  end

  sweep_walker u_walker (
      .advance_i    (ends_item),
      .mark_i       (ends_group),
      .back_i       (ends_step && !last_step),
      .at_o         (at),
      .drift_o      (drift),
      .fraction_o   (fraction),
      .opens_loop_o (opens_loop),
      .closes_loop_o(closes_loop),
      .last_o       (last_item),
      .*
  );

  // The steps of a group, and the items of a step.
  always_ff @(posedge clk_i) begin
    if (start_i || ends_step) begin
      {step_q, load_q, item_q} <= {next_step, upcoming.load, 4'd0};
      leading_q <= next_step < sweep_i.leading;
    end else if (ends_item) item_q <= item_q + 4'd1;
    if (start_i) empty_q <= '0;
    else if (ends_step) empty_q <= load_q.waits ? ~item_q : '0;
    else if (empty_q != '0 && !hold_i) empty_q <= empty_q - 4'd1;
    walking_q <= rst_ni && (start_i || (walking_q && !(ends_group && last_item)));
  end

  // The beats of an item: its taps, or its parts.
  engine_pkg::load_t next_load;
  engine_pkg::index_t part_bytes;

  assign next_load = start_i || ends_step ? upcoming.load : load_q;
  assign part_bytes = load_q.element.memory == engine_pkg::MEMORY_INPUTS ? B'(engine_pkg::VECTOR_INPUT_BYTES) :
                      load_q.element.memory == engine_pkg::MEMORY_WEIGHTS ? B'(engine_pkg::VECTOR_WEIGHT_BYTES) : B'(engine_pkg::VECTOR_BYTES);

  always_ff @(posedge clk_i) begin
    if (start_i || ends_item) begin
      {x_left_q, y_left_q} <= next_load.folds ? {sweep_i.taps.last_x, sweep_i.taps.last_y} : {B'(next_load.last_part), {B{1'b0}}};
      {tap_q, first_beat_q} <= {{B{1'b0}}, 1'b1};
    end else if (issue) begin
      {x_left_q, y_left_q} <= ends_line ? {sweep_i.taps.last_x, y_left_q - 1'b1} : {x_left_q - 1'b1, y_left_q};
      tap_q <= tap_q + (!load_q.folds ? part_bytes : ends_line ? sweep_i.taps.y_jump : sweep_i.taps.x_jump);
      first_beat_q <= 1'b0;
    end
  end

  always_ff @(posedge clk_i) begin
    valid_o <= rst_ni && issue;
    if (issue) begin
      step_o <= step;
      beat_o.item <= leading_q ? LEADING_ITEM : {1'b0, item_q};
      beat_o.continues <= load_q.folds && !first_beat_q;
      beat_o.commits <= !load_q.folds || ends_item;
      beat_o.opens_row <= opens_loop && first_beat_q;
      beat_o.closes_row <= closes_loop && ends_item;
      beat_o.last <= ends_group && last_item;
      beat_o.tap <= tap_q;
      beat_o.drift <= drift;
      beat_o.fraction <= fraction;
      beat_o.part_bytes <= part_bytes;
      beat_o.at <= at;
      if ($signed(at.columns) > $signed(sweep_i.width)) beat_o.at.columns <= sweep_i.width;
    end
  end

  logic unused;
  assign unused = ^{upcoming, next_load, load_q};

  `COVER(AStepAwaitsItsResults, walking_q && empty_q != '0)
  `COVER(AGroupIsFull, ends_step && item_q == '1 && !last_step)
  `COVER(LeadingStepsRunAgain, ends_group && closes_loop && !last_item && sweep_i.leading != '0)
  `COVER(AnItemComesInParts, issue && !load_q.folds && !first_beat_q)
  `COVER(AWindowIsFolded, issue && ends_line && !ends_item)
  `COVER(ASweepIsHeld, walking_q && hold_i)
  `COVER(AFractionOverflows, issue && drift != '0)
endmodule
