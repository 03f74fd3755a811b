#include <cmath>

#include "sim/formats/float16.h"
#include "sim/formats/npy.h"
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

TEST(NpyNumbers, MayBeHalvesBooleansShortsAndScalars) {
  using namespace std::string_literals;
  const Folder folder;
  for (const auto& [description, shape, bytes, numbers] :
       std::initializer_list<std::tuple<std::string, Shape, std::string, std::vector<double>>>{
           {"<f2", {2}, "\x00\x3e\x01\x80"s, {1.5, -0x1p-24}},
           {">f2", {}, "\x7b\xff"s, {65504}},
           {"|b1", {3}, "\x01\x00\x02"s, {1, 0, 1}},
           {"<i2", {1, 1}, "\xfe\xff"s, {-2}},
           {"<u2", {1}, "\xfe\xff"s, {65534}},
           {"|i1", {}, "\xfd"s, {-3}}}) {
    const NpyNumbers array = read_npy_numbers(
        session().reader().files, folder.write("x.npy", npy_header(description, shape) + bytes));
    EXPECT_EQ(std::tuple(array.kind, array.shape, array.numbers),
              std::tuple(description.substr(1), shape, numbers));
  }
}

TEST(NpyNumbers, ScalesInFloat16AreThoseOfTheSameList) {
  using namespace std::string_literals;
  const Folder folder;
  const auto outputs_with = [](const std::string& scale) {
    const Workload workload = layers(
        "{op: linear, features: 2, input: {shape: [9, 5]}, weights: {scale: " + scale + "}}");
    return checked(workload, tiny()).outputs;
  };
  folder.write("s.npy", npy_header("<f2", {2}) + "\x00\x30\x00\x24"s);
  const auto from_file = outputs_with("{file: \"" + folder.path("s.npy") + "\"}");
  EXPECT_TRUE(from_file == outputs_with("[0.125, 0.015625]"));
  EXPECT_FALSE(from_file == outputs_with("[0.125, 0.125]"));
}

TEST(Float16, EveryNumberReadsBackAndEveryTieGoesToEven) {
  for (std::uint16_t bits = 0; bits < 0x7c00; ++bits) {
    const double value = from_float16(bits);
    ASSERT_EQ(to_float16(value), bits);
    ASSERT_EQ(to_float16(-value), bits | 0x8000);
    const double tie = (value + (bits == 0x7bff ? 65536 : from_float16(bits + 1))) / 2;
    ASSERT_EQ(to_float16(tie), bits + bits % 2);
    ASSERT_EQ(to_float16(std::nextafter(tie, 0)), bits);
  }
  EXPECT_EQ(from_float16(0x3c00), 1);
  EXPECT_TRUE(std::isinf(from_float16(to_float16(1e30))));
  EXPECT_TRUE(std::isnan(from_float16(to_float16(std::nan("")))));
}

}  // namespace
}  // namespace packsim
