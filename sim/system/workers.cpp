#include "sim/system/workers.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "models/tensor/errors.h"
#include "models/tensor/interruption.h"

namespace packsim {
namespace {

// With any status but 0 the text is an exception's message.
constexpr int kTaskThrew = 1;
constexpr int kTaskHadInternalError = 2;

[[noreturn]] void work(const Workers::Task& task, int pipe, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  const Interruptible only_by_the_parent([] {});
  std::string text;
  int status = 0;
  try {
    text = task();
  } catch (const std::exception& error) {
    text = error.what();
    status = is_internal(error) ? kTaskHadInternalError : kTaskThrew;
  }
  for (std::size_t sent = 0; sent < text.size();) {
    const ssize_t size = TEMP_FAILURE_RETRY(write(pipe, text.data() + sent, text.size() - sent));
    if (size <= 0) _exit(1);
    sent += size;
  }
  _exit(status);
}

Answer answer_of(int pid, std::string text) {
  int status = 0;
  rusage usage{};
  TEMP_FAILURE_RETRY(wait4(pid, &status, 0, &usage));
  Answer answer{.seconds = static_cast<double>(usage.ru_utime.tv_sec) +
                           static_cast<double>(usage.ru_utime.tv_usec) / 1e6};
  if (WIFSIGNALED(status)) {
    answer.death = strsignal(WTERMSIG(status));
  } else if (WEXITSTATUS(status) != 0 && text.empty()) {
    answer.death = "exit status " + std::to_string(WEXITSTATUS(status));
  } else {
    (WEXITSTATUS(status) == 0 ? answer.text : answer.death) = std::move(text);
    answer.internal_error = WEXITSTATUS(status) == kTaskHadInternalError;
  }
  return answer;
}

}  // namespace

Workers::~Workers() {
  for (const Child& child : children_) {
    kill(child.pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child.pid, nullptr, 0));
    close(child.pipe);
  }
}

void Workers::submit(const Task& task, Done done) {
  wait_until(most_ - 1);
  std::array<int, 2> ends{-1, -1};
  const pid_t parent = getpid();
  const pid_t pid = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (pid < 0) {
    const std::string cause = std::strerror(errno);
    for (const int end : ends) close(end);
    throw EnvironmentError("cannot start a process: " + cause);
  }
  if (pid == 0) work(task, ends[1], parent);
  close(ends[1]);
  children_.push_back({pid, ends[0], std::move(done)});
}

void Workers::wait_until(std::size_t running) {
  while (children_.size() > running) {
    std::vector<pollfd> pipes;
    pipes.reserve(children_.size());
    for (const Child& child : children_) pipes.push_back({child.pipe, POLLIN, 0});
    interruption_point();
    if (poll(pipes.data(), pipes.size(), kBetweenInterruptions.count()) <= 0) continue;
    const auto child =
        children_.begin() + (std::ranges::find_if(pipes, &pollfd::revents) - pipes.begin());
    std::array<char, 4096> chunk{};
    if (const ssize_t size = read(child->pipe, chunk.data(), chunk.size()); size > 0) {
      child->text.append(chunk.data(), size);
      continue;
    }
    Child ended = std::move(*child);
    children_.erase(child);
    close(ended.pipe);
    ended.done(answer_of(ended.pid, std::move(ended.text)));
  }
}

}  // namespace packsim
