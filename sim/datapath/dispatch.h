// Which of a kernel's builds runs. Highway compiles each for several instruction sets; its own
// dispatcher is not used, as loading its library adds 3 ms to every run.
#pragma once

#include "models/tensor/instructions.h"

// For a file that includes <hwy/foreach_target.h> after this one.
#if defined(__x86_64__)
// The choice below never takes these, so they need no build; a host without AVX2 runs plain loops.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4)
#define PACKSIM_DISPATCH(function)                                    \
  (instructions() >= Instructions::avx512 ? HWY_CHOOSE_AVX3(function) \
   : instructions() >= Instructions::avx2 ? HWY_CHOOSE_AVX2(function) \
                                          : &HWY_STATIC_DISPATCH(function))
#define HWY_COMPILE_ALL_ATTAINABLE
#else
#define HWY_COMPILE_ONLY_STATIC
#define PACKSIM_DISPATCH(function) HWY_STATIC_DISPATCH(function)
#endif
