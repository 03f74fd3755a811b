#include "sim/cosim/rtl_bench.h"

#include "sim/cosim/drivers.h"

namespace packsim {
namespace {

class RtlUnits final : public Substitute {
 public:
  RtlUnits(const Config& config, const RtlBench& bench, Buffers* buffers)
      : model_(bench),
        path_(config, model_, buffers),
        requantiser_(config, model_, buffers),
        transposer_(config, model_, buffers) {
    model_.begin_coverage();
  }

  EngineTime multiply(std::span<const Product> products) override { return path_.run(products); }
  Cycles requantise(const Requantise& action) override { return requantiser_.run(action); }
  void offer(const Turn& turn, Cycles arrival) override { transposer_.offer(turn, arrival); }
  bool transpose(Cycles cycle) override { return transposer_.run(cycle); }

 private:
  RtlModel model_;
  PathDriver path_;
  RequantiserDriver requantiser_;
  TransposerDriver transposer_;
};

}  // namespace

std::unique_ptr<Substitute> make_rtl_units(const Config& config, RtlBench bench, int engine,
                                           Buffers* buffers) {
  if (engine != 0) bench.waves = bench.coverage = "";
  bench.seed += engine;
  return std::make_unique<RtlUnits>(config, bench, buffers);
}

}  // namespace packsim
