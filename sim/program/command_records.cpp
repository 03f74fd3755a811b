#include "sim/program/command_records.h"

namespace packsim {

CommandRecords records_of(const Config& config, const RecordSizes& sizes, const Action& action) {
  const Queue queue = queue_of(action);
  if (queue == Queue::vector) {
    const VectorCost cost = vector_cost(config, action);
    return {.bytes = cost.record_bytes, .first_bytes = cost.first_record_bytes, .vector = cost};
  }
  CommandRecords records{.first_bytes = queue == Queue::compute ? sizes.product() : sizes.train()};
  Index count = std::max<Index>(std::ssize(products_of(action)), 1);
  if (queue != Queue::compute && queue != Queue::prefetch) {
    records.trains = trains_of(config, std::get<Transfer>(action));
    count = std::ssize(records.trains);
  }
  records.bytes = count * records.first_bytes;
  return records;
}

Bytes program_bytes(const Config& config, Program& program) {
  const RecordSizes sizes(config);
  Bytes bytes = 0;
  while (const std::optional<Command> command = program.next())
    bytes += records_of(config, sizes, command->action).bytes;
  return bytes;
}

}  // namespace packsim
