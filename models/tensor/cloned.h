// Marks a function of plain loops, which the compiler then builds for AVX-512 and AVX2 too, with
// all that it calls. The loader picks one.
#pragma once

#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__clang__) && __GNUC__ >= 12
#define PACKSIM_CLONED \
  [[gnu::flatten, gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define PACKSIM_CLONED
#endif
