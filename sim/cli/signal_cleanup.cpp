#include "sim/cli/signal_cleanup.h"

#include <unistd.h>

#include <atomic>
#include <csignal>

namespace packsim {
namespace {

// The handler may read the list at any time, so entries are never changed or freed.
struct Unfinished {
  std::string path;
  pid_t owner;  // a worker process inherits the list, but not the files
  const Unfinished* next;
};
std::atomic<const Unfinished*> unfinished;

void remove_and_die(int signal) {
  for (const Unfinished* at = unfinished; at != nullptr; at = at->next) {
    if (at->owner == getpid() && unlink(at->path.c_str()) != 0) rmdir(at->path.c_str());
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void remove_if_interrupted(const std::filesystem::path& path) {
  if (unfinished == nullptr) {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
      if (std::signal(signal, remove_and_die) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
  }
  unfinished = new Unfinished{path, getpid(), unfinished};
}

}  // namespace packsim
