#include "sim/cosim/scoreboard.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/datapath/kernels.h"

namespace packsim {
namespace {

constexpr Bytes kSumBytes = sizeof(std::int32_t);

// Calls visit(position, group, address) with the address of each first filter's sum.
template <class Visit>
void for_each_row_of_sums(const Product& p, Visit visit) {
  const Product::Strides strides = p.resolved(p.sum_strides);
  for (Index position = 0; position < p.windows.positions(); ++position) {
    for (Index group = 0; group < p.windows.groups; ++group)
      visit(position, group, p.sums + kSumBytes * (position * strides.row + group * strides.group));
  }
}

std::optional<WrongValue> first_wrong_byte(WrongValue::Kind kind, Turn::Space space,
                                           std::span<const Byte> expected, const Byte* found) {
  // Nearly always they are equal, which memcmp finds many times as fast as a search.
  if (std::equal(expected.begin(), expected.end(), found)) return std::nullopt;
  const Address address = std::mismatch(expected.begin(), expected.end(), found).second - found;
  return WrongValue{.kind = kind,
                    .space = space,
                    .address = address,
                    .expected = expected[address],
                    .found = found[address]};
}

Place place_of_piece(const Turn& turn) {
  return turn.target ? Place{*turn.target, turn.piece.near}
                     : Place{turn.source.value(), turn.piece.far};
}

}  // namespace

Scoreboard::Scoreboard(const Config& config, Buffers& buffers, std::unique_ptr<Substitute> watched,
                       Sink sink)
    : config_(config),
      buffers_(buffers),
      watched_(std::move(watched)),
      sink_(std::move(sink)),
      model_(config) {}

void Scoreboard::excuse(const Footprint& footprint) {
  excused_.insert(excused_.end(), footprint.begin(), footprint.end());
}

EngineTime Scoreboard::multiply(std::span<const Product> products) {
  accept_excused_bytes();
  check_unfinished_piece();
  const EngineTime time = watched_->multiply(products);
  for (const Product& product : products) {
    apply(product, model_);
    accept_undefined_sums(product);
  }
  if (std::optional<WrongValue> wrong = compare_buffers(WrongValue::Kind::product)) {
    name_sum(products, *wrong);
    report(*wrong);
  }
  return time;
}

Cycles Scoreboard::requantise(const Requantise& action) {
  accept_excused_bytes();
  check_unfinished_piece();
  const Cycles time = watched_->requantise(action);
  apply(action, model_);
  if (const std::optional<WrongValue> wrong = compare_buffers(WrongValue::Kind::requantisation))
    report(*wrong);
  return time;
}

void Scoreboard::offer(const Turn& turn, Cycles arrival) {
  accept_excused_bytes();
  unfinished_.push_back({turn, {turn.staging, turn.staging + turn.staged_bytes()}});
  watched_->offer(turn, arrival);
}

bool Scoreboard::transpose(Cycles cycle) {
  accept_excused_bytes();
  if (!watched_->transpose(cycle)) return false;
  Offered finished = std::move(unfinished_.front());
  unfinished_.pop_front();
  accept_unfinished_piece();
  check_finished_piece(finished);
  return true;
}

void Scoreboard::accept_excused_bytes() {
  for (const Access& access : excused_)
    std::copy_n(buffers_.at(access.place), access.span, model_.at(access.place));
  excused_.clear();
}

// Outside a mask over the filters any sum is right.
void Scoreboard::accept_undefined_sums(const Product& product) {
  if (!product.mask || product.mask->axis != Axis::filters) return;
  const Triangle triangle = product.triangle();
  for_each_row_of_sums(product, [&](Index position, Index /*group*/, Address row) {
    const Range defined = triangle.columns_of({position, 1});
    for (Index filter = 0; filter < product.filters; ++filter) {
      if (filter < defined.first || filter >= defined.end())
        model_.sums(row)[filter] = buffers_.sums(row)[filter];
    }
  });
}

// The oldest piece may have written any part of its own bytes. They are judged when it ends.
void Scoreboard::accept_unfinished_piece() {
  if (unfinished_.empty()) return;
  const Turn& turn = unfinished_.front().turn;
  if (!turn.target) return;
  Piece in_place = turn.piece;
  in_place.far = in_place.near;
  for (Piece::Axis& axis : in_place.axes) axis.far_stride = axis.near_stride;
  copy_to_near(in_place, turn.side(turn.target, buffers_), turn.side(turn.target, model_));
}

// So that the command that begins is not blamed for the transposer's stray write.
void Scoreboard::check_unfinished_piece() {
  if (unfinished_.empty()) return;
  accept_unfinished_piece();
  if (std::optional<WrongValue> wrong = compare_buffers(WrongValue::Kind::piece)) {
    wrong->piece = place_of_piece(unfinished_.front().turn);
    report(*wrong);
  }
}

void Scoreboard::check_finished_piece(Offered& piece) {
  Turn on_model = piece.turn;
  on_model.staging = piece.staging.data();
  apply(on_model, model_);
  std::optional<WrongValue> wrong = compare_buffers(WrongValue::Kind::piece);
  if (!wrong)
    wrong = first_wrong_byte(WrongValue::Kind::piece, {}, piece.staging, piece.turn.staging);
  if (!wrong) return;
  wrong->piece = place_of_piece(piece.turn);
  report(*wrong);
}

std::optional<WrongValue> Scoreboard::compare_buffers(WrongValue::Kind kind) {
  for (const Buffer buffer : kBuffers) {
    const std::span<const Byte> expected(model_.at({buffer, 0}), config_.buffer_bytes(buffer));
    if (auto wrong = first_wrong_byte(kind, buffer, expected, buffers_.at({buffer, 0})))
      return wrong;
  }
  return std::nullopt;
}

// Widens a wrong byte to the sum that holds it, if there is one.
void Scoreboard::name_sum(std::span<const Product> products, WrongValue& wrong) {
  wrong.meaning = "none of its sums";
  if (wrong.space != Buffer::accumulator) return;
  const Address byte = wrong.address;
  for (std::size_t i = 0; i < products.size(); ++i) {
    for_each_row_of_sums(products[i], [&](Index position, Index group, Address row) {
      const Index filter = (byte - row) / kSumBytes;
      if (byte < row || filter >= products[i].filters) return;
      wrong.address = row + filter * kSumBytes;
      wrong.meaning =
          fmt::format("the sum of position {}, group {}, filter {}", position, group, filter);
      if (products.size() > 1) wrong.meaning += fmt::format(" in product {} of the bundle", i);
      wrong.expected = model_.sums(row)[filter];
      wrong.found = buffers_.sums(row)[filter];
    });
  }
}

// The model goes on from the substitute's values, so that later commands are judged on their own.
void Scoreboard::report(const WrongValue& wrong) {
  sink_(wrong);
  for (const Buffer buffer : kBuffers)
    std::copy_n(buffers_.at({buffer, 0}), config_.buffer_bytes(buffer), model_.at({buffer, 0}));
}

}  // namespace packsim
