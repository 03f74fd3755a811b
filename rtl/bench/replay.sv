// Replays the files of `packsim run --vectors DIR` on pack_top, and checks each command's bytes and
// cycles. It needs no C++. In DIR, with RTL the path of the rtl folder:
//
//   $ verilator --binary --timing -fno-reloop --unroll-count 8192 -o replay -y RTL \
//       parameters.svh RTL/pack_pkg.sv RTL/bench/replay.sv
//   $ obj_dir/replay
//
// It ends with "PASSED", or with $fatal.
module replay;
  localparam int B = `INDEX_BITS;
  localparam int INPUTS = `LANES * pack_pkg::input_bytes(`ROWS, `TAPS, `TILE);
  localparam int WEIGHTS = `LANES * pack_pkg::weight_bytes(`ROWS, `TAPS, `TILE, `AHEAD);
  localparam int PORTS = `LANES * pack_pkg::outputs(`TILE);
  localparam int SUMS = PORTS * `COLUMNS;
  localparam int T = `TRANSPOSER_BYTES;
  localparam int R = `REQUANTISER_LANES;

  logic clk = 1'b0, rst_n = 1'b0;
  always #1 clk <= !clk;

  pack_pkg::product_t product_i;
  pack_pkg::requantise_t requantise_i;
  pack_pkg::piece_t piece_i;
  logic product_valid_i = 1'b0, requantise_valid_i = 1'b0, piece_valid_i = 1'b0;
  logic product_ready_o, requantise_ready_o, piece_ready_o, done_valid_o, finished_valid_o;
  logic weight_read_valid_o, input_read_valid_o, word_valid_o, result_valid_o, result_wide_o;
  logic source_valid_o, source_last_o, target_valid_o, target_last_o, issuing_o, awaiting_weights_o;
  logic [1:0] source_space_o, target_space_o;
  logic [WEIGHTS-1:0] weight_read_mask_o;
  logic [WEIGHTS*B-1:0] weight_read_address_o;
  logic [WEIGHTS*8-1:0] weight_read_data_i;
  logic [INPUTS-1:0] input_read_mask_o;
  logic [INPUTS*B-1:0] input_read_address_o;
  logic [INPUTS*8-1:0] input_read_data_i;
  logic [SUMS-1:0] sum_read_mask_o, sum_write_mask_o;
  logic [PORTS*B-1:0] sum_read_address_o, sum_write_address_o;
  logic [SUMS*32-1:0] sum_read_data_i, sum_write_data_o;
  logic [T-1:0] source_mask_o, target_mask_o;
  logic [T*B-1:0] source_address_o, target_address_o;
  logic [T*8-1:0] source_data_i, target_data_o;
  logic [R-1:0] word_mask_o, result_mask_o;
  logic [R*B-1:0] word_address_o, result_address_o;
  logic [R*32-1:0] word_data_i, result_data_o;

  pack_top #(
      .ROWS(`ROWS), .COLUMNS(`COLUMNS), .TAPS(`TAPS), .LANES(`LANES), .TILE(`TILE), .AHEAD(`AHEAD),
      .INPUT_PORT_BYTES(`INPUT_PORT_BYTES),
      .WEIGHT_PORT_BYTES(`WEIGHT_PORT_BYTES),
      .ACCUMULATOR_PORT_BYTES(`ACCUMULATOR_PORT_BYTES),
      .TRANSPOSER_BYTES(T),
      .REQUANTISER_LANES(R)
  ) u_top (
      .path_clk_i(clk), .transposer_clk_i(clk), .requantiser_clk_i(clk),
      .path_rst_ni(rst_n), .transposer_rst_ni(rst_n), .requantiser_rst_ni(rst_n),
      .weight_read_ready_i(1'b1), .input_read_ready_i(1'b1), .done_ready_i(1'b1),
      .source_ready_i(1'b1), .target_ready_i(1'b1),
      .word_ready_i(1'b1), .result_ready_i(1'b1), .finished_ready_i(1'b1),
      .*
  );

  // The three buffers and staging, one after another.
  logic [7:0] memory[2**B];

  function automatic logic [B-1:0] at(input logic [1:0] space, input logic [B-1:0] address, input int offset);
    at = (B'(space) << B - 2) + address + B'(offset);
  endfunction
  function automatic logic [B-1:0] sum_at(input logic [PORTS*B-1:0] addresses, input int i);
    sum_at = at(2, addresses[i/(4*`COLUMNS)*B+:B] << 2, i % (4 * `COLUMNS));
  endfunction

  // Reads come first, so they see the bytes as they were before this edge's writes.
  always @(posedge clk) begin
    for (int i = 0; i < WEIGHTS; i++)
      if (weight_read_valid_o && weight_read_mask_o[i]) weight_read_data_i[i*8+:8] <= memory[at(1, weight_read_address_o[i*B+:B], 0)];
    for (int i = 0; i < INPUTS; i++)
      if (input_read_valid_o && input_read_mask_o[i]) input_read_data_i[i*8+:8] <= memory[at(0, input_read_address_o[i*B+:B], 0)];
    for (int i = 0; i < 4 * SUMS; i++)
      if (sum_read_mask_o[i/4]) sum_read_data_i[i*8+:8] <= memory[sum_at(sum_read_address_o, i)];
    for (int i = 0; i < T; i++)
      if (source_valid_o && source_mask_o[i]) source_data_i[i*8+:8] <= memory[at(source_space_o, source_address_o[i*B+:B], 0)];
    for (int i = 0; i < 4 * R; i++)
      if (word_valid_o && word_mask_o[i/4]) word_data_i[i*8+:8] <= memory[at(2, word_address_o[i/4*B+:B], i % 4)];

    for (int i = 0; i < 4 * SUMS; i++)
      if (rst_n && sum_write_mask_o[i/4]) memory[sum_at(sum_write_address_o, i)] = sum_write_data_o[i*8+:8];
    for (int i = 0; i < T; i++)
      if (rst_n && target_valid_o && target_mask_o[i]) memory[at(target_space_o, target_address_o[i*B+:B], 0)] = target_data_o[i*8+:8];
    for (int i = 0; i < 4 * R; i++)
      if (rst_n && result_valid_o && result_mask_o[i/4] && (result_wide_o || i % 4 == 0)) memory[at(2, result_address_o[i/4*B+:B], i % 4)] = result_data_o[i*8+:8];
  end

  int stimulus, expected, commands = 0, cycles = 0;

  function automatic logic [2047:0] next_bits(input int file);
    if ($fscanf(file, "%h", next_bits) != 1) $fatal(1, "a file ends in command %0d", commands + 1);
  endfunction
  function automatic int next(input int file);
    next = int'(next_bits(file));
  endfunction

  // Everything here happens at falling edges. `cycles` counts them from a command's first offer.
  task automatic wait_cycle(input int most);
    @(negedge clk);
    cycles++;
    if (cycles > most) $fatal(1, "command %0d is not done after %0d cycles", commands + 1, most);
  endtask

  // Loads a run of bytes, or holds it against the memory. Says whether it had any.
  function automatic bit take_run(input int file);
    logic [1:0] space;
    logic [B-1:0] address;
    logic [7:0] value;
    int count;

    space = 2'(next(file));
    address = B'(next(file));
    count = next(file);
    for (int i = 0; i < count; i++) begin
      value = 8'(next(file));
      if (file == stimulus) memory[at(space, address, i)] = value;
      else if (memory[at(space, address, i)] !== value)
        $fatal(1, "command %0d, space %0d, byte %0d: expected %h, got %h", commands + 1, space, int'(address) + i, value, memory[at(space, address, i)]);
    end
    take_run = count != 0;
  endfunction

  initial begin
    int kind, due;
    bit more;

    stimulus = $fopen("stimulus.hex", "r");
    expected = $fopen("expected.hex", "r");
    if (stimulus == 0 || expected == 0) $fatal(1, "run this in the folder of the vectors");
    repeat (2) @(negedge clk);
    rst_n = 1'b1;
    kind  = next(stimulus);
    while (kind != 0) begin
      if (kind == 1) begin
        more = take_run(stimulus);
      end else begin
        if (cycles == 0) due = next(expected);
        if (kind == 4) requantise_i = $bits(requantise_i)'(next_bits(stimulus));
        else if (kind == 5) piece_i = $bits(piece_i)'(next_bits(stimulus));
        else product_i = $bits(product_i)'(next_bits(stimulus));
        {piece_valid_i, requantise_valid_i, product_valid_i} = {kind == 5, kind == 4, kind < 4};
        while (!(product_ready_o && requantise_ready_o && piece_ready_o)) wait_cycle(due);
        wait_cycle(due);
        {piece_valid_i, requantise_valid_i, product_valid_i} = '0;
      end
      if (kind > 2) begin
        while (!(done_valid_o || finished_valid_o || (target_valid_o && target_last_o))) wait_cycle(due);
        if (cycles != due) $fatal(1, "command %0d took %0d cycles, not %0d", commands + 1, cycles, due);
        @(negedge clk);
        more = 1'b1;
        while (more) more = take_run(expected);
        commands++;
        cycles = 0;
      end
      kind = next(stimulus);
    end
    $display("PASSED: %0d commands", commands);
    $finish;
  end
endmodule
