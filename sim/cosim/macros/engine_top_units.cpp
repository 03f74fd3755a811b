#include "sim/cosim/macros/engine_top_units.h"

#include "sim/cosim/macros/piece_driver.h"
#include "sim/cosim/macros/unit_driver.h"
#include "sim/program/vector_cost.h"
#include "sim/program/walk.h"
#include "sim/stream/command_bits.h"
#include "sim/stream/product_command.h"
#include "sim/stream/requantise_command.h"

namespace packsim {
namespace {

// A product or a requantisation runs to its end at once, but the transposer in step with the
// machine. The macros' clock cannot do both, so the transposer works in an instance of its own.
class EngineTopUnits final : public Substitute {
 public:
  EngineTopUnits(const Config& config, const RtlBench& bench, Buffers* buffers)
      : config_(config),
        top_(config, RtlModel(bench), buffers),
        transposer_top_(config, top_.model().second_instance(), buffers),
        pieces_(transposer_top_),
        product_(top_, "product"),
        requantiser_(top_, "requantise"),
        issuing_(top_.model().port("issuing_o")),
        awaiting_weights_(top_.model().port("awaiting_weights_o")) {
    top_.model().begin_coverage();
  }

  EngineTime multiply(std::span<const Product> products) override {
    const EngineTime expected = work_of(config_, products).time;
    std::vector<Bits> parts;
    for (const ProductFields& fields : product_commands(config_, top_.addresses(), products))
      parts.push_back(packed(fields, top_.addresses().sizes()));
    EngineTime time;
    const Cycles total =
        product_.run(Bundle{{products.begin(), products.end()}}, parts, expected.total(), [&] {
          time.compute += issuing_.bit() ? 1 : 0;
          time.weight_load += awaiting_weights_.bit() ? 1 : 0;
        });
    time.fill_drain = total - time.compute - time.weight_load;
    check_cycles(top_.model().bench(), time, expected);
    return time;
  }

  Cycles requantise(const Requantise& action) override {
    const Cycles expected = vector_cost(config_, action).cycles;
    const Cycles taken = requantiser_.run(
        action,
        {packed(requantise_command(config_, top_.addresses(), action), top_.addresses().sizes())},
        expected);
    if (taken != expected) {
      cycles_differ(top_.model().bench(), "a requantisation", std::to_string(taken),
                    std::to_string(expected));
    }
    return taken;
  }

  void offer(const Turn& turn, Cycles arrival) override { pieces_.offer(turn, arrival); }
  bool transpose(Cycles cycle) override { return pieces_.run(cycle); }

 private:
  const Config& config_;
  EngineTop top_;
  EngineTop transposer_top_;
  PieceDriver pieces_;
  UnitDriver product_, requantiser_;
  Port issuing_, awaiting_weights_;
};

}  // namespace

std::unique_ptr<Substitute> make_engine_top_units(const Config& config, const RtlBench& bench,
                                                  Buffers* buffers) {
  return std::make_unique<EngineTopUnits>(config, bench, buffers);
}

}  // namespace packsim
