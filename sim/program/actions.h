// What the hardware can be told to do. Every action covers a whole block. Blocks in a buffer lie
// last axis fastest, and are dense unless a pitch says otherwise. An Address without a buffer is in
// the accumulators.
#pragma once

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "models/tensor/exponential.h"
#include "models/tensor/int4.h"
#include "models/tensor/logarithm.h"
#include "models/tensor/normalisation.h"
#include "models/tensor/sampling.h"
#include "models/tensor/slide.h"
#include "models/tensor/triangle.h"
#include "sim/arch/config.h"
#include "sim/program/view.h"

namespace packsim {

struct Place {
  Buffer buffer = Buffer::accumulator;
  Address address = 0;
};

// Stored values in a buffer, whose zero point is subtracted as they are read.
struct Source {
  Place place;
  Type type = Type::int8;
  std::int32_t zero_point = 0;
};

// ---- DMA and transposer ----

// Moves a box of a tensor to or from a block in a buffer, changing its unfolding on the way.
struct Transfer {
  enum class Route {
    load,      // DRAM to `block`
    store,     // `block` to DRAM
    forward,   // `block` to the input buffer, which `view` then describes
    prefetch,  // DRAM to the shared buffer: consecutive bytes, and no `block`
  };
  Route route = Route::load;
  View view;
  Box box;
  Place block;
  // A load is fetched once for this many engines: its own, and those at these intervals after it.
  int copies = 1;
  int engine_interval = 1;
  Dims strides{};  // of the block, in bytes; all 0 if it is dense
  // Set if the shared buffer holds the tensor in DRAM's place, this far from its address there.
  std::optional<Bytes> shared_offset;
  // From one byte of an element to its next, in the block. More than 1 parts them into planes.
  Bytes plane = 1;

  Bytes bytes() const { return volume(box.extent) * view.element; }
  Dims block_strides() const { return or_dense(strides, box.extent, view.element); }
};

// ---- Engine ----

// The outputs of a block.
struct Patch {
  Index images = 1;
  Index rows = 1;
  Index columns = 1;

  Index positions() const { return images * rows * columns; }
};

// Windows over a block [images][rows.input][columns.input][pitch], of which `groups * channels`
// channels take part. Whatever lies outside the block is padding.
struct Windows {
  Index images = 1;
  Slide rows;
  Slide columns;
  Index groups = 1;
  Index channels = 1;  // of one group
  Index pitch = 1;
  Index line_pitch = 0;  // between two rows of the block; 0 if they follow each other

  Index line() const { return line_pitch != 0 ? line_pitch : columns.input * pitch; }
  Patch patch() const { return {images, rows.output, columns.output}; }
  Index positions() const { return patch().positions(); }
  Index taps() const { return rows.kernel * columns.kernel; }
  bool operator==(const Windows&) const = default;
};

// Of a matrix product: the axis that forms a matrix of pairs with the positions.
enum class Axis { filters, channels };

// sums[position][group][filter] (+)= input * weights[kernel y][kernel x][channel][group][filter],
// modulo 2^32. A matrix product is the case of one row and a 1x1 kernel.
struct Product {
  // In elements, for a product on a part of a block; 0 where it is dense.
  struct Strides {
    Index row = 0;  // between two channels' weights, or two positions' sums
    Index group = 0;
  };
  // In elements, for weights that lie [group][filter][kernel y][kernel x][channel] instead.
  struct ByFilter {
    Index tap = 0;
    Index filter = 0;
    Index group = 0;
  };
  // Over the channels, inputs outside it count as 0. Over the filters, sums outside it are left
  // undefined. Either way the engine skips the issues of a pass that miss it.
  struct Mask {
    Axis axis = Axis::channels;
    Diagonal diagonal;
  };
  // For the counters: the positions are tokens, and so is `axis` if set. Of one group's tokens, or
  // pairs of them, `real` are present and unmasked.
  struct Tokens {
    std::optional<Axis> axis;
    Index real = 0;
  };

  Windows windows;
  Index filters = 1;  // of one group
  Source input;
  Source weights;
  // In the weight buffer: a stored zero point for each filter, in place of the weights' one.
  std::optional<Address> zero_points;
  Address sums = 0;
  bool accumulate = false;
  bool filter_lanes = true;          // the lanes take filters; otherwise neighbouring positions
  bool fused_groups = false;         // filter lanes run on into the next group, with its inputs
  Index winograd_tile = 0;           // 0 for direct
  bool weights_transformed = false;  // they are int16, with Winograd's points in the kernel's place
  Strides weight_strides;
  // In elements, between two taps, for weights that lie [channel][kernel y][kernel
  // x][group][filter].
  Index weight_tap = 0;
  Strides sum_strides;
  std::optional<ByFilter> by_filter;
  std::optional<Mask> mask;
  std::optional<Tokens> tokens;

  // Of int4 weights, and otherwise 0. Wherever the above speak of a weight's channel, they then
  // mean one of the bytes that models/tensor/int4.h packs a filter's channels into.
  Index weight_group = 0;

  // An int16 input is two passes over the same weights. The first half of the images are its low
  // bytes, and the second half its high ones. Each half has sums of its own.
  bool has_planes() const { return input.type == Type::int16; }
  Source plane_values(bool high) const {
    if (high) return {input.place, Type::int8, input.zero_point >> 8};
    return {input.place, Type::uint8, input.zero_point & 255};
  }
  // One of those halves, as a product of 8 bits.
  Product plane(bool high) const {
    Product half = *this;
    half.windows.images /= 2;
    half.input = plane_values(high);
    if (!high) return half;
    half.input.place.address += half.windows.images * windows.rows.input * windows.line();
    half.sums += 4 * half.windows.positions() * resolved(sum_strides).row;
    return half;
  }

  Index weight_channels() const {
    return weight_group != 0 ? int4_bytes(windows.channels, weight_group) : windows.channels;
  }
  Bytes weight_size() const { return weights_transformed ? 2 : 1; }
  // Of one filter and one channel.
  Index kernel_elements() const {
    return weights_transformed ? (winograd_tile + 2) * (winograd_tile + 2) : windows.taps();
  }
  Bytes kernel_bytes() const { return kernel_elements() * weight_size(); }
  Strides resolved(const Strides& given) const {
    return given.row != 0 ? given : Strides{windows.groups * filters, filters};
  }
  // From the first element of `rows` rows to the last.
  Index span(const Strides& given, Index rows) const {
    const Strides s = resolved(given);
    return (rows - 1) * s.row + (windows.groups - 1) * s.group + filters;
  }
  // Of a product with a mask.
  Triangle triangle() const {
    const Mask& m = mask.value();
    return {windows.positions(), m.axis == Axis::filters ? filters : windows.channels, m.diagonal};
  }
};

// Products that follow each other through the engine as one: each one's first weights load behind
// the issues of the one before, and only the last drains. None accumulates into another's sums.
struct Bundle {
  std::vector<Product> products;
};

// ---- Vector unit ----

// results[row][column] = finish(sums + bias[column], multipliers[column] or else to_output)
struct Requantise {
  Index rows = 1;
  Index columns = 1;
  Address sums = 0;
  std::optional<Address> bias;
  std::optional<Address> multipliers;
  Multiplier to_output;
  OutputStage finish;
  Address results = 0;
  // The elements between two rows; 0 for `columns`.
  Index sum_pitch = 0;
  Index result_pitch = 0;
  bool scales_int32 = false;  // or else int32 is the sum with its bias, and has no multipliers
  // For an int16 input: as many rows again follow, with the sums of its high bytes. Each counts 256
  // times, and the total is exact.
  bool planes = false;

  bool keeps_sums() const { return finish.type == Type::int32 && !scales_int32; }
  Index sum_rows() const { return planes ? 2 * rows : rows; }
  Index sum_row() const { return sum_pitch != 0 ? sum_pitch : columns; }
  Index result_row() const { return result_pitch != 0 ? result_pitch : columns; }
};

// Copies a function's entries into the table of every lane, where they stay for later commands.
struct LoadTable {
  Address entries = 0;
};

// results = finish(a), or finish of a function of a and b. An operand's axis of extent 1 is
// broadcast. Operands and results have 8, 16 or 32 bits.
struct Combine {
  enum class Kind {
    fill,     // has no operand: finish(0)
    rescale,  // has one
    add,      // of 8 bits only
    multiply,
    divide,
    rotate,  // axis 2 has the pair of a, and the cosine and sine of b
    // These bring their operands to one unit by `alignment`.
    wide_add,
    subtract,
    maximum,
    minimum,
    prelu,
  };
  Kind kind = Kind::rescale;
  Dims extent{};
  std::array<Source, 2> operands;
  std::array<Dims, 2> extents{};
  Addition scales;  // the other kinds use only its `to_output`
  Alignment alignment;
  std::optional<Diagonal> diagonal;  // on the last two axes; the results outside it are finish(0)
  OutputStage finish;
  Address results = 0;

  int operand_count() const { return kind == Kind::fill ? 0 : kind == Kind::rescale ? 1 : 2; }
  bool reads_wide() const { return is_wide(operands[0].type) || is_wide(operands[1].type); }
};

// A multiplication and then an addition in one pass, on a lane's two multipliers. The second
// operand of each has an entry for each column, which the lanes load into the tables that a norm
// uses. The product is rounded to 8 bits on its way, so the values are those of the two commands.
struct GainAndBias {
  Combine gain;  // has no table or GELU
  Combine bias;  // its first operand is the results of `gain`, and its own take their place
};

// Each result is the nearest element of a block [y][x][channel], or a blend of four.
struct Resample {
  Source input;
  Box from;  // the input block and the results, in their whole maps
  Box to;
  std::array<Sampling, 2> samplings;  // of the rows, and of the columns
  Multiplier to_output;
  OutputStage finish;
  Address results = 0;

  Index taps() const { return samplings[0].linear ? 4 : 1; }
};

// A local response norm of `channels` at each position of a block [position][held]. The block also
// holds their neighbours, as far as there are any.
struct LocalResponse {
  Source input;
  Index positions = 1;
  Index held = 1;
  Range channels;
  Range window;  // from an element's own channel
  ResponseDamping damping;
  OutputStage finish;
  Address results = 0;
};

// The maximum or mean of each window, with every channel a group. A window too large for a bank
// comes in parts, and `partial` then carries its int32 state from the first to the last. The input
// may be int16, and the windows' pitches count bytes.
struct PoolWindows {
  Windows windows;
  Source input;
  bool average = false;
  bool first = true;
  bool last = true;
  Address partial = 0;
  std::array<Slide, 2> divisor;  // the mean divides by the elements that these slides hold
  Address results = 0;
  Index planes = 1;  // and by this too, for a window with a depth

  // For a mean whose results have another scale than the input.
  struct Rescaling {
    Multiplier to_output;
    OutputStage finish;
  };
  std::optional<Rescaling> rescaling;

  Type result_type() const { return rescaling ? rescaling->finish.type : input.type; }
};

// Row operations keep two int64 a row in `state`, so a long row may come in parts.
struct Rows {
  static constexpr Bytes kStateBytes = 16;
  Source source;
  Index rows = 1;
  Index columns = 1;
  Address state = 0;

  // For attention, where a query has a row for each head. Columns beyond the diagonal are skipped;
  // those of absent tokens take their time, and count for nothing.
  Index heads = 1;
  std::optional<Diagonal> diagonal;
  Index absent = 0;

  Index visited(Index row) const {
    return diagonal ? Triangle(rows / heads, columns, *diagonal).columns_of({row / heads, 1}).count
                    : columns;
  }
  Index elements() const {
    return diagonal ? heads * static_cast<Index>(Triangle(rows / heads, columns, *diagonal).count())
                    : rows * columns;
  }
};
// state = (maximum so far, 0 or else its column)
struct RowMaximum : Rows {
  bool first = true;
  bool smallest = false;              // the minimum instead
  std::optional<Index> first_column;  // of this part, if the column is wanted
  bool last_of_equals = false;
};
// Adds each element's exponential to the state. With `weights`, the exponentials are attention's
// 8-bit ones, and are also written there.
struct RowExponentials : Rows {
  Exponential exponential;
  std::optional<Address> weights;
};
// results = finish(element, or else its exponential, over the state's total)
struct RowShares : Rows {
  std::optional<Exponential> exponential;
  Multiplier to_output;
  OutputStage finish;
  Address results = 0;
  bool logarithms = false;  // of the shares instead
};
// state = (sum, sum of squares) so far
struct RowMoments : Rows {
  bool first = true;
  bool centred = true;      // otherwise the sum stays 0, so that a row is normalised about 0
  bool magnitudes = false;  // the sum is of those
  // For a norm of int32, whose squares pass 64 bits. They take 16 of the sum's.
  bool long_squares = false;
};
struct RowNormalise : Rows {
  Normalisation normalisation;
  std::optional<Source> weights;
  std::optional<Source> bias;
  OutputStage finish;
  Address results = 0;
  // All rows share a weight and a bias for each column. With this, each row has its own instead:
  // one for each run of so many columns.
  std::optional<Index> run;

  Index parameters() const { return run ? rows * (columns / *run) : columns; }
};

// One result for each row, from its state. An index is stored as it is.
struct RowResults {
  enum class Of { first, second, root_of_second, index };
  static constexpr int kRootBits = 8;  // after the point

  Index rows = 1;
  Address state = 0;
  Of of = Of::first;
  Multiplier to_output;
  OutputStage finish;
  Address results = 0;
};

// results[i] = carry + the first i values, for i up to `count`, all int32. The last is carried on.
struct RunningSum {
  Index count = 1;
  bool first = true;  // the carry is 0
  Address carry = 0;
  Address values = 0;
  Address results = 0;
};

// results = the rows of these elements of a triangle, and then their columns
struct Enumerate {
  Triangle triangle;
  Range elements;
  Type type = Type::int64;
  Address results = 0;
};

using Action =
    std::variant<Transfer, Product, Bundle, Requantise, LoadTable, Combine, Resample, LocalResponse,
                 PoolWindows, RowMaximum, RowExponentials, RowShares, RowMoments, RowNormalise,
                 RowResults, RunningSum, Enumerate, GainAndBias>;

// The requantiser runs these, and the lanes all else of the vector unit's. Null for any other
// action.
inline const Requantise* plain_requantisation(const Action& action) {
  const auto* r = std::get_if<Requantise>(&action);
  return r != nullptr && !r->finish.gelu && !r->finish.table ? r : nullptr;
}

// Empty unless the action is the engine's.
inline std::span<const Product> products_of(const Action& action) {
  if (const auto* bundle = std::get_if<Bundle>(&action)) return bundle->products;
  const auto* product = std::get_if<Product>(&action);
  return {product, product != nullptr ? 1U : 0U};
}

}  // namespace packsim
