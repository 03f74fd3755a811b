#include "sim/cosim/macros/engine_top.h"

namespace packsim {
namespace {

constexpr std::array kUnitClocks{"product_clk_i", "requantise_clk_i", "piece_clk_i"};
// While these are 0, nothing happens.
constexpr std::array kRequests{"outside_claim_i", "product_valid_i", "requantise_valid_i",
                               "piece_valid_i",   "staging_clk_i",   "staging_write_i",
                               "staging_read_i",  "lanes_claim_i",   "lanes_access_i"};

// Puts the top into reset, since nothing may be evaluated before that.
RtlSizes sizes_in_reset(RtlModel& model) {
  for (const char* name : {"clk_i", "rst_ni"}) model.port(name).clear();
  for (const char* name : kUnitClocks) model.port(name).clear();
  for (const char* name : kRequests) model.port(name).clear();
  model.evaluate();
  const auto byte = [sizes = model.port("sizes_o")](int i) { return int{sizes.bytes()[i]}; };
  return {.field_bits = byte(3), .row_bits = {{byte(2), byte(1), byte(0)}}};
}

}  // namespace

EngineTop::EngineTop(const Config& config, RtlModel model, Buffers* buffers)
    : config_(config),
      model_(std::move(model)),
      clock_(model_.port("clk_i")),
      reset_(model_.port("rst_ni")),
      claim_(model_.port("outside_claim_i")),
      claim_waits_(model_.port("outside_hold_o")),
      addresses_(config, sizes_in_reset(model_)) {
  reset();
  // Only now, as the noise of the start may have written a word.
  memory_.emplace(config, addresses_, model_, buffers);
}

void EngineTop::settle(const Port& unit_clock) {
  if (model_.bench().stalls) claim_at_random();
  clock_.set(false);
  unit_clock.set(false);
  model_.evaluate();
}

void EngineTop::edge(const Port& unit_clock) {
  clock_.set(true);
  unit_clock.set(true);
  model_.evaluate();
}

void EngineTop::reset() {
  reset_.set(false);
  for (const bool high : {false, true}) {
    clock_.set(high);
    for (const char* name : kUnitClocks) model_.port(name).set(high);
    model_.evaluate();
  }
  reset_.set(true);
}

// Some claims are of all ports. They last until they have been granted for a while, so a unit that
// never comes to rest hangs.
void EngineTop::claim_at_random() {
  constexpr Cycles kGrantedCycles = 8;
  if (claim_lasts_ > 0) {
    if (!claim_waits_.bit()) --claim_lasts_;
  } else if (!model_.stalls()) {
    claim_.clear();
  } else if (model_.roll() % 128 != 0) {
    claim_.fill(RandomStream(model_.roll()));
  } else {
    Bits all;
    all.append(-1, static_cast<int>(claim_.width()));
    claim_.set(all);
    claim_lasts_ = kGrantedCycles;
  }
}

}  // namespace packsim
