#include "sim/stream/encoder.h"

#include "sim/program/vector/vector_records.h"
#include "sim/stream/product_command.h"
#include "sim/stream/record_codec.h"
#include "sim/stream/requantise_command.h"
#include "sim/stream/train_command.h"

namespace packsim {
namespace {

using QueueCounts = decltype(HeaderFields::after);

// Gives each command the counts that it waits for. A header has 16 bits for each, and the core
// takes a count for met if its queue is less than 2^15 ahead. So each command also waits for all
// that lie far back in the program, and have long finished in any case.
class Tokens {
 public:
  QueueCounts of_next(const Command& command) {
    if (commands_++ % kEpoch == 0) long_ago_ = std::exchange(at_epoch_, counts_);
    if (std::exchange(open_stage_, command.open_stages.first) != command.open_stages.first)
      of_earlier_stages_ = counts_;

    QueueCounts after = long_ago_;
    if (command.barrier && !std::holds_alternative<Transfer>(command.action))
      std::ranges::transform(after, of_earlier_stages_, after.begin(), std::ranges::max);
    for (const Token& token : command.after) {
      Index& count = after.at(static_cast<int>(token.queue));
      count = std::max(count, token.count);
    }
    ++counts_.at(static_cast<int>(queue_of(command.action)));
    for (Index& count : after) count %= 1 << 16;
    return after;
  }

 private:
  static constexpr Index kEpoch = 1 << 12;

  Index commands_ = 0;
  Index open_stage_ = 0;
  QueueCounts counts_{}, at_epoch_{}, long_ago_{}, of_earlier_stages_{};
};

class LaneRecords final : public VectorRecords {
 public:
  LaneRecords(const Config& core, const RtlAddresses& addresses, PortSet ports,
              std::vector<Record>& records)
      : VectorRecords(vector_shape(core), addresses), ports_(ports), records_(records) {}

  void take(const RowsFields& rows) override { keep(Opcode::rows, rows); }

 private:
  void take(const SweepFields& sweep, Index /*columns*/) override { keep(Opcode::sweep, sweep); }

  template <class Fields>
  void keep(Opcode opcode, Fields fields) {
    fields.ports = ports_;
    records_.push_back({{.opcode = opcode}, fields});
  }

  PortSet ports_;
  std::vector<Record>& records_;
};

// Of each header, only the opcode.
std::vector<Record> records_of(const Config& config, const Config& core, const Action& action) {
  const RtlAddresses addresses(config, rtl_sizes(core));
  const Queue queue = queue_of(action);
  std::vector<Record> records;
  if (const auto* transfer = std::get_if<Transfer>(&action)) {
    const Opcode opcode =
        queue == Queue::store
            ? Opcode::store
            : static_cast<Opcode>(static_cast<int>(Opcode::load_input) + static_cast<int>(queue));
    for (const Train& train : trains_of(config, *transfer))
      records.push_back({{.opcode = opcode}, train_command(config, addresses, *transfer, train)});
  } else if (queue == Queue::compute) {
    for (const ProductFields& product : product_commands(config, addresses, products_of(action)))
      records.push_back({{.opcode = Opcode::product}, product});
  } else if (const Requantise* plain = plain_requantisation(action)) {
    records.push_back(
        {{.opcode = Opcode::requantise}, requantise_command(config, addresses, *plain)});
  } else {
    LaneRecords(core, addresses, ports_of(config, action), records).add(action);
  }
  return records;
}

}  // namespace

std::vector<Byte> encode_program(const Config& config, const Config& core, Program& program) {
  const RecordCodec codec(core);
  Tokens tokens;
  std::vector<Byte> stream;
  for (Index serial = 0; const std::optional<Command> command = program.next(); ++serial) {
    const QueueCounts after = tokens.of_next(*command);
    std::vector<Record> records = records_of(config, core, command->action);
    records.at(records.size() - 1).header.last = true;
    for (Record& record : records) {
      record.header.after = after;
      record.header.stage = static_cast<Index>(command->stage);
      record.header.serial = serial % (1 << 16);
      codec.append(record, stream);
    }
  }
  return stream;
}

}  // namespace packsim
