// The scalar arithmetic of fixed_point.h on whole runs of values, in vectors where that is exact.
#pragma once

#include <span>

#include "models/tensor/fixed_point.h"

namespace packsim {

// values[i] = multiplier(values[i])
void scale_all(std::span<std::int64_t> values, Multiplier multiplier);
// results[i] = finish(values[i], to_output)
void finish_all(std::span<const std::int32_t> values, Multiplier to_output,
                const OutputStage& finish, Byte* results, const TableEntries* table = nullptr);

}  // namespace packsim
