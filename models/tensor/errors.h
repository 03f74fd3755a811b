// The ways a command fails before it has an answer. Each has an exit status of its own.
#pragma once

#include <stdexcept>
#include <string>
#include <system_error>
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

// Whether it is a fault in packsim itself: none of the above, nor the host's memory or a system
// call failing.
inline bool is_internal(const std::exception& error) {
  return dynamic_cast<const InputError*>(&error) == nullptr &&
         dynamic_cast<const CheckError*>(&error) == nullptr &&
         dynamic_cast<const EnvironmentError*>(&error) == nullptr &&
         dynamic_cast<const std::system_error*>(&error) == nullptr &&
         dynamic_cast<const std::bad_alloc*>(&error) == nullptr;
}

}  // namespace packsim
