// The AXI4-Lite registers of rtl/commands/registers.svh, and the core's state: idle, busy, done or
// failed. After a fault it stays busy until no AXI transaction is open, so that a reset is then safe.
// Only a reset ends a failure.
`include "checks.svh"

module core_registers (
    input logic clk_i,
    input logic rst_ni,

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

    output logic                 start_o,
    output engine_pkg::address_t base_o,
    output engine_pkg::address_t program_o,  // in memory
    output logic [31:0]          program_bytes_o,
    output logic                 busy_o,
    output logic                 halt_o,
    output logic                 interrupt_o,

    input logic                    done_i,
    input logic                    quiet_i,
    input engine_pkg::fault_code_t fault_i,
    input logic [31:0]             offset_i,

    output logic [ 3:0] counter_o,  // that is being read
    input  logic [63:0] count_i
);
  localparam logic [1:0] OKAY = 2'b00, SLVERR = 2'b10;

  logic [27:0] base_q, program_q;  // in pages of 4 KiB
  logic [3:0] fault_q;
  logic done_q, failed_q, running_q;

  // A write is taken in the cycle after both its address and its data have come.
  logic write, setting, is_control;
  logic [7:0] write_at;
  logic [31:0] kept, given;

  assign write = s_axil_awready;
  assign s_axil_wready = s_axil_awready;
  assign write_at = {s_axil_awaddr[7:2], 2'b00};
  assign is_control = write_at == engine_pkg::REGISTER_CONTROL;
  assign setting = write_at >= engine_pkg::REGISTER_BASE_LOW && write_at <= engine_pkg::REGISTER_PROGRAM_BYTES && !busy_o;

  for (genvar b = 0; b < 4; b++) begin : g_byte
    assign kept[b*8+:8] = {8{!s_axil_wstrb[b]}};
  end

  assign given = s_axil_wdata & ~kept;

  always_ff @(posedge clk_i) begin
    s_axil_awready <= s_axil_awvalid && s_axil_wvalid && !s_axil_awready && !s_axil_bvalid;
    s_axil_bvalid <= write || (s_axil_bvalid && !s_axil_bready);
    if (write) s_axil_bresp <= is_control || setting ? OKAY : SLVERR;
    if (write && setting) begin
      case (write_at)
        engine_pkg::REGISTER_BASE_LOW: base_q[19:0] <= (base_q[19:0] & kept[31:12]) | given[31:12];
        engine_pkg::REGISTER_BASE_HIGH: base_q[27:20] <= (base_q[27:20] & kept[7:0]) | given[7:0];
        engine_pkg::REGISTER_PROGRAM_LOW: program_q[19:0] <= (program_q[19:0] & kept[31:12]) | given[31:12];
        engine_pkg::REGISTER_PROGRAM_HIGH: program_q[27:20] <= (program_q[27:20] & kept[7:0]) | given[7:0];
        default: program_bytes_o <= (program_bytes_o & kept) | given;
      endcase
    end
    if (!rst_ni) {s_axil_awready, s_axil_bvalid, base_q, program_q, program_bytes_o} <= '0;
  end

  assign base_o = {base_q, 12'd0};
  assign program_o = {base_q + program_q, 12'd0};

  // The state. A program runs from the cycle after start_o.
  logic ends;

  assign ends = running_q && (halt_o ? quiet_i : done_i);
  assign busy_o = start_o || running_q;

  always_ff @(posedge clk_i) begin
    start_o <= write && is_control && given[0] && !busy_o && !failed_q;
    running_q <= start_o || (running_q && !ends);
    if (running_q && !halt_o) {fault_q, halt_o} <= {fault_i, fault_i != engine_pkg::FAULT_NONE};
    if (start_o || (write && is_control && given[1])) interrupt_o <= 1'b0;
    if (start_o) done_q <= 1'b0;
    if (ends) {done_q, failed_q, interrupt_o} <= {!halt_o, halt_o, 1'b1};
    if (!rst_ni) {start_o, running_q, fault_q, halt_o, done_q, failed_q, interrupt_o} <= '0;
  end

  `ASSERT(ARunningProgramHasNoOutcome, running_q |-> !done_q && !failed_q && !interrupt_o)

  // A read is answered two cycles after its address is taken.
  logic [7:0] read_at_q;
  logic [31:0] value;
  logic reading_q, known;

  assign s_axil_arready = !reading_q && !s_axil_rvalid;
  assign counter_o = read_at_q[6:3];

  always_comb begin
    {known, value} = {1'b1, 32'd0};
    case (read_at_q)
      engine_pkg::REGISTER_VERSION: value = 32'(engine_pkg::VERSION_CURRENT);
      engine_pkg::REGISTER_SIGNATURE: value = engine_pkg::SIGNATURE;
      engine_pkg::REGISTER_CONTROL: ;
      engine_pkg::REGISTER_STATUS: value = {28'd0, interrupt_o, failed_q, done_q && !start_o, busy_o};
      engine_pkg::REGISTER_ERROR: value = {28'd0, fault_q};
      engine_pkg::REGISTER_ERROR_AT: value = offset_i;
      engine_pkg::REGISTER_BASE_LOW: value = {base_q[19:0], 12'd0};
      engine_pkg::REGISTER_BASE_HIGH: value = {24'd0, base_q[27:20]};
      engine_pkg::REGISTER_PROGRAM_LOW: value = {program_q[19:0], 12'd0};
      engine_pkg::REGISTER_PROGRAM_HIGH: value = {24'd0, program_q[27:20]};
      engine_pkg::REGISTER_PROGRAM_BYTES: value = program_bytes_o;
      default: begin
        known = read_at_q >= engine_pkg::REGISTER_COUNTERS && counter_o <= engine_pkg::COUNTER_VECTOR_BUSY;
        value = !known ? '0 : read_at_q[2] ? count_i[63:32] : count_i[31:0];
      end
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (s_axil_arready) read_at_q <= {s_axil_araddr[7:2], 2'b00};
    if (reading_q) {s_axil_rdata, s_axil_rresp} <= {value, known ? OKAY : SLVERR};
    reading_q <= s_axil_arvalid && s_axil_arready;
    s_axil_rvalid <= reading_q || (s_axil_rvalid && !s_axil_rready);
    if (!rst_ni) {reading_q, s_axil_rvalid} <= '0;
  end

  logic unused;
  assign unused = ^{s_axil_awaddr[1:0], s_axil_araddr[1:0]};

  `HANDSHAKE(RegisterRead, s_axil_rvalid, s_axil_rready, {s_axil_rdata, s_axil_rresp})
  `HANDSHAKE(RegisterWrite, s_axil_bvalid, s_axil_bready, s_axil_bresp)
  `COVER(AProgramFollowsAnother, start_o && done_q)
  `COVER(ASettingIsRefusedWhileBusy, write && busy_o && !is_control)
  `COVER(AFailedCoreAwaitsItsBursts, running_q && halt_o && !quiet_i)
  `COVER(ARecordOfAnotherVersion, ends && fault_q == engine_pkg::FAULT_VERSION)
  `COVER(AnUnknownOpcode, ends && fault_q == engine_pkg::FAULT_OPCODE)
  `COVER(ARecordOfAWrongLength, ends && fault_q == engine_pkg::FAULT_LENGTH)
  `COVER(ADamagedRecord, ends && fault_q == engine_pkg::FAULT_CHECK)
  `COVER(ATruncatedProgram, ends && fault_q == engine_pkg::FAULT_TRUNCATED)
  `COVER(ADeadlock, ends && fault_q == engine_pkg::FAULT_DEADLOCK)
  `COVER(AFailedFetch, ends && fault_q == engine_pkg::FAULT_FETCH)
  `COVER(AFailedRead, ends && fault_q == engine_pkg::FAULT_READ)
  `COVER(AFailedWrite, ends && fault_q == engine_pkg::FAULT_WRITE)
endmodule
