#include <set>

#include "sim/compiler/emit/pitches.h"
#include "sim/program/piece.h"
#include "sim/program/trains.h"
#include "sim/program/walk.h"
#include "tests/support/random_cases.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

Product square(Index size, Index kernel, Index channels, Index filters, bool filter_lanes,
               Index stride = 1) {
  const Slide slide{
      .input = (size - 1) * stride + kernel, .output = size, .kernel = kernel, .stride = stride};
  return {.windows = {.rows = slide, .columns = slide, .channels = channels, .pitch = channels},
          .filters = filters,
          .filter_lanes = filter_lanes};
}

Config ideal(Settings settings = {}) {
  settings.emplace_back("buffers.sram=ideal");
  return pack2304(settings);
}

// On macros, with the pitches that the compiler would choose.
Product laid_out(const Config& config, Product product) {
  const Index channels = product.windows.groups * product.windows.channels;
  lay_out(config, pitches_for(config, product, channels, true), channels, product);
  return product;
}

EngineTime time_of(const Product& product) {
  return schedule_of(ideal(), product).time(product.windows.patch());
}

EngineTime time_on_macros(const Product& product) {
  const Config config = pack2304();
  return schedule_of(config, laid_out(config, product)).time(product.windows.patch());
}

TEST(Schedule, OnePackOperationIssuesIn4Cycles) {
  // 8 columns of weights load first. The pipeline is 2 stages to gather, 8 rows, 8 columns, 4 adder
  // levels and 1 to report.
  EXPECT_TRUE(time_of(square(4, 3, 8, 8, false)) ==
              (EngineTime{.compute = 4, .weight_load = 8, .fill_drain = 23}));
  // On macros the pass is counted out for 10 cycles, and its weights take no less. The gather has 6
  // stages, and the sums 3 more to their write.
  EXPECT_TRUE(time_on_macros(square(4, 3, 8, 8, false)) ==
              (EngineTime{.compute = 4, .weight_load = 10, .fill_drain = 10 + 6 + 20 + 3}));
}

TEST(Schedule, AnIssueTakesAsManyPhasesAsItsWordsNeed) {
  // Dense, 256 channels are one row of 32 macros, so a pass's nine taps all lie in one.
  const Product wide = square(4, 3, 256, 32, true);
  const Config config = pack2304();
  Product dense = wide;
  lay_out(config, {}, 256, dense);
  EXPECT_EQ(schedule_of(config, dense).issue_interval, 9);
  EXPECT_EQ(schedule_of(config, laid_out(config, wide)).issue_interval, 1);
  // Nine words cannot come from four macros in less than three cycles.
  const Config few = pack2304({"buffers.input_macros=4"});
  EXPECT_EQ(schedule_of(few, laid_out(few, wide)).issue_interval, 3);
}

TEST(Schedule, LanesOnPositionsFillTheInputPortExactlyAt3x3AndOverflowItAt1x1) {
  EXPECT_EQ(schedule_of(ideal(), square(4, 3, 8, 8, false)).beat_bytes[Buffer::input], 144);
  EXPECT_EQ(schedule_of(ideal(), square(4, 3, 8, 8, false, 2)).beat_bytes[Buffer::input], 216);
  EXPECT_EQ(time_of(square(8, 1, 72, 32, false)).compute, 4 * 16 * 2);
  EXPECT_EQ(time_of(square(8, 1, 72, 32, true)).compute, 64);
}

TEST(Schedule, WeightsLoadBehindAPassOnlyAsFarAsItLasts) {
  // Ten passes, each with 2,304 bytes of weights through a port of 72.
  EXPECT_EQ(time_of(square(6, 1, 720, 32, true)).weight_load, 32);
  EXPECT_EQ(time_of(square(1, 1, 720, 32, true)).weight_load, 32 + 9 * 31);
}

TEST(Schedule, DepthwiseLayersUseTheDiagonal) {
  Product product = square(4, 3, 1, 1, false);
  product.windows.groups = 16;
  EXPECT_EQ(time_of(product).compute, 8);
  EXPECT_EQ(time_on_macros(product).compute, 8);
}

// The far address of each near byte.
std::map<Address, Address> pairing(const View& view, const Box& box, Index tile = 1) {
  std::map<Address, Address> far_of;
  for (const Piece& pattern : patterns(view, box, 0, dense_strides(box.extent, view.element))) {
    for (const Train& train : trains_of(pattern, tile)) {
      EXPECT_LE(train.first.bytes(), kPieceBytes);
      for (Index number = 0; number < train.pieces(); ++number) {
        train.piece(number).for_each_from(
            0, [&](Address far, Address near) { EXPECT_TRUE(far_of.emplace(near, far).second); });
      }
    }
  }
  return far_of;
}

TEST(Pieces, ABlockedTensorIsItsStorageBlocksOneAfterAnother) {
  RandomCases random(1);
  for (int trial = 0; trial < 100; ++trial) {
    View view;
    Box box;
    for (int a = 0; a < 4; ++a) {
      view.extent[a] = random.between(1, 13);
      view.block[a] = random.between(1, 9);
      box.origin[a] = random.between(0, view.extent[a] - 1);
      box.step[a] = a == 1 || a == 2 ? random.between(1, 3) : 1;
      box.extent[a] = random.between(1, ceil_div(view.extent[a] - box.origin[a], box.step[a]));
    }
    // An element's address is its rank when sorted by block, and then by place.
    std::map<std::pair<Shape, Shape>, Address> order;
    const auto key_of = [&](const Shape& at) {
      Shape block(4);
      for (int a = 0; a < 4; ++a) block[a] = at[a] / view.block[a];
      return std::pair(block, at);
    };
    for (Index i = 0; i < volume(view.extent); ++i)
      order[key_of(coordinates({view.extent.begin(), view.extent.end()}, i))];
    Address next = 0;
    for (auto& entry : order) entry.second = next++;

    const std::map<Address, Address> found = pairing(view, box);
    ASSERT_EQ(std::ssize(found), volume(box.extent));
    for (const auto& [near, far] : found) {
      Shape at = coordinates({box.extent.begin(), box.extent.end()}, near);
      for (int a = 0; a < 4; ++a) at[a] = box.origin[a] + at[a] * box.step[a];
      ASSERT_EQ(far, order.at(key_of(at))) << "trial " << trial;
    }
  }
}

TEST(Pieces, AStorageBlockIsOneRunWhenBlockedAnd128WhenPlanar) {
  const Box box{.origin = {0, 16, 16, 8}, .extent = {1, 16, 16, 8}};
  const auto runs = [&](const View& view) {
    int count = 0;
    for (const Piece& piece : patterns(view, box, 0, dense_strides(box.extent, 1)))
      piece.for_each_run([&](Address, Bytes) { ++count; });
    return count;
  };
  EXPECT_EQ(runs({.extent = {1, 64, 64, 32}, .block = {1, 16, 16, 8}}), 1);
  EXPECT_EQ(runs({.extent = {1, 64, 64, 32}, .stride = {0, 64, 1, 4096}}), 128);
}

TEST(Pieces, TakeWholeTilesWhereTheyAreTurnedAndStillEveryByteOnce) {
  // Planar maps of 56 x 56, which go to a bank position by position.
  const View view{.extent = {1, 56, 56, 20}, .stride = {0, 56, 1, Bytes{56} * 56}};
  const Box box{.extent = view.extent};
  const std::vector<Piece> whole = patterns(view, box, 0, dense_strides(box.extent, 1));
  EXPECT_EQ(trains_of(whole.front()).front().first.bytes(), kPieceBytes);
  EXPECT_EQ(trains_of(whole.front()).front().first.rank, 1);
  const Piece first = trains_of(whole.front(), 8).front().first;
  ASSERT_EQ(first.rank, 2);
  EXPECT_TRUE(first.axes[0] == (Piece::Axis{256, 1, 20}));
  EXPECT_TRUE(first.axes[1] == (Piece::Axis{8, Bytes{56} * 56, 1}));
  EXPECT_EQ(pairing(view, box, 8), pairing(view, box));
}

TEST(Walk, AMaskThatHoldsEverythingTakesTheClosedFormsTime) {
  RandomCases random(3);
  for (int trial = 0; trial < 200; ++trial) {
    const Config config = trial % 2 == 0 ? pack2304(random.geometry()) : ideal(random.geometry());
    Product product = square(1, 1, random.between(1, 200), 1, random.chance(50));
    product.filters = random.between(1, 70);
    product.windows.columns.input = product.windows.columns.output = random.between(1, 40);
    product = laid_out(config, product);
    const EngineTime closed = work_of(config, {&product, 1}).time;
    product.mask = {Axis::filters, {Side::lower, 1000}};
    EXPECT_TRUE(work_of(config, {&product, 1}).time == closed) << "trial " << trial;
  }
}

TEST(Walk, ACausalMaskIssuesOnlyTheStepsThatTouchTheTriangle) {
  Product product = square(1, 1, 64, 96, true);
  product.windows.columns.input = product.windows.columns.output = 96;
  product.mask = {Axis::filters, {}};
  product = laid_out(pack2304(), product);
  EXPECT_EQ(work_of(pack2304(), {&product, 1}).time.compute, 96 + 64 + 32);
}

}  // namespace
}  // namespace packsim
