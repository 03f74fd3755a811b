// The C interface of a Verilated model that is built at run time and loaded as a shared library.
// Every file of that build includes this first.
#pragma once

#include <cstdio>

// Standard output may be carrying a report.
#define VL_PRINTF(...) std::fprintf(stderr, __VA_ARGS__)

extern "C" {
void* packsim_rtl_create();
void packsim_rtl_destroy(void* model);
// The bits of a port, least significant byte first; null if there is no such port.
void* packsim_rtl_port(void* model, const char* name);
// Settles the logic. False once an assertion has failed.
bool packsim_rtl_evaluate(void* model);
}
