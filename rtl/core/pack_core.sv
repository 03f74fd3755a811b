// The whole core: one engine that runs a program from memory. docs/core.md is its manual.
//
//   AXI4-Lite → core_registers      fetch_unit → sequencer → dma, engine_top, vector_unit
//                                        ↑                    ↕
//                                        └──── axi_master ────┘ ↔ AXI4
//
// It has one clock. The reset is synchronous, and one cycle is enough.
`include "checks.svh"

module pack_core (
    input logic clk_i,
    input logic rst_ni,

    output logic interrupt_o,

    // For each cycle of a program: its cause, as the counters number them, and its stage.
    output logic        trace_valid_o,
    output logic [ 2:0] trace_cause_o,
    output logic [23:0] trace_stage_o,

    input  logic        s_axil_awvalid,
    output logic        s_axil_awready,
    input  logic [ 7:0] s_axil_awaddr,
    input  logic        s_axil_wvalid,
    output logic        s_axil_wready,
    input  logic [31:0] s_axil_wdata,
    input  logic [ 3:0] s_axil_wstrb,
    output logic        s_axil_bvalid,
    input  logic        s_axil_bready,
    output logic [ 1:0] s_axil_bresp,
    input  logic        s_axil_arvalid,
    output logic        s_axil_arready,
    input  logic [ 7:0] s_axil_araddr,
    output logic        s_axil_rvalid,
    input  logic        s_axil_rready,
    output logic [31:0] s_axil_rdata,
    output logic [ 1:0] s_axil_rresp,

    output logic                             m_axi_arvalid,
    input  logic                             m_axi_arready,
    output logic [  engine_pkg::ID_BITS-1:0] m_axi_arid,
    output engine_pkg::address_t             m_axi_araddr,
    output logic [7:0]                       m_axi_arlen,
    output logic [2:0]                       m_axi_arsize,
    output logic [1:0]                       m_axi_arburst,
    output engine_pkg::bus_byte_t            m_axi_aruser,  // the last byte that is wanted of the last beat
    input  logic                             m_axi_rvalid,
    output logic                             m_axi_rready,
    input  logic [  engine_pkg::ID_BITS-1:0] m_axi_rid,
    input  engine_pkg::bus_word_t            m_axi_rdata,
    input  logic [1:0]                       m_axi_rresp,
    input  logic                             m_axi_rlast,
    output logic                             m_axi_awvalid,
    input  logic                             m_axi_awready,
    output logic [  engine_pkg::ID_BITS-1:0] m_axi_awid,
    output engine_pkg::address_t             m_axi_awaddr,
    output logic [7:0]                       m_axi_awlen,
    output logic [2:0]                       m_axi_awsize,
    output logic [1:0]                       m_axi_awburst,
    output logic                             m_axi_wvalid,
    input  logic                             m_axi_wready,
    output engine_pkg::bus_word_t            m_axi_wdata,
    output logic [engine_pkg::BUS_BYTES-1:0] m_axi_wstrb,
    output logic                             m_axi_wlast,
    input  logic                             m_axi_bvalid,
    output logic                             m_axi_bready,
    input  logic [  engine_pkg::ID_BITS-1:0] m_axi_bid,
    input  logic [1:0]                       m_axi_bresp
);
  localparam int QUEUES = engine_pkg::QUEUES;
  localparam int COMPUTE = engine_pkg::COMPUTE_QUEUE, VECTOR = engine_pkg::VECTOR_QUEUE, STORE = engine_pkg::STORE_QUEUE;
  localparam logic [1:0] INCR = 2'b01;

  // Control.
  engine_pkg::address_t base, program_address;
  engine_pkg::fault_code_t bus_fault, program_fault;
  logic [31:0] program_bytes, offset;
  logic [63:0] count;
  logic [3:0] counter;
  logic [QUEUES-1:0] running, awaited;
  logic start, busy, halt, done, fetch_quiet, dma_quiet;
  logic issuing, awaiting_weights, product_held, product_held_by_vector, transposing;

  core_registers u_registers (
      .start_o        (start),
      .base_o         (base),
      .program_o      (program_address),
      .program_bytes_o(program_bytes),
      .busy_o         (busy),
      .halt_o         (halt),
      .done_i         (done),
      .quiet_i        (fetch_quiet && dma_quiet),
      .fault_i        (bus_fault != engine_pkg::FAULT_NONE ? bus_fault : program_fault),
      .offset_i       (offset),
      .counter_o      (counter),
      .count_i        (count),
      .*
  );

  core_counters u_counters (
      .start_i           (start),
      .busy_i            (busy),
      .running_i         (running),
      .awaited_i         (awaited),
      .issuing_i         (issuing),
      .awaiting_weights_i(awaiting_weights),
      .held_i            (product_held),
      .held_by_vector_i  (product_held_by_vector),
      .transposing_i     (transposing),
      .counter_i         (counter),
      .count_o           (count),
      .*
  );

  // The program.
  engine_pkg::burst_t fetch, read, write;
  engine_pkg::read_beat_t read_beat;
  engine_pkg::program_word_t word;
  logic fetch_valid, fetch_ready, fetch_beat_valid, word_valid, word_ready, drained;

  fetch_unit u_fetch (
      .start_i      (start),
      .address_i    (program_address),
      .bytes_i      (program_bytes),
      .halt_i       (halt),
      .burst_valid_o(fetch_valid),
      .burst_ready_i(fetch_ready),
      .burst_o      (fetch),
      .beat_valid_i (fetch_beat_valid),
      .beat_i       (read_beat.data),
      .valid_o      (word_valid),
      .ready_i      (word_ready),
      .word_o       (word),
      .quiet_o      (fetch_quiet),
      .drained_o    (drained),
      .*
  );

  engine_pkg::train_t input_train, weight_train, accumulator_train, store_train;
  engine_pkg::product_t product;
  engine_pkg::opcode_t vector_opcode;
  engine_pkg::sweep_t vector_body;
  logic [QUEUES-1:0] valid, ready, finish, last;
  logic [QUEUES*16-1:0] serials;

  sequencer u_sequencer (
      .start_i            (start),
      .halt_i             (halt),
      .word_valid_i       (word_valid),
      .word_ready_o       (word_ready),
      .word_i             (word),
      .drained_i          (drained),
      .valid_o            (valid),
      .ready_i            (ready),
      .finish_i           (finish),
      .last_o             (last),
      .serials_o          (serials),
      .input_train_o      (input_train),
      .weight_train_o     (weight_train),
      .accumulator_train_o(accumulator_train),
      .product_o          (product),
      .vector_opcode_o    (vector_opcode),
      .vector_body_o      (vector_body),
      .store_train_o      (store_train),
      .done_o             (done),
      .fault_o            (program_fault),
      .offset_o           (offset),
      .running_o          (running),
      .cause_o            (awaited),
      .stage_o            (trace_stage_o),
      .*
  );

  // Memory.
  engine_pkg::write_beat_t write_beat;
  engine_pkg::piece_t piece;
  engine_pkg::staging_write_t staging_write;
  engine_pkg::staging_read_t staging_read;
  engine_pkg::staging_words_t staging_words;
  engine_pkg::bus_byte_t unused_last_byte;
  logic [engine_pkg::ID_BITS-2:0] read_id;
  logic read_valid, read_ready, read_beat_valid, write_answered, piece_valid, piece_ready, piece_done;

  axi_master u_axi (
      .fetch_valid_i     (fetch_valid),
      .fetch_ready_o     (fetch_ready),
      .fetch_i           (fetch),
      .fetch_beat_valid_o(fetch_beat_valid),
      .read_valid_i      (read_valid),
      .read_ready_o      (read_ready),
      .read_i            (read),
      .read_id_i         (read_id),
      .read_beat_valid_o (read_beat_valid),
      .beat_o            (read_beat),
      .write_answered_o  (write_answered),
      .fault_o           (bus_fault),
      .*
  );

  assign {m_axi_arsize, m_axi_arburst, m_axi_rready} = {3'(engine_pkg::BUS_SHIFT), INCR, 1'b1};
  assign {m_axi_awsize, m_axi_awburst, m_axi_bready} = {3'(engine_pkg::BUS_SHIFT), INCR, 1'b1};
  assign m_axi_awid = '0;
  assign {m_axi_awaddr, m_axi_awlen, unused_last_byte} = write;
  assign {m_axi_wdata, m_axi_wstrb, m_axi_wlast} = write_beat;

  dma u_dma (
      .base_i             (base),
      .train_valid_i      ({valid[STORE], valid[2:0]}),
      .train_ready_o      ({ready[STORE], ready[2:0]}),
      .train_last_i       ({last[STORE], last[2:0]}),
      .serials_i          ({serials[STORE*16+:16], serials[3*16-1:0]}),
      .input_train_i      (input_train),
      .weight_train_i     (weight_train),
      .accumulator_train_i(accumulator_train),
      .store_train_i      (store_train),
      .finish_o           ({finish[STORE], finish[2:0]}),
      .read_valid_o       (read_valid),
      .read_ready_i       (read_ready),
      .read_o             (read),
      .read_id_o          (read_id),
      .read_beat_valid_i  (read_beat_valid),
      .read_beat_i        (read_beat),
      .write_valid_o      (m_axi_awvalid),
      .write_ready_i      (m_axi_awready),
      .write_o            (write),
      .write_beat_valid_o (m_axi_wvalid),
      .write_beat_ready_i (m_axi_wready),
      .write_beat_o       (write_beat),
      .write_answered_i   (write_answered),
      .piece_valid_o      (piece_valid),
      .piece_ready_i      (piece_ready),
      .piece_o            (piece),
      .piece_done_i       (piece_done),
      .staging_write_o    (staging_write),
      .staging_read_o     (staging_read),
      .staging_words_i    (staging_words),
      .quiet_o            (dma_quiet),
      .transposing_o      (transposing),
      .*
  );

  // The engine, and the vector unit on its buffers.
  engine_pkg::sizes_t unused_sizes;
  engine_pkg::requantise_t requantise;
  engine_pkg::claim_t lanes_claim;
  engine_pkg::lanes_access_t lanes_access;
  engine_pkg::lanes_words_t lanes_words;
  logic requantise_valid, requantise_ready, requantise_done, lanes_hold, unused_hold;

  vector_unit u_vector (
      .valid_i           (valid[VECTOR]),
      .ready_o           (ready[VECTOR]),
      .last_i            (last[VECTOR]),
      .opcode_i          (vector_opcode),
      .body_i            (vector_body),
      .finish_o          (finish[VECTOR]),
      .requantise_valid_o(requantise_valid),
      .requantise_ready_i(requantise_ready),
      .requantise_o      (requantise),
      .requantise_done_i (requantise_done),
      .claim_o           (lanes_claim),
      .hold_i            (lanes_hold),
      .access_o          (lanes_access),
      .words_i           (lanes_words),
      .*
  );

  engine_top u_engine (
      .sizes_o                 (unused_sizes),
      .outside_claim_i         ({engine_pkg::SHARED_PORTS{1'b0}}),
      .outside_hold_o          (unused_hold),
      .piece_clk_i             (clk_i),
      .piece_valid_i           (piece_valid),
      .piece_ready_o           (piece_ready),
      .piece_i                 (piece),
      .piece_done_o            (piece_done),
      .staging_clk_i           (clk_i),
      .staging_write_i         (staging_write),
      .staging_read_i          (staging_read),
      .staging_words_o         (staging_words),
      .product_clk_i           (clk_i),
      .product_valid_i         (valid[COMPUTE]),
      .product_ready_o         (ready[COMPUTE]),
      .product_i               (product),
      .product_done_o          (finish[COMPUTE]),
      .issuing_o               (issuing),
      .awaiting_weights_o      (awaiting_weights),
      .product_held_o          (product_held),
      .product_held_by_vector_o(product_held_by_vector),
      .requantise_clk_i        (clk_i),
      .requantise_valid_i      (requantise_valid),
      .requantise_ready_o      (requantise_ready),
      .requantise_i            (requantise),
      .requantise_done_o       (requantise_done),
      .lanes_claim_i           (lanes_claim),
      .lanes_hold_o            (lanes_hold),
      .lanes_access_i          (lanes_access),
      .lanes_words_o           (lanes_words),
      .*
  );

  logic unused;
  assign unused = ^{m_axi_bid, last[COMPUTE], serials[VECTOR*16+15:COMPUTE*16]};

  // The rules of AXI4 that a master can break.
  localparam int BEAT = engine_pkg::BUS_BYTES;

  `HANDSHAKE(ReadAddress, m_axi_arvalid, m_axi_arready, {m_axi_arid, m_axi_araddr, m_axi_arlen, m_axi_aruser})
  `HANDSHAKE(WriteAddress, m_axi_awvalid, m_axi_awready, {m_axi_awaddr, m_axi_awlen})
  `HANDSHAKE(WriteData, m_axi_wvalid, m_axi_wready, write_beat)
  `ASSERT(NoReadCrossesFourKib, m_axi_arvalid |-> 32'(m_axi_araddr[11:0]) / BEAT + 32'(m_axi_arlen) < 4096 / BEAT)
  `ASSERT(NoWriteCrossesFourKib, m_axi_awvalid |-> 32'(m_axi_awaddr[11:0]) / BEAT + 32'(m_axi_awlen) < 4096 / BEAT)
  `ASSERT(AnIdleCoreAsksForNothing, m_axi_arvalid || m_axi_awvalid || m_axi_wvalid |-> busy)
endmodule
