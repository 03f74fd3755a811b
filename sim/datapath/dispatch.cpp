#include "sim/datapath/dispatch.h"

namespace packsim {
namespace {

Instructions widest() {
#if defined(__x86_64__)
#define HAS(feature) (__builtin_cpu_supports(feature) != 0)
  if (!(HAS("avx2") && HAS("bmi2") && HAS("fma") && HAS("aes"))) return Instructions::baseline;
  if (!(HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl"))) return Instructions::avx2;
  return HAS("avx512vnni") ? Instructions::vnni : Instructions::avx512;
#else
  return Instructions::baseline;
#endif
}

}  // namespace

Instructions& instructions() {
  static Instructions chosen = widest();
  return chosen;
}

}  // namespace packsim
