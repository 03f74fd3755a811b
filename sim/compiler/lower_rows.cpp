// Softmax and LayerNorm make several passes over each row. Rows that fit a bank are fetched once
// for all passes; a longer row streams through again for each.
#include "sim/compiler/arithmetic.h"
#include "sim/compiler/lowerings.h"

namespace packsim {
namespace {

class RowPasses {
 public:
  RowPasses(const Workload& workload, const Step& step, const Layout& layout, Emitter& emitter)
      : workload_(workload),
        step_(step),
        layout_(layout),
        emitter_(emitter),
        length_(workload.input(step).shape.back()),
        rows_(element_count(workload.input(step).shape) / length_) {
    const Config& config = emitter.config();
    const Bytes inputs = config.bank_bytes(Buffer::input);
    const Bytes results = config.bank_bytes(Buffer::accumulator);
    const Bytes per_column = std::max((step.weights ? 1 : 0) + (step.bias ? 4 : 0), 1);
    block_columns_ = std::min({length_, inputs, results - Rows::kStateBytes,
                               config.bank_bytes(Buffer::weight) / per_column});
    block_rows_ =
        std::min({ceil_div(streaming_block(config, rows_ * length_), length_), rows_,
                  inputs / block_columns_, results / (block_columns_ + Rows::kStateBytes)});
  }

  Index row_blocks() const { return ceil_div(rows_, block_rows_); }
  Index parts() const { return ceil_div(length_, block_columns_); }
  int passes() const { return is_any<Softmax>(step_.op) ? 3 : 2; }

  void emit(Index row_block, int pass, Index part) {
    const auto engine = static_cast<int>(row_block % emitter_.config().engines);
    const Box box{.origin = {0, 0, row_block * block_rows_, part * block_columns_},
                  .extent = {1, 1, std::min(block_rows_, rows_ - row_block * block_rows_),
                             std::min(block_columns_, length_ - part * block_columns_)}};
    const Banks::Use input = emitter_.banks(engine, Buffer::input).use({row_block, part});
    const Place place{Buffer::input, input.address};
    if (input.fetch) {
      emitter_.load(engine, layout_.matrix(step_.inputs[0], rows_, length_), box, place);
    }
    const Address state = emitter_.banks(engine, Buffer::accumulator).use({row_block}).address;
    const Address results = state + block_rows_ * Rows::kStateBytes;
    const Rows rows{source_of(workload_.input(step_), place), box.extent[2], box.extent[3], state};
    if (is_any<Softmax>(step_.op)) {
      emitter_.emit(engine, softmax(rows, pass, part == 0, results));
    } else if (pass == 0) {
      emitter_.emit(engine, RowMoments{rows, part == 0});
    } else {
      normalise(engine, rows, box, results);
    }
    if (pass + 1 == passes()) {
      emitter_.store(engine, results, layout_.matrix(step_.output, rows_, length_), box);
    }
  }

 private:
  double scale(std::optional<OperandId> id) const {
    return id ? workload_.operands[*id].quantization.scale : 1;
  }

  Action softmax(const Rows& rows, int pass, bool first, Address results) const {
    const Exponential exponential(scale(step_.inputs[0]));
    if (pass == 0) return RowMaximum{rows, first};
    if (pass == 1) return RowExponentials{rows, exponential, std::nullopt};
    return RowShares{rows, exponential, Multiplier::of(1 / scale(step_.output)),
                     finish_of(workload_, step_), results};
  }

  void normalise(int engine, const Rows& rows, const Box& box, Address results) {
    const Banks::Use bank = emitter_.banks(engine, Buffer::weight).use({box.origin[3]});
    const auto parameter = [&](std::optional<OperandId> id, Bytes offset) -> std::optional<Source> {
      if (!id) return std::nullopt;
      const Place place{Buffer::weight, bank.address + offset};
      const Box part{.origin = {0, 0, 0, box.origin[3]}, .extent = {1, 1, 1, box.extent[3]}};
      if (bank.fetch) emitter_.load(engine, layout_.matrix(*id, 1, length_), part, place);
      return source_of(workload_.operands[*id], place);
    };
    const Normalisation normalisation(length_, std::get<LayerNorm>(step_.op).epsilon,
                                      {.input = scale(step_.inputs[0]),
                                       .weight = scale(step_.weights),
                                       .bias = scale(step_.bias),
                                       .output = scale(step_.output)});
    emitter_.emit(engine, RowNormalise{rows, normalisation, parameter(step_.weights, 0),
                                       parameter(step_.bias, step_.weights ? block_columns_ : 0),
                                       finish_of(workload_, step_), results});
  }

  const Workload& workload_;
  const Step& step_;
  const Layout& layout_;
  Emitter& emitter_;
  Index length_;
  Index rows_;
  Index block_columns_ = 1;
  Index block_rows_ = 1;
};

}  // namespace

Lowering lower_rows(const Workload& workload, const Step& step, const Layout& layout,
                    Emitter& emitter) {
  RowPasses rows(workload, step, layout, emitter);
  for (Index block = 0; block < rows.row_blocks(); ++block) {
    for (int pass = 0; pass < rows.passes(); ++pass) {
      for (Index part = 0; part < rows.parts(); ++part) {
        rows.emit(block, pass, part);
        co_yield Pause{};
      }
    }
  }
}

}  // namespace packsim
