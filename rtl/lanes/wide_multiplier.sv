// a * b + addend modulo 2^BITS, two cycles later. a and b are signed, with A and B bits besides their
// signs. The first stage multiplies parts of 16 bits without signs, and works out what those take off.
module wide_multiplier #(
    parameter int A = 32,
    parameter int B = 32,
    parameter int BITS = 64
) (
    input  logic            clk_i,
    input  logic [     A:0] a_i,
    input  logic [     B:0] b_i,
    input  logic [BITS-1:0] addend_i,
    output logic [BITS-1:0] product_o
);
  localparam int A_PARTS = (A + 15) / 16, B_PARTS = (B + 15) / 16;

  logic [A_PARTS*16-1:0] a;
  logic [B_PARTS*16-1:0] b;
  logic [BITS-1:0] rest_q;
  wire [BITS-1:0] sums[A_PARTS*B_PARTS+1]  /* verilator split_var */;

  assign a = (A_PARTS * 16)'(a_i[A-1:0]);
  assign b = (B_PARTS * 16)'(b_i[B-1:0]);
  assign sums[0] = rest_q;

  for (genvar p = 0; p < A_PARTS * B_PARTS; p++) begin : g_part
    localparam int I = p % A_PARTS, J = p / A_PARTS;

    logic [31:0] part_q;
    always_ff @(posedge clk_i) part_q <= 32'(a[I*16+:16]) * 32'(b[J*16+:16]);
    assign sums[p+1] = sums[p] + (BITS'(part_q) << 16 * (I + J));
  end

  always_ff @(posedge clk_i) begin
    rest_q <= addend_i - (a_i[A] ? BITS'($signed(b_i)) << A : '0) - (b_i[B] ? BITS'(a_i[A-1:0]) << B : '0);
    product_o <= sums[A_PARTS*B_PARTS];
  end
endmodule
