// All that pack_core needs in memory to run a workload, and what it must leave there.
#pragma once

#include <ostream>

#include "sim/compiler/graph/plan.h"
#include "sim/datapath/dram_contents.h"

namespace packsim {

// A tensor that whoever runs the image gives, or takes.
struct ImageTensor {
  std::string name;
  const Operand* operand = nullptr;
  View stored;  // along (image, y, x, channel)
  // Only of an output: the golden model's values, and their bytes as they must lie in memory.
  Tensor expected;
  std::vector<Byte> expected_bytes;
};

class Image {
 public:
  // The plan must outlive it. Throws an InputError for a size that the core's commands cannot hold.
  explicit Image(const Plan& plan);

  const Config& config() const { return plan_.config(); }
  const Workload& workload() const { return plan_.workload(); }
  // It is the last thing in memory.
  const std::vector<Byte>& program() const { return program_; }
  Address program_address() const { return plan_.layout().end(); }
  // Up to the end of the program's last beat on the bus.
  Bytes memory_bytes() const;
  const std::vector<ImageTensor>& inputs() const { return inputs_; }
  const std::vector<ImageTensor>& outputs() const { return outputs_; }

  // All its bytes, from address 0.
  void write_memory(std::ostream& out);
  // A line for each record, decoded from the program's bytes.
  void list_records(std::ostream& out) const;

 private:
  void find_inputs();
  void find_outputs();

  const Plan& plan_;
  std::vector<Byte> program_;
  DramContents contents_;
  std::vector<ImageTensor> inputs_;
  std::vector<ImageTensor> outputs_;
};

}  // namespace packsim
