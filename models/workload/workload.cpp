#include "models/workload/workload.h"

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
                    },
                    op);
}

}  // namespace packsim
