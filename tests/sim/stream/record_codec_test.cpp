#include "sim/stream/record_codec.h"

#include "sim/arch/core_shape.h"
#include "sim/program/command_records.h"
#include "sim/stream/encoder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

const char* const kEveryKindOfRecord =
    "{op: conv, input: {shape: [1, 5, 9, 9]}, filters: 12, kernel: 3, bias: true}, "
    "{op: maxpool, kernel: 2}, {op: layernorm, input: {shape: [3, 40]}}";

std::vector<Byte> stream_of(const Config& config) {
  const Workload workload = layers(kEveryKindOfRecord);
  return encode_program(config, config, *compile(workload, config).program());
}

TEST(RecordCodec, DecodingAndEncodingAgainGivesTheSameBytes) {
  for (const Config& config : {tiny(), pack2304(), load_config("pack576w")}) {
    const std::vector<Byte> stream = stream_of(config);
    const RecordCodec codec(config);
    std::vector<Byte> again;
    std::set<Opcode> opcodes;
    for (const Record& record : codec.decode(stream)) {
      codec.append(record, again);
      opcodes.insert(record.header.opcode);
    }
    EXPECT_EQ(again, stream) << config.name;
    EXPECT_EQ(opcodes.size(), 8) << config.name;
  }
}

TEST(RecordCodec, TheModelFetchesAsManyBytesAsTheStreamHas) {
  for (const Config& config : {tiny(), pack2304()}) {
    const Workload workload = layers(kEveryKindOfRecord);
    const Bytes bytes = std::ssize(stream_of(config));
    EXPECT_EQ(program_bytes(config, *compile(workload, config).program()), bytes);
    EXPECT_GE(timed(workload, config).total.dram.command_bytes, bytes);
    EXPECT_LT(timed(workload, config).total.dram.command_bytes, bytes + kFetchBytes);
  }
}

// The first layer's last store has more records than the fetch unit holds.
TEST(RecordCodec, TheBytesOfALongCommandCountForItsOwnLayer) {
  const Workload workload = layers(
      "{op: conv, input: {shape: [1,37,61,61]}, filters: 37, kernel: 1, mapping: {y: 31, x: 31, "
      "z: 20}}, {op: conv, filters: 7, kernel: 1}");
  const Config config = tiny({"buffers.input_kib=1024", "buffers.accumulator_kib=1024",
                              "buffers.weight_kib=512", "fuse_layers=false", "dram.block=[3,5,3]"});
  const Plan plan = compile(workload, config);
  const auto program = plan.program();
  const RecordSizes sizes(config);
  Bytes bytes = 0;
  while (const std::optional<Command> command = program->next())
    bytes += command->stage == 0 ? records_of(config, sizes, command->action).bytes : 0;
  EXPECT_NEAR(timed(workload, config).layers[0].figures.dram.command_bytes, bytes, kFetchBytes);
}

TEST(RecordCodec, RefusesAStreamWithAnyBitChanged) {
  const Config config = tiny();
  const RecordCodec codec(config);
  std::vector<Byte> first;
  codec.append(codec.decode(stream_of(config)).back(), first);
  ASSERT_EQ(codec.decode(first).size(), 1);
  for (std::size_t bit = 0; bit < 8 * first.size(); ++bit) {
    std::vector<Byte> damaged = first;
    damaged[bit / 8] ^= static_cast<Byte>(1 << bit % 8);
    EXPECT_TRUE(contains(refusal([&] { codec.decode(damaged); }), "byte 0")) << "bit " << bit;
  }
}

TEST(RecordCodec, RefusesAStreamThatIsCutShortOrForAnotherCore) {
  const Config config = tiny();
  const Config other = tiny({"vector.elements_per_cycle=4"});
  std::vector<Byte> stream = stream_of(config);
  EXPECT_TRUE(contains(refusal([&] { RecordCodec(other).decode(stream); }), "another core"));
  stream.resize(stream.size() - bus_shape(config).program_word());
  EXPECT_TRUE(contains(refusal([&] { RecordCodec(config).decode(stream); }), "cut short"));
}

}  // namespace
}  // namespace packsim
