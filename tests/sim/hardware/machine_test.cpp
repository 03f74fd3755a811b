#include "sim/hardware/machine.h"

#include "sim/arch/core_shape.h"
#include "sim/compiler/emit/stream.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

// The plan's program, with each command passed through `edit`.
class Edited final : public Program {
 public:
  Edited(const Plan& plan, std::function<void(Command&)> edit)
      : program_(plan.program()), edit_(std::move(edit)) {}
  std::size_t stages() const override { return program_->stages(); }
  std::optional<Command> next() override {
    std::optional<Command> command = program_->next();
    if (command) edit_(*command);
    return command;
  }

 private:
  std::unique_ptr<Program> program_;
  std::function<void(Command&)> edit_;
};

constexpr const char* kTwoLayers =
    "{op: conv, input: {shape: [1,16,24,24]}, filters: 16, kernel: 3, padding: 1, mapping: {y: 3, "
    "x: 24, z: 8, w: 4, result: dram}},"
    "{op: conv, filters: 16, kernel: 1, mapping: {y: 24, x: 24, w: 8}}";

TEST(Tokens, RemovingAnyKindOfDependencyGivesAWrongTensor) {
  const Workload workload = layers(kTwoLayers);
  const Config config = tiny();
  const Plan plan = compile(workload, config);
  EXPECT_FALSE(run(plan).mismatch);
  for (const auto& [waiting, awaited] : {std::pair{Queue::compute, Queue::load_input},
                                         {Queue::compute, Queue::load_weight},
                                         {Queue::load_input, Queue::compute},
                                         {Queue::load_weight, Queue::compute},
                                         {Queue::vector, Queue::compute},
                                         {Queue::store, Queue::vector},
                                         {Queue::load_input, Queue::store}}) {
    const auto cut = [from = waiting, to = awaited](Command& command) {
      if (queue_of(command.action) == from)
        std::erase_if(command.after, [&](const Token& t) { return t.queue == to; });
    };
    Edited program(plan, cut);
    EXPECT_TRUE(run(plan, program, {.jitter = 1}).mismatch)
        << kQueueNames[static_cast<int>(waiting)] << " after "
        << kQueueNames[static_cast<int>(awaited)];
  }
}

TEST(Tokens, ADeadlockNamesEachQueueAndWhatItAwaits) {
  const Workload workload = layers(kTwoLayers);
  const Config config = tiny();
  const Plan plan = compile(workload, config);
  Edited program(plan, [](Command& command) {
    if (queue_of(command.action) == Queue::compute) command.after = {{0, Queue::store, 1}};
  });
  try {
    simulate(config, program);
    FAIL() << "the program finished";
  } catch (const std::logic_error& error) {
    EXPECT_TRUE(contains(error.what(), "e0.compute#1 awaits e0.store#1"));
    EXPECT_TRUE(contains(error.what(), "e0.vector#1 awaits e0.compute#4"));
  }
}

// Loads 1,024 bytes and requantises 800 sums from them, `blocks` times.
Lowering stream_blocks(int blocks, Emitter& emitter) {
  for (int i = 0; i < blocks; ++i) {
    const Address bank = emitter.banks(0, Buffer::accumulator).turn();
    emitter.load(0, {.extent = {1, 1, 1, 1024}, .stride = {0, 0, 0, 1}},
                 {.extent = {1, 1, 1, 1024}}, {.address = bank});
    emitter.emit(0, Requantise{.rows = 800, .columns = 1, .sums = bank, .results = bank + 4096});
    co_yield Pause{};
  }
}

Counters time_blocks(int blocks, bool double_buffered) {
  const Config config = pack2304({"dram.model=fixed", "vector.elements_per_cycle=1",
                                  fmt::format("buffers.double_buffered={}", double_buffered)});
  Stream program(config, 1,
                 [=](std::size_t, Emitter& emitter) { return stream_blocks(blocks, emitter); });
  return simulate(config, program)[0];
}

TEST(PingPong, SecondBlockFillsWhileFirstDrains) {
  // A load is 32 cycles on the bus, 100 of latency, and 16 into the transposer, 16 out and 11
  // through its pipeline. The vector unit takes 812.
  constexpr Cycles kLoad = 175;
  const Counters both = time_blocks(2, true);
  EXPECT_EQ(both.breakdown[Cause::vector], 2 * 812);
  EXPECT_EQ(tensor_reads(both), 2048);
  EXPECT_EQ(both.buffers[Buffer::accumulator].write_bytes, 2 * (1024 + 800));
  EXPECT_EQ(both.buffers[Buffer::accumulator].peak_bytes, 2 * (4096 + 800));
  // The second block adds its work, and at most the 10 cycles of its records on the bus.
  const Cycles added = both.cycles - time_blocks(1, true).cycles;
  EXPECT_GE(added, 812);
  EXPECT_LE(added, 812 + 10);

  // With one bank it adds its load too, 10 stages of the DMA, and two tokens of 2 cycles.
  const Counters one_bank = time_blocks(2, false);
  EXPECT_EQ(one_bank.cycles - both.cycles, kLoad + 10 + 2 * 2);
  // Each load's last cycles are the transposer's: those 43, and 3 in the DMA.
  EXPECT_EQ(one_bank.breakdown[Cause::transpose], 2 * (43 + 3));
}

Lowering one_command(const Bundle& bundle, Emitter& emitter) {
  emitter.emit(0, bundle);
  co_yield Pause{};
}

// At a byte a cycle, its records come far slower than the engine takes them.
TEST(Fetch, ABundleEndsAfterItsLastRecordAndEachCycleCounts) {
  const Config config = pack2304({"dram.model=fixed", "dram.bytes_per_cycle=1"});
  const Workload workload = layers("{op: linear, input: {shape: [1,8]}, features: 8}");
  const Plan plan = compile(workload, config);
  const auto commands = plan.program();
  Bundle bundle;
  while (const std::optional<Command> command = commands->next()) {
    if (const auto* product = std::get_if<Product>(&command->action))
      bundle.products.assign(50, *product);
  }
  Stream program(config, 1,
                 [&](std::size_t, Emitter& emitter) { return one_command(bundle, emitter); });
  const Counters counters = simulate(config, program)[0];
  EXPECT_GT(counters.dram.command_bytes, 2 * kQueueBytes);
  EXPECT_GT(counters.cycles, counters.dram.command_bytes);
  EXPECT_GT(counters.breakdown[Cause::control], counters.cycles / 2);
}

// A store that waits for the vector unit, and then in a later stage a load that runs ahead of it.
Lowering store_then_load(std::size_t stage, Emitter& emitter) {
  const Dims extent{1, 1, 1, stage == 0 ? 64 : 64 * kKiB};
  const View view{.tensor = static_cast<Index>(stage),
                  .base = stage == 0 ? 0 : kKiB,
                  .extent = extent,
                  .stride = {0, 0, 0, 1}};
  if (stage == 0) {
    emitter.emit(0, Requantise{.rows = 800, .columns = 1, .sums = 0, .results = 4096});
    emitter.emit(0, Transfer{.route = Transfer::Route::store,
                             .view = view,
                             .box = {.extent = extent},
                             .block = {Buffer::accumulator, 4096}});
  } else {
    emitter.load(0, view, {.extent = extent}, {Buffer::weight, 0});
  }
  co_yield Pause{};
}

TEST(Transposer, TakesTheEarliestCommandsPiecesFirst) {
  const Config config = pack2304({"dram.model=ideal", "dma.staging_kib=64",
                                  "transposer.bytes_per_cycle=8", "vector.elements_per_cycle=1"});
  Stream program(config, 2, store_then_load);
  const std::vector<Counters> stages = simulate(config, program);
  // The load keeps the transposer busy for 8,192 cycles, in pieces of 256.
  EXPECT_GT(stages[0].cycles + stages[1].cycles, 8192);
  EXPECT_LT(stages[0].cycles, 812 + 5 * 256);
}

TEST(Breakdown, NamesTheUnitThatWasMadeSlow) {
  const Workload workload =
      layers("{op: conv, input: {shape: [1,72,28,28]}, filters: 64, kernel: 1}");
  for (const auto& [setting, cause] :
       {std::pair{"dram={model: fixed, bytes_per_cycle: 2}", Cause::dram},
        {"transposer.bytes_per_cycle=2", Cause::transpose},
        {"vector.elements_per_cycle=1", Cause::vector},
        {"ports.weight_bytes=1", Cause::weight_load}}) {
    const Figures total = timed(workload, pack2304({setting})).total;
    EXPECT_EQ(total.main_wait(), cause) << setting;
    EXPECT_GT(total.breakdown[cause], total.cycles / 5) << setting;
  }
}

TEST(Machine, SimulationsInOneProcessLeaveNoTraceInEachOther) {
  const Workload workload = layers(kTwoLayers);
  const Result first = timed(workload, tiny());
  EXPECT_FALSE(timed(workload, pack2304()).total == first.total);
  EXPECT_TRUE(timed(workload, tiny()).total == first.total);
}

}  // namespace
}  // namespace packsim
