// The one choice of an instruction set. Plain loops follow it through `vectorised`, and the kernels
// that use Highway through sim/datapath/dispatch.h.
#pragma once

#include <utility>
#include <vector>

namespace packsim {

// On other hosts than x86-64 there is only `baseline`, which on Arm is NEON.
enum class Instructions { baseline, avx2, avx2_vnni, avx512, avx512_vnni };

// The slowest first. A host with one of them need not have all that come before it.
std::vector<Instructions> instructions_of_host();

// The host's fastest, unless a test has chosen others.
Instructions& instructions();

#if defined(__x86_64__)

template <auto kLoops, class... Arguments>
[[gnu::flatten, gnu::target("avx2,bmi2")]] auto built_for_avx2(Arguments&&... arguments) {
  return kLoops(std::forward<Arguments>(arguments)...);
}

template <auto kLoops, class... Arguments>
[[gnu::flatten, gnu::target("avx512f,avx512bw,avx512dq,avx512vl,bmi2")]] auto built_for_avx512(
    Arguments&&... arguments) {
  return kLoops(std::forward<Arguments>(arguments)...);
}

#endif

// Calls a function of plain loops. The compiler builds it for each width of vector, with all that
// it can inline.
template <auto kLoops, class... Arguments>
auto vectorised(Arguments&&... arguments) {
#if defined(__x86_64__)
  const Instructions chosen = instructions();
  if (chosen >= Instructions::avx512)
    return built_for_avx512<kLoops>(std::forward<Arguments>(arguments)...);
  if (chosen >= Instructions::avx2)
    return built_for_avx2<kLoops>(std::forward<Arguments>(arguments)...);
#endif
  return kLoops(std::forward<Arguments>(arguments)...);
}

}  // namespace packsim
