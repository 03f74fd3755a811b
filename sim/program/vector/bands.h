// Cuts the rows of a triangle into bands that one sweep can walk: each row's columns begin and end
// a fixed distance from those of the row before, and all take as many strips.
#pragma once

#include <tuple>

#include "models/tensor/range.h"

namespace packsim {

struct RowColumns {
  Range columns;
  Index walked =
      0;  // from the first of those on; the lanes beyond them take their time, but do nothing
};

struct RowBand {
  Range rows;
  Range columns;  // of its first row
  Index first_step = 0;
  Index count_step = 0;
  Index walked = 0;  // the most of any row
};

template <class ColumnsOf, class Visit>
void for_each_band(Range rows, Index strip, ColumnsOf columns_of, Visit visit) {
  for (Index row = rows.first; row < rows.end();) {
    const RowColumns first = columns_of(row);
    RowBand band{.rows = {row, 1}, .columns = first.columns, .walked = first.walked};
    for (++row; row < rows.end(); ++row, ++band.rows.count) {
      const RowColumns next = columns_of(row);
      const Range moved{next.columns.first - first.columns.first,
                        next.columns.count - first.columns.count};
      const Index steps = band.rows.count;
      if (ceil_div(next.walked, strip) != ceil_div(first.walked, strip) ||
          (steps > 1 && moved != Range{steps * band.first_step, steps * band.count_step}))
        break;
      if (steps == 1)
        std::tie(band.first_step, band.count_step) = std::pair(moved.first, moved.count);
      band.walked = std::max(band.walked, next.walked);
    }
    visit(band);
  }
}

}  // namespace packsim
