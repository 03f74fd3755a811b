// The core's side of its AXI4 port. The fetch unit and the DMA share the read channels, and the fetch
// unit goes first. Every beat and every answer is taken at once, as its room was kept for it.
`include "checks.svh"

module axi_master (
    input logic clk_i,
    input logic rst_ni,

    input  logic               fetch_valid_i,
    output logic               fetch_ready_o,
    input  engine_pkg::burst_t fetch_i,
    output logic               fetch_beat_valid_o,

    input  logic                           read_valid_i,
    output logic                           read_ready_o,
    input  engine_pkg::burst_t             read_i,
    input  logic [engine_pkg::ID_BITS-2:0] read_id_i,
    output logic                           read_beat_valid_o,
    output engine_pkg::read_beat_t         beat_o,  // for both

    output logic                    write_answered_o,
    output engine_pkg::fault_code_t fault_o,

    output logic                           m_axi_arvalid,
    input  logic                           m_axi_arready,
    output logic [engine_pkg::ID_BITS-1:0] m_axi_arid,
    output engine_pkg::address_t           m_axi_araddr,
    output logic [7:0]                     m_axi_arlen,
    output engine_pkg::bus_byte_t          m_axi_aruser,
    input  logic                           m_axi_rvalid,
    input  logic [engine_pkg::ID_BITS-1:0] m_axi_rid,
    input  engine_pkg::bus_word_t          m_axi_rdata,
    input  logic [1:0]                     m_axi_rresp,
    input  logic                           m_axi_rlast,
    input  logic                           m_axi_bvalid,
    input  logic [1:0]                     m_axi_bresp
);
  localparam logic [engine_pkg::ID_BITS-1:0] FETCH_ID = engine_pkg::ID_BITS'(engine_pkg::READ_IDS);

  assign fetch_ready_o = !m_axi_arvalid || m_axi_arready;
  assign read_ready_o = fetch_ready_o && !fetch_valid_i;

  always_ff @(posedge clk_i) begin
    if (fetch_ready_o) begin
      m_axi_arvalid <= fetch_valid_i || read_valid_i;
      {m_axi_arid, m_axi_araddr, m_axi_arlen, m_axi_aruser} <= fetch_valid_i ? {FETCH_ID, fetch_i} : {1'b0, read_id_i, read_i};
    end
    if (!rst_ni) m_axi_arvalid <= 1'b0;
  end

  // SLVERR and DECERR both have their upper bit set.
  assign beat_o = {m_axi_rid, m_axi_rdata, m_axi_rlast, m_axi_rresp[1]};
  assign fetch_beat_valid_o = m_axi_rvalid && m_axi_rid == FETCH_ID;
  assign read_beat_valid_o = m_axi_rvalid && m_axi_rid != FETCH_ID;
  assign write_answered_o = m_axi_bvalid;

  always_comb begin
    if (m_axi_rvalid && beat_o.failed) fault_o = fetch_beat_valid_o ? engine_pkg::FAULT_FETCH : engine_pkg::FAULT_READ;
    else fault_o = m_axi_bvalid && m_axi_bresp[1] ? engine_pkg::FAULT_WRITE : engine_pkg::FAULT_NONE;
  end

  logic unused;
  assign unused = m_axi_rresp[0] ^ m_axi_bresp[0];

  `COVER(AFetchGoesBeforeALoad, fetch_valid_i && read_valid_i)
endmodule
