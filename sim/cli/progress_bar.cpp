#include "sim/cli/progress_bar.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "sim/report/text_table.h"

namespace packsim {

ProgressBar::ProgressBar() {
  if (isatty(STDERR_FILENO) != 0) painter_ = std::thread([this] { draw_until_closed(); });
}

ProgressBar::~ProgressBar() {
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
  }
  closing_.notify_one();
  if (painter_.joinable()) painter_.join();
}

void ProgressBar::update(const std::string& what, double share) {
  const std::scoped_lock lock(mutex_);
  what_ = what;
  share_ = std::clamp(share, share_, 1.0);
}

void ProgressBar::draw_until_closed() {
  using namespace std::chrono_literals;
  constexpr int kCells = 24;
  const auto began = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  bool drawn = false;
  for (; !closing_.wait_for(lock, drawn ? 100ms : 1000ms, [this] { return closed_; });
       drawn = true) {
    const std::string line = fmt::format(
        "[{:<{}}] {:3.0f}% {:3} s  {}", std::string(static_cast<int>(share_ * kCells), '#'), kCells,
        100 * share_, (std::chrono::steady_clock::now() - began) / 1s, printable(what_));
    winsize terminal{};
    const int width = ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) == 0 && terminal.ws_col > 0
                          ? terminal.ws_col
                          : 80;
    std::fputs(("\r" + line.substr(0, width - 1) + "\x1b[K").c_str(), stderr);
  }
  if (drawn) std::fputs("\r\x1b[K", stderr);
}

}  // namespace packsim
