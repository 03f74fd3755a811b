#include "models/workload/workload.h"

#include <map>
#include "models/tensor/overloaded.h"

namespace packsim {

std::string_view name_of(const Operation& op) {
  return std::visit(Overloaded{
                        [](const Conv&) { return "conv"; },
                        [](const Linear&) { return "linear"; },
                        [](const Matmul&) { return "matmul"; },
                        [](const Pool& pool) { return pool.average ? "avgpool" : "maxpool"; },
                        [](const Add&) { return "add"; },
                        [](const Mul&) { return "mul"; },
                        [](const Concat&) { return "concat"; },
                        [](const Flatten&) { return "flatten"; },
                        [](const Reshape&) { return "reshape"; },
                        [](const Transpose&) { return "transpose"; },
                        [](const Softmax&) { return "softmax"; },
                        [](const Gelu&) { return "gelu"; },
                        [](const LayerNorm&) { return "layernorm"; },
                        [](const Attention&) { return "attention"; },
                        [](const Vgemm&) { return "vgemm"; },
                        [](const Trmm&) { return "trmm"; },
                        [](const Tradd&) { return "tradd"; },
                        [](const Trmul&) { return "trmul"; },
                        [](const TriangleIndices& indices) {
                          return indices.triangle.lower() ? "tril_indices" : "triu_indices";
                        },
                        [](const Offsets&) { return "offsets"; },
                        [](const Pad&) { return "pad"; },
                        [](const Unpad&) { return "unpad"; },
                    },
                    op);
}

std::optional<Triangle> triangle_of(const Operation& op, const Shape& input) {
  return std::visit(
      [&](const auto& kind) -> std::optional<Triangle> {
        if constexpr (requires { kind.diagonal; })
          return Triangle(input.end()[-2], input.back(), kind.diagonal);
        return std::nullopt;
      },
      op);
}

std::vector<std::string> notes_of(const Workload& workload) {
  std::vector<std::string> notes = workload.notes;
  std::map<std::string, int> counts;
  for (const Skipped& skipped : workload.skipped) ++counts[skipped.op];
  std::string list;
  for (const auto& [op, count] : counts)
    list += (list.empty() ? "" : ", ") + std::to_string(count) + " " + op;
  if (!list.empty()) notes.push_back("left out, and so not counted: " + list);
  return notes;
}

}  // namespace packsim
