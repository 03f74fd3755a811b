#include "sim/cosim/rtl_model.h"

#include <dlfcn.h>

#include "models/tensor/errors.h"
#include "sim/cosim/shim/shim.h"

namespace packsim {
namespace {

void* loaded(void* handle) {
  if (handle != nullptr) return handle;
  throw EnvironmentError(std::string("cannot load the built RTL: ") + dlerror() +
                         "; delete that file to build it again");
}

#define PACKSIM_SYMBOL(name) reinterpret_cast<decltype(&(name))>(loaded(dlsym(library_, #name)))

}  // namespace

RtlModel::RtlModel(const std::filesystem::path& library)
    : library_(loaded(dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL))),
      model_(PACKSIM_SYMBOL(packsim_rtl_create)(), PACKSIM_SYMBOL(packsim_rtl_destroy)),
      evaluate_(PACKSIM_SYMBOL(packsim_rtl_evaluate)),
      clock_(port("clk_i")) {}

Port RtlModel::port(const char* name) const {
  void* bits = PACKSIM_SYMBOL(packsim_rtl_port)(model_.get(), name);
  if (bits == nullptr) throw std::logic_error(std::string("the RTL's shim has no port ") + name);
  return Port(static_cast<Byte*>(bits));
}

void RtlModel::evaluate(bool clock) {
  clock_.set(clock);
  if (!evaluate_(model_.get()))
    throw CheckError("an assertion in the RTL failed; its message is above");
}

}  // namespace packsim
