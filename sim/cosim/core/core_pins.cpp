#include "sim/cosim/core/core_pins.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"

namespace packsim {

CorePins::CorePins(const RtlBench& bench)
    : model_(bench),
      clock_(model_.port("clk_i")),
      reset_(model_.port("rst_ni")),
      interrupt_(model_.port("interrupt_o")) {
  reset();
  model_.begin_coverage();
}

void CorePins::settle() {
  if (drive) drive();
  clock_.set(false);
  model_.evaluate();
  if (sample) sample();
}

void CorePins::rise() {
  clock_.set(true);
  model_.evaluate();
}

void CorePins::tick() {
  settle();
  rise();
}

void CorePins::reset() {
  drive = sample = nullptr;
  for (const char* name : {"s_axil_awvalid", "s_axil_wvalid", "s_axil_bready", "s_axil_arvalid",
                           "s_axil_rready", "m_axi_rvalid", "m_axi_bvalid"})
    model_.port(name).clear();
  reset_.set(false);
  tick();
  reset_.set(true);
}

// An answer that comes before its request is a fault.
void CorePins::shake_hands(std::vector<Handshake> channels, const std::function<void()>& answer) {
  constexpr Cycles kLongest = 1000;
  for (Cycles cycle = 0; !channels.back().done; ++cycle) {
    if (cycle == kLongest) throw CheckError("the core's registers do not answer");
    for (const Handshake& channel : channels)
      channel.own.set(!channel.done && (channel.own.bit() || !model_.stalls()));
    settle();
    const bool asked =
        std::all_of(channels.begin(), channels.end() - 1, std::mem_fn(&Handshake::done));
    if (channels.back().cores.bit() && !asked)
      throw CheckError("the core's registers answer before they are asked");
    for (Handshake& channel : channels)
      channel.done = channel.done || (channel.own.bit() && channel.cores.bit());
    if (channels.back().done) answer();
    rise();
  }
  for (const Handshake& channel : channels) channel.own.clear();
}

bool CorePins::try_write(Address at, Index value, Index strobes) {
  axil("awaddr").set_value(at);
  axil("wdata").set_value(value & UINT32_MAX);
  axil("wstrb").set_value(strobes);
  bool okay = false;
  shake_hands({{axil("awvalid"), axil("awready")},
               {axil("wvalid"), axil("wready")},
               {axil("bready"), axil("bvalid")}},
              [&] { okay = axil("bresp").value() == 0; });
  for (const char* name : {"awaddr", "wdata", "wstrb"}) model_.disturb(axil(name));
  return okay;
}

std::optional<Index> CorePins::try_read(Address at) {
  axil("araddr").set_value(at);
  std::optional<Index> value;
  shake_hands({{axil("arvalid"), axil("arready")}, {axil("rready"), axil("rvalid")}}, [&] {
    if (axil("rresp").value() == 0) value = axil("rdata").value();
  });
  model_.disturb(axil("araddr"));
  return value;
}

void CorePins::write(RegisterCode at, Index value) {
  if (!try_write(static_cast<Address>(at), value))
    throw CheckError(
        fmt::format("the core refuses a write of its register {}", static_cast<int>(at)));
}

Index CorePins::read(RegisterCode at) {
  if (const std::optional<Index> value = try_read(static_cast<Address>(at))) return *value;
  throw CheckError(fmt::format("the core refuses a read of its register {}", static_cast<int>(at)));
}

Cycles CorePins::counter(CounterCode which) {
  const int low = static_cast<int>(RegisterCode::counters) + 8 * static_cast<int>(which);
  const Index low_half = read(static_cast<RegisterCode>(low));
  return read(static_cast<RegisterCode>(low + 4)) << 32 | low_half;
}

}  // namespace packsim
