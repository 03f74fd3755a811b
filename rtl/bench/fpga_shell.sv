// pack_core on four pins, so that it can be placed and routed alone. Its inputs come from a shift
// register, and its outputs go into another, so none of it is optimised away and all paths are timed.
module fpga_shell (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic serial_i,
    output logic serial_o
);
  localparam int BUS = engine_pkg::BUS_BYTES, ID = engine_pkg::ID_BITS;

  logic s_axil_awvalid, s_axil_wvalid, s_axil_bready, s_axil_arvalid, s_axil_rready;
  logic m_axi_arready, m_axi_rvalid, m_axi_rlast, m_axi_awready, m_axi_wready, m_axi_bvalid;
  logic [7:0] s_axil_awaddr, s_axil_araddr;
  logic [31:0] s_axil_wdata;
  logic [3:0] s_axil_wstrb;
  logic [ID-1:0] m_axi_rid, m_axi_bid;
  logic [BUS*8-1:0] m_axi_rdata;
  logic [1:0] m_axi_rresp, m_axi_bresp;

  logic interrupt_o, trace_valid_o, s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_arready, s_axil_rvalid;
  logic m_axi_arvalid, m_axi_rready, m_axi_awvalid, m_axi_wvalid, m_axi_wlast, m_axi_bready;
  logic [2:0] trace_cause_o, m_axi_arsize, m_axi_awsize;
  logic [23:0] trace_stage_o;
  logic [1:0] s_axil_bresp, s_axil_rresp, m_axi_arburst, m_axi_awburst;
  logic [31:0] s_axil_rdata;
  logic [ID-1:0] m_axi_arid, m_axi_awid;
  logic [39:0] m_axi_araddr, m_axi_awaddr;
  logic [7:0] m_axi_arlen, m_axi_awlen;
  logic [engine_pkg::BUS_SHIFT-1:0] m_axi_aruser;
  logic [BUS*8-1:0] m_axi_wdata;
  logic [BUS-1:0] m_axi_wstrb;

  localparam int INPUTS = 11 + 16 + 32 + 4 + 2 * ID + BUS * 8 + 4;
  localparam int OUTPUTS = 13 + 9 + 24 + 8 + 32 + 2 * ID + 80 + 16 + engine_pkg::BUS_SHIFT + BUS * 9;

  logic [INPUTS-1:0] inputs_q;
  logic [OUTPUTS-1:0] outputs, outputs_q;
  logic reset_q;

  assign {s_axil_awvalid, s_axil_wvalid, s_axil_bready, s_axil_arvalid, s_axil_rready,
          m_axi_arready, m_axi_rvalid, m_axi_rlast, m_axi_awready, m_axi_wready, m_axi_bvalid,
          s_axil_awaddr, s_axil_araddr, s_axil_wdata, s_axil_wstrb, m_axi_rid, m_axi_bid, m_axi_rdata, m_axi_rresp, m_axi_bresp} = inputs_q;
  assign outputs = {interrupt_o, trace_valid_o, s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_arready, s_axil_rvalid,
                    m_axi_arvalid, m_axi_rready, m_axi_awvalid, m_axi_wvalid, m_axi_wlast, m_axi_bready,
                    trace_cause_o, m_axi_arsize, m_axi_awsize, trace_stage_o, s_axil_bresp, s_axil_rresp, m_axi_arburst, m_axi_awburst,
                    s_axil_rdata, m_axi_arid, m_axi_awid, m_axi_araddr, m_axi_awaddr, m_axi_arlen, m_axi_awlen, m_axi_aruser,
                    m_axi_wdata, m_axi_wstrb};

  always_ff @(posedge clk_i) begin
    {reset_q, inputs_q} <= {rst_ni, inputs_q[INPUTS-2:0], serial_i};
    outputs_q <= (outputs_q << 1) ^ outputs;
  end

  assign serial_o = outputs_q[OUTPUTS-1];

  pack_core u_core (.rst_ni(reset_q), .*);
endmodule
