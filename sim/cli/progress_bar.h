// A progress bar on standard error, if that is a terminal. It appears after a second, keeps its
// clock running through long steps, and leaves no trace.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace packsim {

class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // It must not be called once the bar has gone.
  std::function<void(const std::string&, double)> sink() {
    return [this](const std::string& what, double share) { update(what, share); };
  }

 private:
  void update(const std::string& what, double share);
  void draw_until_closed();

  std::mutex mutex_;
  std::condition_variable closing_;
  bool closed_ = false;
  std::string what_;
  double share_ = 0;
  std::thread painter_;
};

}  // namespace packsim
