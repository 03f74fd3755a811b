#include "sim/hardware/shared_ports.h"

#include "sim/program/schedule.h"
#include "sim/program/vector_cost.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

class PortSharing : public testing::Test {
 protected:
  // Asks at each end, as the unit does.
  SharedPorts::Outlook finish(Busy unit, Cycles now) {
    for (;;) {
      const SharedPorts::Outlook outlook = ports.look_ahead(unit, now);
      if (outlook.end <= now) return outlook;
      now = outlook.end;
    }
  }

  const Config config = pack2304();
  const Cycles engine_rest = engine_handover(config);
  const Cycles vector_rest = sweep_latency();
  SharedPorts ports{config};
};

TEST_F(PortSharing, UnitsOnOtherPortsLoseNothing) {
  ports.begin(Busy::engine, 0b001, 0, 1000);
  ports.begin(Busy::vector, 0b010, 100, 50);
  EXPECT_EQ(ports.handover_to_transposer(0b100, 120), 0);
  ports.claim_for_transposer(0b100, {120, 40}, 110);
  EXPECT_EQ(finish(Busy::vector, 150).end, 150);
  EXPECT_EQ(finish(Busy::engine, 1000).end, 1000);
}

TEST_F(PortSharing, TheVectorUnitAwaitsTheHandoverAndThenHoldsTheEngine) {
  ports.begin(Busy::engine, 0b011, 0, 1000);
  ports.begin(Busy::vector, 0b010, 100, 50);
  EXPECT_EQ(finish(Busy::vector, 150).end, 150 + engine_rest);
  const SharedPorts::Outlook engine = finish(Busy::engine, 1000);
  EXPECT_EQ(engine.held_by_vector, 50 + engine_rest);
  EXPECT_EQ(engine.end, 1050 + engine_rest);
}

TEST_F(PortSharing, AnEngineThatComesSecondWaitsWithoutAHandover) {
  ports.begin(Busy::vector, 0b1, 0, 50);
  ports.begin(Busy::engine, 0b1, 20, 100);
  EXPECT_EQ(finish(Busy::vector, 50).end, 50);
  EXPECT_EQ(finish(Busy::engine, 120).end, 150);
}

TEST_F(PortSharing, ACommandWhoseLastBeatHasStartedIsNotHeld) {
  ports.begin(Busy::vector, 0b1, 0, 5 + vector_rest);
  ports.claim_for_transposer(0b1, {5 + vector_rest, 40}, 4);
  EXPECT_EQ(finish(Busy::vector, 5 + vector_rest).end, 5 + vector_rest);

  ports.begin(Busy::vector, 0b1, 100, 5 + vector_rest);
  ports.claim_for_transposer(0b1, {104 + vector_rest, 40}, 103);
  EXPECT_EQ(finish(Busy::vector, 105 + vector_rest).held_by_transposer, vector_rest + 40);
}

TEST_F(PortSharing, PiecesThatFollowEachOtherPayOneHandover) {
  ports.begin(Busy::engine, 0b1, 0, 1000);
  ASSERT_EQ(ports.handover_to_transposer(0b1, 200), engine_rest);
  ports.claim_for_transposer(0b1, {200 + engine_rest, 42}, 150);
  EXPECT_EQ(ports.handover_to_transposer(0b1, 232 + engine_rest), 0);
  ports.claim_for_transposer(0b1, {232 + engine_rest, 42}, 160);
  EXPECT_EQ(finish(Busy::engine, 1000).held_by_transposer, engine_rest + 32 + 42);
}

TEST_F(PortSharing, APieceAfterTheCommandsEndCostsNeither) {
  ports.begin(Busy::engine, 0b1, 0, 100);
  EXPECT_EQ(ports.handover_to_transposer(0b1, 300), 0);
  ports.claim_for_transposer(0b1, {300, 42}, 50);
  EXPECT_EQ(finish(Busy::engine, 100).lost(), 0);
}

TEST_F(PortSharing, APieceThatHoldsTheVectorUnitHoldsTheEngineBehindItToo) {
  ports.begin(Busy::vector, 0b11, 0, 200);
  ports.begin(Busy::engine, 0b01, 0, 100);
  ports.claim_for_transposer(0b10, {50 + vector_rest, 30}, 10);
  EXPECT_EQ(finish(Busy::vector, 200).end, 230 + vector_rest);
  EXPECT_EQ(finish(Busy::engine, 100).end, 330 + vector_rest);
}

}  // namespace
}  // namespace packsim
