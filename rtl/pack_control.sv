// Counts a command's passes, weight beats and steps, and decides when each beat may enter.
//
// A pass's first step needs all its weights in the shadow registers, and swaps them in. The next
// pass's weights may start in that very cycle. A command is accepted when the engine is idle, or
// in the cycle in which the one before is reported done.
module pack_control #(
    parameter int INPUT_PORT_BYTES = 144,
    parameter int WEIGHT_PORT_BYTES = 72,
    parameter int ACCUMULATOR_PORT_BYTES = 128
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic        command_valid_i,
    output logic        command_ready_o,
    input  logic [31:0] passes_i,
    input  logic [31:0] steps_i,
    input  logic [31:0] weight_beats_i,
    input  logic [31:0] input_bytes_i,
    input  logic [31:0] weight_bytes_i,
    input  logic [31:0] sum_bytes_i,
    input  logic [31:0] slots_i,  // cycles for which a step occupies the arrays

    input  logic        weight_valid_i,
    output logic        weight_ready_o,
    output logic [31:0] weight_column_o,

    input  logic input_valid_i,
    output logic input_ready_o,
    output logic swap_o,
    output logic arrays_busy_o,  // in a step's cycle and its further slots
    output logic last_step_o,

    input  logic last_write_i,
    output logic done_valid_o,
    input  logic done_ready_i,

    output logic awaiting_weights_o,
    output logic draining_o
);
  logic [31:0] steps_q, weight_beats_q, input_bytes_q, weight_bytes_q, sum_bytes_q, slots_q;
  logic [31:0] passes_to_load_q, passes_to_run_q, step_q, slots_left_q;
  logic busy_q, shadow_full_q;
  logic start, load, step, last_beat, pass_ends;
  logic input_paced, weight_paced, sums_paced, slots_paced, step_due;

  assign start = command_valid_i && command_ready_o;
  assign load = weight_valid_i && weight_ready_o;
  assign step = input_valid_i && input_ready_o;
  assign last_beat = weight_column_o == 0;
  assign pass_ends = step_q == steps_q - 1;

  port_pacer #(.PORT_BYTES(INPUT_PORT_BYTES)) u_input_port (
      .clk_i,
      .restart_i   (start || step),
      .beat_bytes_i(input_bytes_q),
      .ready_o     (input_paced)
  );
  port_pacer #(.PORT_BYTES(ACCUMULATOR_PORT_BYTES)) u_accumulator_port (
      .clk_i,
      .restart_i   (start || step),
      .beat_bytes_i(sum_bytes_q),
      .ready_o     (sums_paced)
  );
  port_pacer #(.PORT_BYTES(1)) u_slots (
      .clk_i,
      .restart_i   (start || step),
      .beat_bytes_i(slots_q),
      .ready_o     (slots_paced)
  );
  port_pacer #(.PORT_BYTES(WEIGHT_PORT_BYTES)) u_weight_port (
      .clk_i,
      .restart_i   (start || load),
      .beat_bytes_i(weight_bytes_q),
      .ready_o     (weight_paced)
  );

  assign step_due = passes_to_run_q != 0 && input_paced && sums_paced && slots_paced;
  assign arrays_busy_o = step || slots_left_q != 0;
  assign command_ready_o = !busy_q || (done_valid_o && done_ready_i);
  assign input_ready_o = step_due && (step_q != 0 || shadow_full_q);
  assign weight_ready_o = passes_to_load_q != 0 && weight_paced && (!shadow_full_q || swap_o);
  assign swap_o = step && step_q == 0;
  assign last_step_o = step && pass_ends && passes_to_run_q == 1;
  assign awaiting_weights_o = step_due && !input_ready_o;
  assign draining_o = busy_q && passes_to_run_q == 0;

  always_ff @(posedge clk_i) begin
    if (load) begin
      weight_column_o <= (last_beat ? weight_beats_q : weight_column_o) - 1;
      if (last_beat) passes_to_load_q <= passes_to_load_q - 1;
    end
    if (step) begin
      step_q <= pass_ends ? 0 : step_q + 1;
      if (pass_ends) passes_to_run_q <= passes_to_run_q - 1;
    end
    if (arrays_busy_o) slots_left_q <= (step ? slots_q : slots_left_q) - 1;
    shadow_full_q <= (load && last_beat) || (shadow_full_q && !swap_o);
    done_valid_o <= last_write_i || (done_valid_o && !done_ready_i);
    busy_q <= start || !command_ready_o;

    if (start) begin
      steps_q <= steps_i;
      weight_beats_q <= weight_beats_i;
      input_bytes_q <= input_bytes_i;
      weight_bytes_q <= weight_bytes_i;
      sum_bytes_q <= sum_bytes_i;
      slots_q <= slots_i;
      passes_to_load_q <= passes_i;
      passes_to_run_q <= passes_i;
      weight_column_o <= weight_beats_i - 1;
      step_q <= 0;
    end
    if (!rst_ni) begin
      passes_to_load_q <= 0;
      passes_to_run_q <= 0;
      slots_left_q <= 0;
      shadow_full_q <= 1'b0;
      done_valid_o <= 1'b0;
      busy_q <= 1'b0;
    end
  end

`ifndef SYNTHESIS
  CommandHasWork :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
      start |-> passes_i != 0 && steps_i != 0 && weight_beats_i != 0);
  WeightBeatWaits :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
      weight_valid_i && !weight_ready_o |=> weight_valid_i);
  InputBeatWaits :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
      input_valid_i && !input_ready_o |=> input_valid_i);
  StepsDoNotOverlap :
  assert property (@(posedge clk_i) disable iff (!rst_ni) step |-> slots_left_q == 0);
  DoneWaits :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
      done_valid_o && !done_ready_i |=> done_valid_o);
  NoWeightsAreLeftOver :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
      done_valid_o |-> passes_to_load_q == 0 && !shadow_full_q);
`endif
endmodule
