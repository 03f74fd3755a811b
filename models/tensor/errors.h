// The ways a command fails before it has an answer. Each has an exit status of its own.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace packsim {

// The user can mend it by changing a file or an argument. The message names cause and mend.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Thrown by code that knows which key is at fault but not its file; the reader adds the line.
class KeyError : public InputError {
 public:
  KeyError(std::string key, const std::string& message)
      : InputError(message), key_(std::move(key)) {}
  const std::string& key() const { return key_; }

 private:
  std::string key_;
};

// The simulated hardware misbehaved so that the run cannot go on: an RTL assertion, a hang.
class CheckError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The host failed: a missing tool, a full disk.
class EnvironmentError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace packsim
