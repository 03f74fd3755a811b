// A progress bar on standard error, if that is a terminal. It appears after a second, keeps its
// clock running through long steps, and leaves no trace.
#pragma once

#include <condition_variable>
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

  void update(const std::string& what, double share);

 private:
  void draw_until_closed();

  std::mutex mutex_;
  std::condition_variable closing_;
  bool closed_ = false;
  std::string what_;
  double share_ = 0;
  std::thread painter_;
};

}  // namespace packsim
