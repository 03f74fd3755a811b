// Sends the beats of each burst, from staging. It reads ahead as far as its queue has room, so that
// it keeps up a beat a cycle. A burst that is taken in cycle t has its first beat offered in t + 6.
`include "checks.svh"

module axi_writer (
    input logic clk_i,
    input logic rst_ni,

    input  logic                         burst_valid_i,
    output logic                         burst_ready_o,
    input  engine_pkg::burst_t           burst_i,
    input  engine_pkg::staging_address_t staged_i,

    output engine_pkg::staging_read_t  read_o,
    input  engine_pkg::staging_words_t words_i,

    output logic                    valid_o,
    input  logic                    ready_i,
    output engine_pkg::write_beat_t beat_o
);
  localparam int BUS = engine_pkg::BUS_BYTES;
  localparam int TURN_BITS = $clog2(engine_pkg::TURN_MACROS * engine_pkg::TURN_WORD);
  localparam int DEPTH = 8;

  engine_pkg::staging_address_t address_q;
  engine_pkg::bus_byte_t first_byte_q, last_byte_q;
  logic [7:0] left_q;
  logic [3:0] reserved_q;
  logic busy_q, read, last;

  assign read = busy_q && reserved_q != 4'(DEPTH);
  assign last = left_q == '0;
  assign burst_ready_o = !busy_q || (read && last);

  always_ff @(posedge clk_i) begin
    if (burst_ready_o) begin
      {busy_q, address_q, left_q} <= {burst_valid_i, staged_i, burst_i.last_beat};
      {first_byte_q, last_byte_q} <= {burst_i.address[engine_pkg::BUS_SHIFT-1:0], burst_i.last_byte};
    end else if (read) begin
      address_q <= address_q + engine_pkg::STAGING_BITS'(BUS);
      left_q <= left_q - 8'd1;
      first_byte_q <= '0;
    end
    reserved_q <= reserved_q + 4'(read) - 4'(valid_o && ready_i);
    if (!rst_ni) {busy_q, reserved_q} <= '0;
  end

  logic [engine_pkg::TURN_MACROS*engine_pkg::STAGING_ROW_BITS-1:0] rows;
  staging_rows u_rows (.address_i(address_q), .rows_o(rows));
  assign read_o = {read, rows};

  // The words come two cycles later. Bytes without a strobe go out as 0.
  logic [TURN_BITS-1:0] turn;
  logic [BUS-1:0] strobes;
  logic arrives, ends, push_q, unused_full, unused_empty;
  engine_pkg::bus_word_t turned, kept;
  engine_pkg::write_beat_t beat_q;

  delay_line #(.DEPTH(2), .CLEAR(1'b1)) u_read (.data_i(read), .data_o(arrives), .*);

  delay_line #(.WIDTH(TURN_BITS + BUS + 1), .DEPTH(2)) u_beat (
      .data_i({address_q[TURN_BITS-1:0], ({BUS{1'b1}} << first_byte_q) & ({BUS{1'b1}} >> (last ? ~last_byte_q : '0)), last}),
      .data_o({turn, strobes, ends}),
      .*
  );

  assign turned = (BUS * 8)'({words_i, words_i} >> {turn, 3'd0});

  for (genvar b = 0; b < BUS; b++) begin : g_byte
    assign kept[b*8+:8] = {8{strobes[b]}};
  end

  always_ff @(posedge clk_i) begin
    if (arrives) beat_q <= {turned & kept, strobes, ends};
    push_q <= rst_ni && arrives;
  end

  macro_fifo #(.WIDTH($bits(beat_q)), .DEPTH(DEPTH)) u_beats (
      .push_i (push_q),
      .data_i (beat_q),
      .full_o (unused_full),
      .empty_o(unused_empty),
      .data_o (beat_o),
      .*
  );

  logic unused;
  assign unused = ^burst_i;

  `COVER(WritesAwaitRoomInTheirQueue, busy_q && !read)
endmodule
