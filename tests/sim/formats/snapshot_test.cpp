#include "tests/support/folder.h"
#include "tests/support/random_cases.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

TEST(SavedWorkload, GivesTheSameOutputsFromItsFilesAlone) {
  for (int seed = 0; seed < 40 && !HasFailure(); ++seed) {
    const std::string network = RandomCases(seed).network();
    SCOPED_TRACE(network);
    const Folder folder;
    folder.write("w.yaml", "layers: [" + network + "]");
    const Exit exit = folder.packsim({"run", "w.yaml", "--no-check", "--save-tensors", "out"});
    ASSERT_EQ(exit.status, 0) << exit.err;
    const Workload saved = load_workload(folder.path("out/workload.yaml"));
    for (const Operand& operand : saved.operands) EXPECT_FALSE(operand.generator) << operand.name;
    EXPECT_TRUE(checked(saved, tiny()).outputs == checked(layers(network), tiny()).outputs);
  }
}

}  // namespace
}  // namespace packsim
