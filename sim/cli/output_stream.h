// A stream whose first failed write throws, with the cause. A std::ofstream only sets a flag, and
// by the time that anyone looks, errno is another call's.
#pragma once

#include <array>
#include <filesystem>
#include <ostream>

#include "models/tensor/errors.h"

namespace packsim {

// Nobody reads the pipe any more. Only a process that ignores SIGPIPE gets this far.
class BrokenPipe : public EnvironmentError {
 public:
  using EnvironmentError::EnvironmentError;
};

// All of it throws an EnvironmentError: "cannot write NAME: the cause".
class OutputStream final : private std::streambuf, public std::ostream {
 public:
  // To standard output.
  OutputStream();
  OutputStream(const std::filesystem::path& path, std::string name, bool append = false);
  OutputStream(const OutputStream&) = delete;
  OutputStream& operator=(const OutputStream&) = delete;
  // Drops what has not been written.
  ~OutputStream() override;

  void finish();

 private:
  int overflow(int next) override;
  int sync() override;
  [[noreturn]] void give_up() const;

  std::string name_ = "standard output";
  int descriptor_;
  bool must_close_ = false;
  std::array<char, 1 << 16> buffer_;
};

}  // namespace packsim
