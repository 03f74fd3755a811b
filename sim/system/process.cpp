#include "sim/system/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "models/tensor/errors.h"
#include "models/tensor/interruption.h"

namespace packsim {
namespace {

std::string read_to_the_end(int pipe) {
  std::string text;
  std::array<char, 4096> chunk{};
  while (true) {
    interruption_point();
    if (pollfd ready{pipe, POLLIN, 0}; poll(&ready, 1, kBetweenInterruptions.count()) <= 0)
      continue;
    const ssize_t size = read(pipe, chunk.data(), chunk.size());
    if (size <= 0) return text;
    text.append(chunk.data(), size);
  }
}

bool ends_well(pid_t child) {
  int status = 0;
  return TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && WIFEXITED(status) &&
         WEXITSTATUS(status) == 0;
}

}  // namespace

std::optional<Outcome> run_process(const std::vector<std::string>& arguments,
                                   const std::filesystem::path& folder) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw EnvironmentError("cannot open a pipe to " + arguments[0]);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  std::vector<char*> words;
  words.reserve(arguments.size() + 1);
  for (const std::string& argument : arguments)
    words.push_back(const_cast<char*>(argument.c_str()));
  words.push_back(nullptr);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  if (error != 0) {
    close(ends[0]);
    return std::nullopt;
  }
  try {
    std::string output = read_to_the_end(ends[0]);
    close(ends[0]);
    return Outcome{ends_well(child), std::move(output)};
  } catch (...) {
    close(ends[0]);
    kill(child, SIGTERM);
    ends_well(child);
    throw;
  }
}

std::filesystem::path running_program() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

int host_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::string shell_word(const std::string& text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-./=,:+@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

}  // namespace packsim
