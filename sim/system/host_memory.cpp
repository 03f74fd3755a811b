#include "sim/system/host_memory.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace packsim {

Bytes host_memory() {
  Bytes memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE);
  const auto heed = [&](const std::filesystem::path& file) {
    if (Bytes limit = 0; std::ifstream(file) >> limit) memory = std::min(memory, limit);
  };
  heed("/sys/fs/cgroup/memory/memory.limit_in_bytes");
  heed("/sys/fs/cgroup/memory.max");
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    std::filesystem::path group = "/sys/fs/cgroup";
    for (const auto& part : std::filesystem::path(line.substr(4)))
      heed((group /= part) / "memory.max");
  }
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    memory = std::min(memory, static_cast<Bytes>(limit.rlim_cur));
  }
  return memory;
}

// Tensors come and go by the megabyte. Handed back each time, their pages would fault in again.
void keep_the_heap() {
#ifdef __GLIBC__
  constexpr int kLargest = 32 << 20;  // that glibc lets come from its heap
  mallopt(M_MMAP_THRESHOLD, kLargest);
  mallopt(M_TRIM_THRESHOLD, 8 * kLargest);
  constexpr std::size_t kHugePage = 2 << 20;
  constexpr std::size_t kFirstBytes = kLargest - 2 * kHugePage;
  if (void* room = std::aligned_alloc(kHugePage, kFirstBytes)) {
    madvise(room, kFirstBytes, MADV_HUGEPAGE);
    std::free(room);
  }
#endif
}

}  // namespace packsim
