// The fixture for small cases that are worked out by hand.
#pragma once

#include <numeric>

#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {

class ByHand : public testing::Test {
 protected:
  using Values = std::vector<int>;

  struct Case {
    std::string keys;
    Values expected;
  };

  // A tensor's YAML.
  std::string given(const Shape& shape, const Values& values, const std::string& more = "",
                    Type type = Type::int8) {
    return fmt::format("{{file: \"{}\", {}}}",
                       folder_.save(fmt::format("{}.npy", files_++), shape, values, type), more);
  }
  // Of 1, 2, 3 and so on.
  std::string counting(const Shape& shape) {
    Values values(element_count(shape));
    std::iota(values.begin(), values.end(), 1);
    return given(shape, values);
  }
  std::string counting_map() { return counting({1, 1, 3, 3}); }

  static Values result(const std::string& layer) {
    return elements(checked(layers("{name: y, " + layer + "}"), tiny()).outputs.at("y"));
  }
  // Each case is a layer with these keys and its own.
  static void expect_results(const std::string& common, const std::vector<Case>& cases) {
    for (const Case& c : cases) EXPECT_EQ(result(common + ", " + c.keys), c.expected) << c.keys;
  }

 private:
  Folder folder_;
  int files_ = 0;
};

}  // namespace packsim
