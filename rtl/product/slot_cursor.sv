// Counts out the slots of a pass, one for each `count_i`, in the order of reduction_t. A Winograd
// pass is one pack of channels at all the points of a square, so its slots need no counting.
//
// restart_i goes back to the start of a reduction of `channels_i`. next_pass_i ends any other pass.
module slot_cursor (
    input  logic                   clk_i,
    input  engine_pkg::reduction_t reduction_i,
    input  logic                   winograd_i,
    input  logic                   restart_i,
    input  engine_pkg::index_t     channels_i,
    input  logic                   count_i,
    input  logic                   next_pass_i,
    output engine_pkg::slots_t     slots_o
);
  localparam int B = engine_pkg::FIELD_BITS;
  localparam int L = engine_pkg::LENGTH_BITS;
  localparam int ROWS = engine_pkg::ROWS;
  localparam int TAPS = engine_pkg::TAPS;
  localparam int INPUT_SLOTS = engine_pkg::INPUT_SLOTS;
  localparam int WEIGHT_SLOTS = engine_pkg::WEIGHT_SLOTS;

  logic [B-1:0] x_step, y_step, weight_step;
  logic [B-1:0] pack_q, channels_q;  // the pack's first channel, and those from there on
  logic [B-1:0] x_q, y_q, depth_q, line_q, place_q, weight_q, next_pack, rows;
  logic [L-1:0] length;
  logic winograd, line_ends, pack_ends;

  assign x_step = reduction_i.input_x_step;
  assign y_step = reduction_i.input_y_step;
  assign weight_step = reduction_i.weight_step;
  assign winograd = engine_pkg::TILE != 0 && winograd_i;
  assign line_ends = winograd || x_q == reduction_i.kernel_x;
  assign pack_ends = winograd || (line_ends && y_q == reduction_i.kernel_y);
  assign rows = reduction_i.int4 ? B'(engine_pkg::INT4_ROWS) : B'(ROWS);
  assign next_pack = pack_q + rows;
  assign length = channels_q[B-1] ? '0 : channels_q < rows ? L'(channels_q) : L'(rows);

  always_ff @(posedge clk_i) begin
    if (restart_i) begin
      {pack_q, depth_q, line_q, place_q, weight_q} <= '0;
      {x_q, y_q} <= {2{B'(1)}};
      channels_q <= channels_i;
    end else if (winograd ? next_pass_i : count_i) begin
      x_q <= line_ends ? B'(1) : x_q + 1;
      place_q <= pack_ends ? next_pack : line_ends ? pack_q : place_q + x_step;
      weight_q <= pack_ends ? next_pack : weight_q + weight_step;
      if (pack_ends) begin
        {depth_q, line_q} <= '0;
        y_q <= B'(1);
        pack_q <= next_pack;
        channels_q <= channels_q - rows;
      end else if (line_ends) begin
        y_q <= y_q + 1;
        depth_q <= depth_q + reduction_i.dilation_y;
        line_q <= line_q + y_step;
      end
    end
  end

  // Direct slots enter at entry TAPS - 1, and shift down.
  logic [INPUT_SLOTS*B-1:0] offsets_q, places_q, depths_q, point_offsets, point_places, point_depths;
  logic [INPUT_SLOTS*L-1:0] lengths_q, point_lengths;
  logic [WEIGHT_SLOTS*B-1:0] weight_offsets_q, point_weight_offsets;
  logic [WEIGHT_SLOTS*L-1:0] weight_lengths_q, point_weight_lengths;

  always_ff @(posedge clk_i) begin
    if (count_i && winograd) begin
      {offsets_q, places_q, depths_q, lengths_q} <= {point_offsets, point_places, point_depths, point_lengths};
      {weight_offsets_q, weight_lengths_q} <= {point_weight_offsets, point_weight_lengths};
    end else if (count_i) begin
      offsets_q <= (INPUT_SLOTS * B)'((TAPS * B)'({line_q + place_q, offsets_q[TAPS*B-1:0]} >> B));
      places_q <= (INPUT_SLOTS * B)'((TAPS * B)'({place_q, places_q[TAPS*B-1:0]} >> B));
      depths_q <= (INPUT_SLOTS * B)'((TAPS * B)'({depth_q, depths_q[TAPS*B-1:0]} >> B));
      lengths_q <= (INPUT_SLOTS * L)'((TAPS * L)'({length, lengths_q[TAPS*L-1:0]} >> L));
      weight_offsets_q <= (WEIGHT_SLOTS * B)'((TAPS * B)'({weight_q, weight_offsets_q[TAPS*B-1:0]} >> B));
      weight_lengths_q <= (WEIGHT_SLOTS * L)'((TAPS * L)'({length, weight_lengths_q[TAPS*L-1:0]} >> L));
    end
  end
  assign slots_o = {offsets_q, places_q, depths_q, lengths_q, weight_offsets_q, weight_lengths_q};

  // A point's factors are small constants, so each product is a few additions.
  for (genvar s = 0; s < INPUT_SLOTS; s++) begin : g_input_point
    localparam logic [B-1:0] Y = B'(s / engine_pkg::SIDE), X = B'(s % engine_pkg::SIDE);
    assign point_offsets[s*B+:B] = pack_q + X * x_step + Y * y_step;
    assign point_places[s*B+:B] = pack_q + X * x_step;
    assign point_depths[s*B+:B] = Y;
    assign point_lengths[s*L+:L] = s < engine_pkg::INPUT_POINTS ? length : '0;
  end
  for (genvar s = 0; s < WEIGHT_SLOTS; s++) begin : g_weight_point
    localparam int SIZE = engine_pkg::AHEAD != 0 ? 2 : 1;  // the bytes of a weight, and a point's slots
    localparam int FIRST = s % SIZE * ROWS;  // of the point's bytes
    int bytes;

    assign bytes = s < engine_pkg::WEIGHT_POINTS ? SIZE * 32'(length) - FIRST : 0;
    assign point_weight_offsets[s*B+:B] = B'(SIZE) * pack_q + B'(s / SIZE) * weight_step + B'(FIRST);
    assign point_weight_lengths[s*L+:L] = bytes < 0 ? '0 : bytes < ROWS ? L'(bytes) : L'(ROWS);
  end

  logic unused;
  assign unused = ^reduction_i;
endmodule
