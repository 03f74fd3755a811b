// The ways to run ragged work without padding, after CoRa (Fegade et al., MLSys 2022). Each can be
// switched off to measure its worth, and none changes a value. docs/ragged.md describes them.
#pragma once

#include <array>
#include <string_view>

#include "models/tensor/units.h"

namespace packsim {

struct Techniques {
  // Without grain_padding every sequence takes a multiple of this many rows, in every step.
  static constexpr Index kCoarseGrain = 64;

  bool fused_tokens = true;
  bool grain_padding = true;
  bool split_tails = true;
  bool fuse_tails = true;
  bool balance = true;
};

struct TechniqueKey {
  std::string_view key;
  bool Techniques::*field;
};
inline constexpr TechniqueKey kFuseTailsKey{"fuse_tails", &Techniques::fuse_tails};
inline constexpr TechniqueKey kBalanceKey{"balance", &Techniques::balance};
inline constexpr std::array<TechniqueKey, 5> kTechniqueKeys{{
    {"fused_tokens", &Techniques::fused_tokens},
    {"grain_padding", &Techniques::grain_padding},
    {"split_tails", &Techniques::split_tails},
    kFuseTailsKey,
    kBalanceKey,
}};

}  // namespace packsim
