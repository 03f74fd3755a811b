#include "models/tensor/instructions.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace packsim {

std::vector<Instructions> instructions_of_host() {
  std::vector<Instructions> sets{Instructions::baseline};
#if defined(__x86_64__)
#define HAS(feature) (__builtin_cpu_supports(feature) != 0)
  // Highway's code for AVX2 may use the other three.
  if (!(HAS("avx2") && HAS("bmi2") && HAS("fma") && HAS("aes"))) return sets;
  sets.push_back(Instructions::avx2);
  // Clang 14 has no name for AVX-VNNI in HAS.
  unsigned features = 0;
  unsigned unused = 0;
  __get_cpuid_count(7, 1, &features, &unused, &unused, &unused);
  if ((features & bit_AVXVNNI) != 0) sets.push_back(Instructions::avx2_vnni);
  if (!(HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl"))) return sets;
  sets.push_back(Instructions::avx512);
  if (HAS("avx512vnni")) sets.push_back(Instructions::avx512_vnni);
#undef HAS
#endif
  return sets;
}

Instructions& instructions() {
  static Instructions chosen = instructions_of_host().back();
  return chosen;
}

}  // namespace packsim
