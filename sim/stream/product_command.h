// An engine's command as the fields of rtl/commands/product.svh.
#pragma once

#include "commands/fields.h"
#include "sim/program/rtl_sizes.h"

namespace packsim {

// One for each product.
std::vector<ProductFields> product_commands(const Config& config, const RtlAddresses& addresses,
                                            std::span<const Product> products);

}  // namespace packsim
