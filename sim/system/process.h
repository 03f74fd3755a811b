// Runs another program. No shell is involved, so every argument stays one word.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace packsim {

struct Outcome {
  bool succeeded = false;
  std::string output;  // standard output and standard error
};

// Nothing if the program is not on the PATH.
std::optional<Outcome> run_process(const std::vector<std::string>& arguments,
                                   const std::filesystem::path& folder = ".");

// The file of this process's program.
std::filesystem::path running_program();
// The cores that this process may use.
int host_cores();

// As one word of a POSIX shell, for a command that is printed or put in a script.
std::string shell_word(const std::string& text);

}  // namespace packsim
