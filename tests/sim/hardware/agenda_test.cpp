#include "sim/hardware/agenda.h"

#include <gtest/gtest.h>

#include <deque>
#include <functional>

#include "sim/hardware/fifo.h"
#include "sim/hardware/index_set.h"
#include "sim/hardware/kernel.h"
#include "tests/support/random_cases.h"

namespace packsim {
namespace {

// Alarms that note when they ring, and then do what the test says.
class Alarms {
 public:
  using Log = std::vector<std::pair<Picoseconds, int>>;

  Alarms(Agenda::Pace pace, int count) : agenda_("agenda", pace) {
    for (int i = 0; i < count; ++i) units_.emplace_back(*this, i);
  }
  Alarm& operator[](Index i) { return units_[i].alarm; }
  Picoseconds now() const { return agenda_.now(); }
  Log run(std::function<void(int)> react) {
    react_ = std::move(react);
    agenda_.run();
    return log_;
  }

 private:
  struct Unit {
    Unit(Alarms& owner, int own)
        : all(owner), number(own), alarm(owner.agenda_, Alarm::calling<&Unit::rung>(this)) {}
    void rung() {
      all.log_.emplace_back(all.now(), number);
      all.react_(number);
    }

    Alarms& all;
    int number;
    Alarm alarm;
  };

  Kernel kernel_;
  Agenda agenda_;
  std::deque<Unit> units_;
  std::function<void(int)> react_;
  Log log_;
};

constexpr std::array kPaces{Agenda::Pace::ahead, Agenda::Pace::in_step};

TEST(Agenda, KeepsTheEarlierOfTwoSettingsAndRingsAtOnceBeforeTheNextDelta) {
  for (const Agenda::Pace pace : kPaces) {
    Alarms alarms(pace, 5);
    alarms[0].set(30);
    alarms[0].set(10);
    alarms[1].set(20);
    alarms[1].set(40);
    alarms[2].set(50);
    const Alarms::Log log = alarms.run([&](int number) {
      if (number != 0) return;
      alarms[2].set(5);  // which has passed
      alarms[3].set_for_next_delta();
      alarms[3].ring();
      alarms[4].ring();
      alarms[4].ring();
    });
    EXPECT_EQ(log, (Alarms::Log{{10, 0}, {10, 3}, {10, 4}, {10, 2}, {20, 1}}));
  }
}

// The embedded device keeps one pace and the command the other, and both must count alike.
TEST(Agenda, BreaksTiesAlikeAtBothPaces) {
  for (int seed = 0; seed < 20; ++seed) {
    std::vector<Alarms::Log> logs;
    for (const Agenda::Pace pace : kPaces) {
      RandomCases random(seed);
      Alarms alarms(pace, 12);
      alarms[0].set(1);
      int left = 2000;
      logs.push_back(alarms.run([&](int number) {
        if (--left < 0) return;
        alarms[number].set(alarms.now() + random.between(1, 4));
        alarms[random.between(0, 11)].set(alarms.now() + random.between(0, 4));
        if (random.between(0, 4) == 0) alarms[random.between(0, 11)].ring();
      }));
    }
    EXPECT_GT(logs[0].size(), 2000);
    EXPECT_TRUE(std::ranges::is_sorted(logs[0], {}, &Alarms::Log::value_type::first));
    EXPECT_EQ(logs[0], logs[1]) << seed;
  }
}

TEST(Agenda, PassesOnWhatAnAlarmThrows) {
  for (const Agenda::Pace pace : kPaces) {
    Alarms alarms(pace, 1);
    alarms[0].set(7);
    EXPECT_THROW(alarms.run([](int) { throw std::range_error("planted"); }), std::range_error);
  }
}

TEST(Fifo, KeepsItsOrderWhenItGrowsWhileWrappedRound) {
  Fifo<int> fifo;
  int pushed = 0;
  for (int popped = 0; popped < 100; ++popped) {
    fifo.push(pushed++);
    fifo.push(pushed++);
    ASSERT_EQ(fifo.back(), pushed - 1);
    ASSERT_EQ(fifo.pop(), popped);
  }
  EXPECT_EQ(fifo.size(), 100);
}

TEST(IndexSet, IsWalkedUpwardsWhileItChanges) {
  IndexSet set(200);
  for (const std::size_t i : {199, 64, 63, 5, 9}) set.insert(i);
  std::vector<std::size_t> met;
  set.for_each([&](std::size_t i) {
    met.push_back(i);
    if (i != 5) return;
    set.erase(9);
    for (const std::size_t added : {2, 6, 128}) set.insert(added);
  });
  EXPECT_EQ(met, (std::vector<std::size_t>{5, 6, 63, 64, 128, 199}));
}

}  // namespace
}  // namespace packsim
