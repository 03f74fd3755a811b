#include "sim/program/footprint.h"

#include "sim/program/walk.h"

namespace packsim {
namespace {

class Survey {
 public:
  explicit Survey(const Config& config) : config_(config) {}
  const Footprint& footprint() const { return footprint_; }

  // An action that has no overload here does not compile.
  template <class Other>
  void operator()(const Other&) = delete;

  void operator()(const Transfer& t) {
    if (t.route == Transfer::Route::prefetch) return;
    const Bytes span = span_of(t.box.extent, t.block_strides(), 1 + (t.view.element - 1) * t.plane);
    if (t.route == Transfer::Route::load) return footprint_.add({t.block, span, 0, t.bytes()});
    footprint_.add({t.block, span, t.bytes()});
    if (t.route == Transfer::Route::store) return;
    Address first = t.view.base;
    Address last = t.view.base;
    for (int axis = 0; axis < 4; ++axis) {
      first += t.box.origin[axis] * t.view.stride[axis];
      last += t.box.last(axis) * t.view.stride[axis];
    }
    footprint_.add({{Buffer::input, first}, last + t.view.element - first, 0, t.bytes()});
  }

  void operator()(const Product& p) {
    for (const Access& access : accesses_of(p)) footprint_.add(access);
    if (p.zero_points) read({Buffer::weight, *p.zero_points}, p.windows.groups * p.filters);
  }

  // The products of a bundle lie side by side, so each buffer has one access over them all.
  void operator()(const Bundle& bundle) {
    std::array<Access, 3> all = accesses_of(bundle.products[0]);
    for (const Product& p : std::span(bundle.products).subspan(1)) {
      for (Access* hull = all.data(); const Access& part : accesses_of(p)) {
        const Address end =
            std::max(hull->place.address + hull->span, part.place.address + part.span);
        hull->place.address = std::min(hull->place.address, part.place.address);
        hull->span = end - hull->place.address;
        hull->read += part.read;
        hull++->written += part.written;
      }
    }
    for (const Access& access : all) footprint_.add(access);
  }

  void operator()(const Requantise& r) {
    const auto span = [&](Index rows, Index row) { return (rows - 1) * row + r.columns; };
    const Bytes size = size_of(r.finish.type);
    footprint_.add(
        {{.address = r.sums}, 4 * span(r.sum_rows(), r.sum_row()), 4 * r.sum_rows() * r.columns});
    if (r.bias) read({.address = *r.bias}, 4 * r.columns);
    if (r.multipliers) read({.address = *r.multipliers}, Bytes{sizeof(Multiplier)} * r.columns);
    footprint_.add({{.address = r.results},
                    size * span(r.rows, r.result_row()),
                    0,
                    size * r.rows * r.columns});
  }

  void operator()(const LoadTable& t) { read({.address = t.entries}, sizeof(TableEntries)); }

  void operator()(const Combine& c) {
    for (int side = 0; side < c.operand_count(); ++side)
      read(c.operands[side].place, volume(c.extents[side]) * size_of(c.operands[side].type));
    write({.address = c.results}, volume(c.extent) * size_of(c.finish.type));
  }

  void operator()(const GainAndBias& both) {
    (*this)(both.gain);
    read(both.bias.operands[1].place, volume(both.bias.extents[1]));
  }

  void operator()(const Resample& r) {
    footprint_.add({r.input.place, volume(r.from.extent), volume(r.to.extent) * r.taps()});
    write({.address = r.results}, volume(r.to.extent));
  }

  void operator()(const LocalResponse& l) {
    const Index results = l.positions * l.channels.count;
    footprint_.add({l.input.place, l.positions * l.held, results * (l.window.count + 1)});
    write({.address = l.results}, results);
  }

  void operator()(const PoolWindows& p) {
    const Index outputs = p.windows.positions() * p.windows.groups;
    const Bytes size = size_of(p.input.type);
    footprint_.add({p.input.place, input_span(p.windows, size), size * outputs * p.windows.taps()});
    if (!p.first) read({.address = p.partial}, 4 * outputs);
    if (!p.last) write({.address = p.partial}, 4 * outputs);
    if (p.last) write({.address = p.results}, size_of(p.result_type()) * outputs);
  }

  void operator()(const RowMaximum& r) { update_rows(r); }
  void operator()(const RowMoments& r) { update_rows(r); }
  void operator()(const RowExponentials& r) {
    update_rows(r);
    if (r.weights) footprint_.add({{.address = *r.weights}, r.rows * r.columns, 0, r.elements()});
  }
  void operator()(const RowShares& r) { map_rows(r, r.results, r.finish.type); }
  void operator()(const RowNormalise& r) {
    map_rows(r, r.results, r.finish.type);
    if (r.weights) read(r.weights->place, size_of(r.weights->type) * r.parameters());
    if (r.bias) read(r.bias->place, 4 * r.parameters());
  }

  void operator()(const RowResults& r) {
    read({.address = r.state}, r.rows * Rows::kStateBytes);
    write({.address = r.results}, r.rows * size_of(r.finish.type));
  }

  void operator()(const RunningSum& r) {
    read({.address = r.values}, 4 * r.count);
    footprint_.add({{.address = r.carry}, 4, 4, 4});
    write({.address = r.results}, 4 * (r.count + 1));
  }
  void operator()(const Enumerate& e) {
    write({.address = e.results}, 2 * e.elements.count * size_of(e.type));
  }

 private:
  std::array<Access, 3> accesses_of(const Product& p) const {
    const Windows& w = p.windows;
    const Schedule s = schedule_of(config_, p);
    const Patch patch = w.patch();
    const Index issued = issue_count(p, s);
    const auto walked = [&](Bytes bytes) {
      return p.mask ? static_cast<Bytes>(Wide{bytes} * issued / (s.passes(patch) * s.issues(patch)))
                    : bytes;
    };
    const Bytes weights = p.kernel_bytes() * p.weight_channels() * w.groups * p.filters;
    const Bytes sums = 4 * w.positions() * w.groups * p.filters;
    return {{{p.input.place, input_span(w), walked(input_traffic(config_, p, s))},
             {p.weights.place, weight_span(p), weights * s.position_sets(patch)},
             {{.address = p.sums},
              4 * p.span(p.sum_strides, w.positions()),
              walked(sums * (s.reduction_passes - (p.accumulate ? 0 : 1))),
              walked(sums * s.reduction_passes)}}};
  }
  static Bytes input_span(const Windows& w, Bytes element = 1) {
    return span_of({1, w.images * w.rows.input, w.columns.input, element * w.groups * w.channels},
                   {0, w.line(), w.pitch, 1}, 1);
  }
  static Bytes weight_span(const Product& p) {
    const Windows& w = p.windows;
    if (p.weight_tap != 0)
      return p.span(p.weight_strides, p.weight_channels()) + (w.taps() - 1) * p.weight_tap;
    if (!p.by_filter) return p.span(p.weight_strides, p.kernel_bytes() * p.weight_channels());
    const auto [tap, filter, group] = *p.by_filter;
    return p.weight_size() *
           span_of({w.groups, p.filters, p.kernel_elements(), p.weight_channels()},
                   {group, filter, tap, 1}, 1);
  }
  void read(Place place, Bytes bytes) { footprint_.add({place, bytes, bytes, 0}); }
  void write(Place place, Bytes bytes) { footprint_.add({place, bytes, 0, bytes}); }

  void update_rows(const Rows& r) {
    const Bytes element = size_of(r.source.type);
    footprint_.add({r.source.place, r.rows * r.columns * element, r.elements() * element});
    const Bytes state = r.rows * Rows::kStateBytes;
    footprint_.add({{.address = r.state}, state, state, state});
  }
  void map_rows(const Rows& r, Address results, Type type) {
    read(r.source.place, r.rows * r.columns * size_of(r.source.type));
    read({.address = r.state}, r.rows * Rows::kStateBytes);
    write({.address = results}, r.rows * r.columns * size_of(type));
  }

  const Config& config_;
  Footprint footprint_;
};

}  // namespace

Footprint footprint_of(const Config& config, const Action& action) {
  Survey survey(config);
  std::visit(survey, action);
  return survey.footprint();
}

}  // namespace packsim
