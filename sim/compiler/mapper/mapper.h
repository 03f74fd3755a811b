// Chooses a shape's mapping. The estimate ranks the candidates. Then, as far as a fixed effort for
// the whole workload allows, the best are rehearsed on the hardware, and after them the neighbours
// of the winner. So a small layer, whose time hangs on details that no estimate has, gets hundreds
// of rehearsals, and the layers of a large network, where those details average out, get none.
#pragma once

#include <map>

#include "sim/compiler/mapper/rehearsal.h"
#include "sim/compiler/window/window_task.h"

namespace packsim {

class Mapper {
 public:
  // What the rehearsals of a workload's shapes may take together. The unit is the estimate's, about
  // a microsecond of the host's time.
  static constexpr double kWorkloadEffort = 160000;
  static constexpr std::size_t kMostChoices = 96;

  struct Choices {
    std::vector<Mapping> mappings;  // fastest first
    double cycles = 0;              // of the first: rehearsed, or else estimated
    double effort = 0;              // of simulating one
  };

  // Whether the runners-up matter. If not, a rehearsal ends as soon as it has lost.
  enum class Wanted { ranking, winner };

  // `shapes` different ones share the effort. Without a rehearsal, the estimate decides.
  Mapper(const Config& config, Rehearsal rehearsal, std::size_t shapes, Wanted wanted);

  // For pins that `check_pins` has passed.
  const Choices& choose(const WindowTask& task, const Mapping& pins);
  // From now on. The winners stay the same.
  void want_rankings();

 private:
  Choices search(const WindowTask& task, const Mapping& pinned) const;

  const Config& config_;
  Rehearsal rehearsal_;
  Wanted wanted_;
  double effort_;  // for each shape
  struct Search {
    WindowTask task;  // the first of its shape, whose addresses the rehearsals have
    Wanted wanted = Wanted::winner;
    Choices choices;
  };
  std::map<std::pair<WindowShape, Mapping>, Search> searches_;
};

}  // namespace packsim
