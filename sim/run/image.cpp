#include "sim/run/image.h"

#include "models/golden/golden.h"
#include "sim/arch/core_shape.h"
#include "sim/run/host.h"
#include "sim/stream/encoder.h"
#include "sim/stream/record_codec.h"

namespace packsim {
namespace {

// Of the wanted operands, by the golden model alone.
std::map<OperandId, std::shared_ptr<const Tensor>> golden_values(
    const Workload& workload, const std::set<OperandId>& wanted) {
  std::vector<std::size_t> last_use(workload.operands.size());
  for (std::size_t i = 0; i < workload.steps.size(); ++i) {
    for (const OperandId id : workload.steps[i].touched()) last_use[id] = i;
  }
  std::map<OperandId, std::shared_ptr<const Tensor>> values;
  for (std::size_t i = 0; i < workload.steps.size(); ++i) {
    const Step& step = workload.steps[i];
    for (const OperandId id : step.operands()) {
      if (!values.contains(id)) values[id] = values_of(workload.operands[id]);
    }
    values[step.output] = std::make_shared<const Tensor>(golden::evaluate(
        workload, step, [&](OperandId id) -> const Tensor& { return *values.at(id); }));
    std::erase_if(values, [&](const auto& entry) {
      return last_use[entry.first] == i && !wanted.contains(entry.first);
    });
  }
  return values;
}

}  // namespace

Image::Image(const Plan& plan)
    : plan_(plan), program_(encode_program(plan.config(), plan.config(), *plan.program())) {
  Host host(plan, false, {});
  host.load_all();
  contents_ = std::move(host.contents());
  find_inputs();
  find_outputs();
}

// Where the host pads a ragged input, the core reads the padded one.
void Image::find_inputs() {
  const Workload& workload = plan_.workload();
  std::set<OperandId> listed;
  for (std::size_t i = 0; i < workload.steps.size(); ++i) {
    const Step& step = workload.steps[i];
    const bool on_host = plan_.stages()[i].on_host;
    if (on_host && step.is<UnpadTokens>()) continue;
    for (const OperandId id : on_host ? std::vector{step.output} : step.inputs) {
      const Operand& operand = workload.operands[id];
      if ((on_host || !operand.computed()) && listed.insert(id).second)
        inputs_.push_back({operand.name, &operand, plan_.layout()[id].stored});
    }
  }
}

// Likewise, it stores what the host would unpad.
void Image::find_outputs() {
  const Workload& workload = plan_.workload();
  std::vector<OperandId> ids;
  for (const Output& output : outputs_of(workload)) {
    if (!output.layer) continue;
    const std::size_t last = workload.layers[*output.layer].end_step - 1;
    const Step& step = workload.steps[last];
    const OperandId id = ids.emplace_back(
        plan_.stages()[last].on_host && step.is<UnpadTokens>() ? step.inputs[0] : step.output);
    outputs_.push_back({output.name, &workload.operands[id], plan_.layout()[id].stored});
  }
  const auto values = golden_values(workload, {ids.begin(), ids.end()});
  for (std::size_t i = 0; i < ids.size(); ++i) {
    ImageTensor& output = outputs_[i];
    output.expected = *values.at(ids[i]);
    output.expected_bytes.resize(output.operand->bytes());
    store_tensor(plan_.layout()[ids[i]], output.expected.data(), output.expected_bytes.data());
  }
}

Bytes Image::memory_bytes() const {
  return program_address() + round_up(std::ssize(program_), bus_shape(config()).bytes);
}

void Image::write_memory(std::ostream& out) {
  Address written = 0;
  const auto write = [&](Address address, const Byte* bytes, Bytes count) {
    std::fill_n(std::ostreambuf_iterator<char>(out), address - written, 0);
    out.write(reinterpret_cast<const char*>(bytes), count);
    written = address + count;
  };
  for (const Range& tensor : contents_.allocations()) {
    if (tensor.count > 0)
      write(tensor.first, contents_.find(tensor.first, tensor.count), tensor.count);
  }
  write(program_address(), program_.data(), std::ssize(program_));
  std::fill_n(std::ostreambuf_iterator<char>(out), memory_bytes() - written, 0);
}

void Image::list_records(std::ostream& out) const {
  for (const Record& record : RecordCodec(config()).decode(program_)) write_record(out, record);
}

}  // namespace packsim
