#include "shim.h"

#include <cstring>

#include "Vpack_engine.h"
#include "verilated.h"

namespace {

struct Context : VerilatedContext {
  // Whatever reset does not set starts as noise, the same in every run.
  Context() {
    threads(1);
    randReset(2);
    randSeed(1);
    fatalOnError(false);
  }
};

struct Model {
  Context context;
  Vpack_engine top{&context};
};

}  // namespace

void* packsim_rtl_create() { return new Model; }

void packsim_rtl_destroy(void* model) {
  Verilated::threadContextp(&static_cast<Model*>(model)->context);
  delete static_cast<Model*>(model);
}

void* packsim_rtl_port(void* model, const char* name) {
  Vpack_engine& top = static_cast<Model*>(model)->top;
#define PORT(port) \
  if (std::strcmp(name, #port) == 0) return &top.port;
  // clang-format off
  PORT(clk_i) PORT(rst_ni)
  PORT(command_valid_i) PORT(command_ready_o) PORT(passes_i) PORT(steps_i) PORT(weight_beats_i)
  PORT(input_bytes_i) PORT(weight_bytes_i) PORT(sum_bytes_i) PORT(winograd_i)
  PORT(input_signed_i) PORT(input_zero_point_i) PORT(weight_signed_i) PORT(weight_zero_point_i)
  PORT(weight_valid_i) PORT(weight_ready_o) PORT(weight_data_i) PORT(weight_mask_i)
  PORT(input_valid_i) PORT(input_ready_o) PORT(input_data_i) PORT(input_mask_i)
  PORT(sum_address_i) PORT(sum_mask_i) PORT(sum_overwrite_i)
  PORT(read_mask_o) PORT(read_address_o) PORT(read_data_i)
  PORT(write_mask_o) PORT(write_address_o) PORT(write_data_o)
  PORT(done_valid_o) PORT(done_ready_i) PORT(awaiting_weights_o) PORT(draining_o)
  // clang-format on
#undef PORT
                                          return nullptr;
}

bool packsim_rtl_evaluate(void* model) {
  Model& m = *static_cast<Model*>(model);
  Verilated::threadContextp(&m.context);
  m.top.eval();
  return !m.context.gotError();
}
