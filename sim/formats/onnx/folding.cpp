#include "sim/formats/onnx/folding.h"

#include <cmath>
#include <numeric>

#include "models/tensor/axes.h"
#include "models/tensor/triangle.h"
#include "sim/formats/onnx/attributes.h"

namespace packsim::onnx_import {
namespace {

// Sets the input's coordinates for those of a result.
using Picker = std::function<void(const Shape& at, Shape& from)>;

// Outside the input lies `padding`.
Numbers picked(const Value& input, const Shape& shape, const Picker& source,
               std::optional<double> padding = {}) {
  const Numbers numbers = input.numbers();
  const Shape& own = input.shape.value();
  Numbers all(element_count(shape));
  Shape at(shape.size());
  Shape from(own.size());
  for (double& number : all) {
    source(at, from);
    Index index = 0;
    bool inside = true;
    for (std::size_t a = 0; a < own.size() && inside; ++a) {
      inside = from[a] >= 0 && from[a] < own[a];
      index = index * own[a] + from[a];
    }
    number = inside ? numbers[index] : padding.value();
    for (std::size_t a = at.size(); a-- > 0 && ++at[a] == shape[a];) at[a] = 0;
  }
  return all;
}

Maker picking(const Folding& f, const Picker& source, std::optional<double> padding = {}) {
  return [input = f.inputs.at(0), shape = f.shape(), source, padding] {
    return picked(input, shape, source, padding);
  };
}

Numbers expanded(const Value& value, const Shape& shape) {
  const Shape& own = value.shape.value();
  if (own == shape) return value.numbers();
  require(own.size() <= shape.size());
  return picked(value, shape, [&](const Shape& at, Shape& from) {
    for (std::size_t a = 0; a < own.size(); ++a)
      from[a] = own[a] == 1 ? 0 : at[a + at.size() - own.size()];
  });
}

Index index_within(double number, Index length) {
  const Index index = to_index(number);
  if (index < -length || index >= length) throw Unsupported("it has an index beyond its axis");
  return index < 0 ? index + length : index;
}

// The stretches of a tensor that the rows of `indices` name by their first coordinates.
std::vector<Range> addressed_runs(const Value& tensor, const Value& indices) {
  const Shape& shape = tensor.shape.value();
  const Index depth = indices.shape.value().at(indices.shape.value().size() - 1);
  require(depth >= 1);
  const Index run = count_between(shape, depth, shape.size());
  const Numbers numbers = indices.numbers();
  std::vector<Range> runs;
  for (Index first = 0; first < std::ssize(numbers); first += depth) {
    Index place = 0;
    for (Index a = 0; a < depth; ++a)
      place = place * shape[a] + index_within(numbers[first + a], shape[a]);
    runs.push_back({place * run, run});
  }
  return runs;
}

Numbers resampled(const Numbers& input, const Shape& shape, std::size_t axis,
                  const Resizing& resizing) {
  constexpr Index kLargest = Index{1} << 25;
  const Index inner = count_between(shape, axis + 1, shape.size());
  const Index outputs = resizing.sizes[axis];
  if (std::ssize(input) / shape[axis] * outputs > kLargest) throw Unsupported(kTooLargeToFold);
  Resize resize = resizing.op;
  resize.factors = {1, resizing.factors[axis]};
  const Sampling sampling = resize.samplings({1, 1, 1, shape[axis]}, {1, 1, 1, outputs})[1];
  Numbers all;
  for (Index first = 0; first < std::ssize(input); first += shape[axis] * inner) {
    for (Index o = 0; o < outputs; ++o) {
      const auto [a, b, weight] = sampling.at(o);
      for (Index i = first; i < first + inner; ++i)
        all.push_back(std::lerp(input[i + a * inner], input[i + b * inner],
                                std::ldexp(weight, -Sampling::kWeightBits)));
    }
  }
  return all;
}

double reduced_row(const std::string& type, const Numbers& row) {
  double result = type == "ReduceProd"  ? 1
                  : type == "ReduceMax" ? -INFINITY
                  : type == "ReduceMin" ? INFINITY
                                        : 0;
  for (const double x : row) {
    if (type == "ReduceMax") {
      result = std::max(result, x);
    } else if (type == "ReduceMin") {
      result = std::min(result, x);
    } else if (type == "ReduceProd") {
      result *= x;
    } else {
      result += type == "ReduceL1"                                ? std::abs(x)
                : type == "ReduceL2" || type == "ReduceSumSquare" ? x * x
                                                                  : x;
    }
  }
  if (type == "ReduceMean") return result / to_real(std::ssize(row));
  return type == "ReduceL2" ? std::sqrt(result) : result;
}

Value for_each_of_a_block(const Value& by_block, const Op& quantiser, const Shape& shape) {
  const std::size_t axis = resolve_axis(quantiser.integer("axis", 1), shape.size());
  Value each = by_block;
  each.shape = shape;
  each.numbers = [by_block, shape, axis, size = quantiser.integer("block_size", 0)] {
    const Numbers blocks = by_block.numbers();
    const Index inner = count_between(shape, axis + 1, shape.size());
    Numbers all(element_count(shape));
    for (Index i = 0; i < std::ssize(all); ++i) {
      const Index line = i / inner;
      const Index block =
          line / shape[axis] * ceil_div(shape[axis], size) + line % shape[axis] / size;
      all[i] = blocks.at(block * inner + i % inner);
    }
    return all;
  };
  return each;
}

}  // namespace

// A scale and a zero point lie along one axis, or have blocks along it.
Maker fold::elements(const Folding& f, ScalarRule rule) {
  std::vector<Value> inputs = f.inputs;
  for (std::size_t i = 1; i < inputs.size() && f.op.is({"QuantizeLinear", "DequantizeLinear"});
       ++i) {
    if (!inputs[i].numbers) continue;
    if (f.op.flag("block_size")) {
      inputs[i] = for_each_of_a_block(inputs[i], f.op, f.shape());
      continue;
    }
    const Index count = inputs[i].count();
    Shape along(f.shape().size(), 1);
    if (count > 1) along[resolve_axis(f.op.integer("axis", 1), along.size())] = count;
    inputs[i].shape = along;
  }
  return [inputs, rule, op = f.op, shape = f.shape(), result = f.result().element] {
    std::vector<Numbers> operands;
    operands.reserve(inputs.size());
    for (const Value& input : inputs)
      operands.push_back(!input.numbers       ? Numbers()
                         : input.count() == 1 ? input.numbers()
                                              : expanded(input, shape));
    return on_each(rule, op, result, operands, element_count(shape));
  };
}

Maker fold::same_numbers(const Folding& f) { return f.inputs.at(0).numbers; }

Maker fold::expand(const Folding& f) {
  return [input = f.inputs.at(0), shape = f.shape()] { return expanded(input, shape); };
}

Maker fold::tile(const Folding& f) {
  return picking(f, [own = f.inputs.at(0).shape.value()](const Shape& at, Shape& from) {
    for (std::size_t a = 0; a < at.size(); ++a) from[a] = at[a] % own[a];
  });
}

Maker fold::concat(const Folding& f) {
  const std::size_t axis = resolve_axis(f.op.integer("axis", 1), f.shape().size());
  const Index outer = f.result().count() == 0 ? 0 : count_between(f.shape(), 0, axis);
  return [inputs = f.inputs, outer] {
    std::vector<Numbers> parts;
    parts.reserve(inputs.size());
    for (const Value& input : inputs) parts.push_back(input.numbers());
    Numbers all;
    for (Index o = 0; o < outer; ++o) {
      for (const Numbers& part : parts) {
        const Index run = std::ssize(part) / outer;
        all.insert(all.end(), part.begin() + o * run, part.begin() + (o + 1) * run);
      }
    }
    return all;
  };
}

Maker fold::transpose(const Folding& f) {
  return picking(f, [order = permutation_of(f.op, f.shape().size())](const Shape& at, Shape& from) {
    for (std::size_t a = 0; a < at.size(); ++a) from[order[a]] = at[a];
  });
}

Maker fold::slice(const Folding& f) {
  return picking(f, [cuts = cuts_of(f.graph, f.op)](const Shape& at, Shape& from) {
    for (std::size_t a = 0; a < at.size(); ++a) from[a] = cuts[a].first + at[a] * cuts[a].step;
  });
}

Maker fold::pad(const Folding& f) {
  const Pad pad = pad_of(f.graph, f.op);
  if (pad.mode != Pad::Mode::constant) return {};
  const auto source = [pads = pad.pads](const Shape& at, Shape& from) {
    for (std::size_t a = 0; a < at.size(); ++a) from[a] = at[a] - pads[a];
  };
  return picking(f, source, pad.value);
}

// An axis at a time. A constant of a float model needs no numbers, so any mode will do for it.
Maker fold::resize(const Folding& f) {
  if (resize_mode_is_unsupported(f.op)) {
    if (f.graph.keeps_values()) return {};
    return []() -> Numbers {
      throw Unsupported("it needs a constant that is resized in a mode that packsim lacks");
    };
  }
  return [input = f.inputs.at(0), resizing = resizing_of(f.graph, f.op)] {
    Shape shape = input.shape.value();
    Numbers all = input.numbers();
    for (std::size_t a = 0; a < shape.size() && !all.empty(); ++a) {
      if (!resizing.changes(a, shape)) continue;
      all = resampled(all, shape, a, resizing);
      shape[a] = resizing.sizes[a];
    }
    return all;
  };
}

Maker fold::gather(const Folding& f) {
  const Shape& table = f.inputs.at(0).shape.value();
  const std::size_t axis = resolve_axis(f.op.integer("axis", 0), table.size());
  return [inputs = f.inputs, length = table[axis],
          outer = f.result().count() == 0 ? 0 : count_between(table, 0, axis),
          inner = count_between(table, axis + 1, table.size())] {
    const Numbers entries = inputs.at(0).numbers();
    const Numbers indices = inputs.at(1).numbers();
    Numbers all;
    for (Index o = 0; o < outer; ++o) {
      for (const double index : indices) {
        const auto first = entries.begin() + (o * length + index_within(index, length)) * inner;
        all.insert(all.end(), first, first + inner);
      }
    }
    return all;
  };
}

Maker fold::gather_elements(const Folding& f) {
  const std::size_t axis = resolve_axis(f.op.integer("axis", 0), f.shape().size());
  return [inputs = f.inputs, axis, shape = f.shape()] {
    const Numbers indices = inputs.at(1).numbers();
    Index next = 0;
    return picked(inputs[0], shape, [&](const Shape& at, Shape& from) {
      from = at;
      from[axis] = index_within(indices[next++], inputs[0].shape.value()[axis]);
    });
  };
}

Maker fold::gather_nd(const Folding& f) {
  if (f.op.flag("batch_dims")) return {};
  return [inputs = f.inputs] {
    const Numbers entries = inputs.at(0).numbers();
    Numbers all;
    for (const Range run : addressed_runs(inputs[0], inputs.at(1)))
      all.insert(all.end(), entries.begin() + run.first, entries.begin() + run.end());
    return all;
  };
}

Maker fold::scatter_nd(const Folding& f) {
  f.op.word("reduction", {"none"});
  return [inputs = f.inputs] {
    Numbers all = inputs.at(0).numbers();
    const Numbers updates = inputs.at(2).numbers();
    Index next = 0;
    for (const Range run : addressed_runs(inputs[0], inputs[1])) {
      for (Index i = run.first; i < run.end(); ++i) all[i] = updates.at(next++);
    }
    return all;
  };
}

Maker fold::non_zero(const Folding& f) {
  return [input = f.inputs.at(0), count = f.shape()[1], rank = f.shape()[0]] {
    const Numbers numbers = input.numbers();
    Numbers all(rank * count);
    for (Index i = 0, found = 0; i < std::ssize(numbers); ++i) {
      if (numbers[i] == 0) continue;
      const Shape at = coordinates(input.shape.value(), i);
      for (Index a = 0; a < rank; ++a) all[a * count + found] = to_real(at[a]);
      ++found;
    }
    return all;
  };
}

Maker fold::triangle(const Folding& f) {
  const Shape& shape = f.shape();
  const Diagonal diagonal{f.op.flag("upper", true) ? Side::upper : Side::lower,
                          f.graph.integers(f.op, "k", 1).value_or(Shape{0}).at(0)};
  const Triangle kept(shape.at(shape.size() - 2), shape.back(), diagonal);
  return [input = f.inputs.at(0), kept] {
    Numbers all = input.numbers();
    for (Index i = 0; i < std::ssize(all); ++i) {
      if (!kept.holds(i / kept.columns() % kept.rows(), i % kept.columns())) all[i] = 0;
    }
    return all;
  };
}

Maker fold::reduce(const Folding& f) {
  Shape kept = f.inputs.at(0).shape.value();
  const std::vector<bool> reduced = reduced_axes(f.graph, f.op);
  for (std::size_t a = 0; a < kept.size(); ++a) kept[a] = reduced[a] ? 1 : kept[a];
  return [input = f.inputs[0], kept, type = f.op.type, result = f.result().element] {
    Numbers places(element_count(kept));
    std::iota(places.begin(), places.end(), 0);
    std::vector<Numbers> rows(places.size());
    places = expanded({kept, Element::int64, [&] { return places; }}, input.shape.value());
    const Numbers numbers = input.numbers();
    for (std::size_t i = 0; i < numbers.size(); ++i)
      rows[to_index(places[i])].push_back(numbers[i]);
    Numbers all;
    for (const Numbers& row : rows) all.push_back(as_element(result, reduced_row(type, row)));
    return all;
  };
}

Maker fold::running_sum(const Folding& f) {
  const Shape& shape = f.shape();
  const std::size_t axis =
      resolve_axis(f.graph.integers(f.op, "axis", 1).value().at(0), shape.size());
  return [input = f.inputs.at(0), length = shape[axis],
          inner = count_between(shape, axis + 1, shape.size()), back = f.op.flag("reverse"),
          exclusive = f.op.flag("exclusive")] {
    Numbers all = input.numbers();
    for (Index row = 0; length > 0 && row < std::ssize(all) / length; ++row) {
      double sum = 0;
      for (Index i = 0; i < length; ++i) {
        double& element =
            all[(row / inner * length + (back ? length - 1 - i : i)) * inner + row % inner];
        sum += element;
        element = exclusive ? sum - element : sum;
      }
    }
    return all;
  };
}

Maker fold::constant(const Folding& f) {
  const Attribute& given = f.op.attributes.begin()->second;
  if (given.tensor.numbers) return given.tensor.numbers;
  return [numbers = given.numbers] { return numbers; };
}

Maker fold::filled(const Folding& f) {
  const auto given = f.op.attributes.find("value");
  const Maker value = given != f.op.attributes.end() ? given->second.tensor.numbers : Maker();
  return [value, count = f.result().count()] { return Numbers(count, value ? value().at(0) : 0); };
}

Maker fold::range(const Folding& f) {
  const double start = f.inputs.at(0).numbers().at(0);
  const double step = f.inputs.at(2).numbers().at(0);
  return [start, step, count = f.shape()[0]] {
    Numbers all(count);
    for (Index i = 0; i < count; ++i) all[i] = start + to_real(i) * step;
    return all;
  };
}

Maker fold::shape(const Folding& f) {
  const Shape& whole = f.inputs.at(0).shape.value();
  const auto first =
      whole.begin() +
      cut_axis(std::ssize(whole), f.op.integer("start", 0), std::ssize(whole), 1).first;
  return [sizes = Numbers(first, first + f.shape()[0])] { return sizes; };
}

Maker fold::size(const Folding& f) {
  return [count = to_real(f.inputs.at(0).count())] { return Numbers{count}; };
}

}  // namespace packsim::onnx_import
