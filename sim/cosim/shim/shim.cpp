#include "shim.h"

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <string>

#include "Vpack_top.h"
#include "verilated.h"
#include "verilated_cov.h"
#if VM_TRACE
#include "verilated_fst_c.h"
#endif

namespace {

std::string printed;

struct Context : VerilatedContext {
  explicit Context(int seed) {
    threads(1);
    randReset(2);
    randSeed(seed);
    fatalOnError(false);
    traceEverOn(true);
  }
};

struct Model {
  Context context;
  Vpack_top top{&context};
  std::string coverage;
#if VM_TRACE
  VerilatedFstC waves;
#endif

  Model(int seed, const char* coverage_path) : context(seed), coverage(coverage_path) {}
};

Model& enter(void* model) {
  Verilated::threadContextp(&static_cast<Model*>(model)->context);
  return *static_cast<Model*>(model);
}

}  // namespace

int packsim_rtl_print(const char* format, ...) {
  std::array<char, 1024> text{};
  va_list arguments;
  va_start(arguments, format);
  const int size = std::vsnprintf(text.data(), text.size(), format, arguments);
  va_end(arguments);
  printed += text.data();
  return size;
}

void* packsim_rtl_create(int seed, [[maybe_unused]] const char* waves, const char* coverage) {
  auto* model = new Model(seed, coverage);
#if VM_TRACE
  if (*waves != 0) {
    model->top.trace(&model->waves, 99);
    model->waves.open(waves);
  }
#endif
  return model;
}

void packsim_rtl_destroy(void* model) {
  Model& m = enter(model);
  if (!m.coverage.empty()) m.context.coveragep()->write(m.coverage.c_str());
#if VM_TRACE
  m.waves.close();
#endif
  delete &m;
}

void* packsim_rtl_port(void* model, const char* name, int* width) {
  Vpack_top& top = enter(model).top;
#define PORT(port, bits) \
  if (std::strcmp(name, #port) == 0) return *width = (bits), &top.port;
#include "ports.h"  // written from Verilator's header
#undef PORT
  return nullptr;
}

const char* packsim_rtl_evaluate(void* model) {
  Model& m = enter(model);
  printed.clear();
  m.top.eval();
#if VM_TRACE
  if (m.waves.isOpen()) m.waves.dump(m.context.time());
#endif
  m.context.timeInc(1);
  if (m.context.gotError()) return printed.c_str();
  // Standard output may be carrying a report.
  if (!printed.empty()) std::fputs(printed.c_str(), stderr);
  return nullptr;
}

void packsim_rtl_begin_coverage(void* model) { enter(model).context.coveragep()->zero(); }
