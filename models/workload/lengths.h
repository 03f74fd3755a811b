// Sequence lengths drawn from a data set's statistics.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "models/tensor/limits.h"
#include "models/tensor/random.h"

namespace packsim {

struct LengthStatistics {
  Index min = 1;
  double mean = 1;
  Index max = 1;
};

struct DataSet {
  std::string_view name;
  LengthStatistics lengths;
};

// The data sets of the CoRa paper (Fegade et al., MLSys 2022): the first 1,280 lengths of each in
// its authors' benchmarks, with the mean rounded down.
inline constexpr std::array<DataSet, 8> kDataSets{{
    {"race", {80, 364, 512}},
    {"wiki512", {12, 371, 512}},
    {"squad", {39, 192, 384}},
    {"wiki128", {14, 117, 128}},
    {"mnli", {9, 43, 128}},
    {"xnli", {9, 70, 128}},
    {"mrpc", {21, 59, 102}},
    {"cola", {6, 13, 37}},
}};

// Lengths number `skip` onwards of an endless series in [min, max] whose expectation is `mean`.
std::vector<Index> draw_lengths(const LengthStatistics& statistics, Index count, Index skip,
                                RandomStream stream);

}  // namespace packsim
