// Tasks in forked processes, so that simulations run side by side and a crash ends only its own.
// The processes die with their parent.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace packsim {

struct Answer {
  std::string text;             // that the task returned
  std::string death;            // why it returned none; empty if it did
  double seconds = 0;           // of CPU
  bool internal_error = false;  // it died of a fault in packsim itself
};

class Workers {
 public:
  using Task = std::function<std::string()>;
  using Done = std::function<void(const Answer&)>;

  explicit Workers(int most) : most_(most) {}
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  // Kills what is still running.
  ~Workers();

  // Both call `done`, in this process, for the tasks that end while they wait.
  void submit(const Task& task, Done done);
  void wait_for_all() { wait_until(0); }

 private:
  struct Child {
    int pid;
    int pipe;
    Done done;
    std::string text;
  };

  void wait_until(std::size_t running);

  std::size_t most_;
  std::vector<Child> children_;
};

}  // namespace packsim
