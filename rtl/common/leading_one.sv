// The place of the highest bit that is set, found by a tree; 0 if there is none.
module leading_one (
    input  logic [63:0] value_i,
    output logic [ 5:0] place_o
);
  logic [7:0] bytes;
  logic [2:0] in_byte;
  logic [8*3-1:0] places;

  function automatic logic [2:0] highest(input logic [7:1] bits);
    highest = bits[7:4] != '0 ? {1'b1, bits[7:6] != '0 ? {1'b1, bits[7]} : {1'b0, bits[5]}} : {1'b0, bits[3:2] != '0 ? {1'b1, bits[3]} : {1'b0, bits[1]}};
  endfunction

  for (genvar b = 0; b < 8; b++) begin : g_byte
    assign bytes[b] = value_i[b*8+:8] != '0;
    assign places[b*3+:3] = highest(value_i[b*8+1+:7]);
  end

  always_comb begin
    in_byte = '0;
    for (int b = 0; b < 8; b++) in_byte = in_byte | (bytes >> b == 8'd1 ? places[b*3+:3] : '0);
  end

  assign place_o = {highest(bytes[7:1]), in_byte};
endmodule
