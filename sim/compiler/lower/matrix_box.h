// A part of a matrix, along the axes that Layout::matrix gives it.
#pragma once

#include "sim/program/view.h"

namespace packsim {

inline Box matrix_box(Range rows, Range columns) {
  return {.origin = {0, 0, rows.first, columns.first}, .extent = {1, 1, rows.count, columns.count}};
}

// Of its first so many rows.
inline Box columns_box(Index rows, Range columns) { return matrix_box({0, rows}, columns); }

}  // namespace packsim
