// vgemm, the triangular operations and the indices, with expected values worked out by hand.
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

using Values = std::vector<int>;

Values outputs_of(const std::string& keys) {
  return elements(checked(layers("{name: y, " + keys + "}"), tiny()).outputs.at("y"));
}

TEST(Triangular, EntriesOutsideTheTriangleCountAsZero) {
  const Folder folder;
  const std::string inputs = fmt::format(R"(input: [{{file: "{}"}}, {{file: "{}"}}])",
                                         folder.save("a.npy", {2, 2}, {1, 2, 3, 4}),
                                         folder.save("b.npy", {2, 2}, {5, 6, 7, 8}));
  const std::string sums = inputs + ", output: {type: int32}, op: trmm";
  EXPECT_EQ(outputs_of(sums), (Values{5, 6, 43, 50}));
  EXPECT_EQ(outputs_of(sums + ", triangle: upper"), (Values{19, 22, 28, 32}));
  EXPECT_EQ(outputs_of(sums + ", triangle: upper, offset: 1"), (Values{14, 16, 0, 0}));
  const std::string bytes = inputs + ", output: {scale: 1, zero_point: 1}, op: ";
  EXPECT_EQ(outputs_of(bytes + "tradd"), (Values{7, 1, 11, 13}));
  EXPECT_EQ(outputs_of(bytes + "trmul, offset: -1"), (Values{1, 1, 22, 1}));
}

TEST(Vgemm, MultipliesFlatMatricesOneAfterAnother) {
  const Folder folder;
  EXPECT_EQ(
      outputs_of(fmt::format(
          R"(op: vgemm, sizes: [[1,2,1], [0,1,0], [2,1,2]], output: {{type: int32}}, input: [{{file: "{}"}}, {{file: "{}"}}])",
          folder.save("a.npy", {4}, {1, 2, 3, 4}), folder.save("b.npy", {4}, {5, 6, 7, 8}))),
      (Values{17, 21, 24, 28, 32}));
}

TEST(Indices, AreNumPys) {
  EXPECT_EQ(outputs_of("op: triu_indices, rows: 3, cols: 4, offset: 2, output: {type: int32}"),
            (Values{0, 0, 1, 2, 3, 3}));
  const Tensor wide =
      checked(layers("{name: y, op: tril_indices, rows: 2}"), tiny()).outputs.at("y");
  EXPECT_EQ(wide.shape(), (Shape{2, 3}));
  for (Index i = 0; const int expected : {0, 1, 1, 0, 0, 1})
    EXPECT_EQ(read_as<std::int64_t>(wide.data(), i++), expected);
}

TEST(Indices, OfAnEmptyTriangleAreTwoEmptyRows) {
  for (const char* keys : {"rows: 0", "rows: 5, offset: 9223372036854775807"}) {
    const Workload workload = layers(fmt::format("{{name: y, op: triu_indices, {}}}", keys));
    EXPECT_EQ(checked(workload, tiny()).outputs.at("y").shape(), (Shape{2, 0}));
  }
}

TEST(Indices, ThatOverflowInt32AreRefused) {
  EXPECT_TRUE(contains(refusal([] {
                         layers(
                             "{name: far, op: triu_indices, rows: 1, cols: 2147483650, offset: "
                             "2147483647, output: {type: int32}}");
                       }),
                       "int32"));
}

TEST(Figures, ATriangularProductTakesAtMost56PercentOfTheFullOnesCycles) {
  const auto cycles = [](const char* keys, const char* config) {
    const Workload workload = layers(
        fmt::format("{{{}, input: [{{shape: [2048,2048]}}, {{shape: [2048,2048]}}]}}", keys));
    return static_cast<double>(timed(workload, load_config(config)).total.cycles);
  };
  for (const char* keys : {"op: trmm", "op: trmm, triangle: upper"}) {
    const double share = cycles(keys, "pack2304") / cycles("op: matmul", "pack2304");
    std::cout << keys << ": " << share << '\n';
    EXPECT_LE(share, 0.56);
  }
}

}  // namespace
}  // namespace packsim
