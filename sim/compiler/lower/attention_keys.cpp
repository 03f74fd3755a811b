#include "sim/compiler/lower/attention_keys.h"

#include "sim/compiler/emit/arithmetic.h"

namespace packsim {

View attention_view(const AttentionShape& shape, const Layout& layout, OperandId id, bool of_keys) {
  const Index tokens = (of_keys ? shape.stored_keys() : shape.query_batch()).rows();
  const Index sharers = of_keys ? 1 : shape.sharers();
  const Index size = shape.head_size();
  return layout.strided(id, {tokens, sharers, shape.heads(), size},
                        {shape.heads() * sharers * size, size, sharers * size, 1});
}

AttentionOperand AttentionKeys::use(const Request& request) {
  const Held& held = find(request);
  last_bank_ = held.bytes.first / c_.config().bank_bytes(Buffer::weight);
  const Operand& operand = c_.input(static_cast<std::size_t>(request.input));
  const AttentionOperand all{source_of(operand, {Buffer::weight, held.bytes.first}), held.strides};
  return all.from_token(box_of(request, request.keys).origin[0] - held.box.origin[0]);
}

Box AttentionKeys::box_of(const Request& request, Range keys) const {
  const AttentionTile& tile = request.tile;
  const Ragged& batch = blocks_.shape().stored_keys();
  const Index first = batch.slot(tile.sequences.first).first + keys.first;
  const Index tokens =
      tile.sequences.count > 1 ? batch.slot(tile.sequences.end() - 1).end() - first : keys.count;
  return {.origin = {first, 0, tile.heads.first, request.columns.first},
          .extent = {tokens, 1, tile.heads.count, request.columns.count}};
}

Address AttentionKeys::address_for(const Request& request) const {
  const AttentionBuffers& buffers = blocks_.buffers();
  const AttentionTile& tile = request.tile;
  const bool values = request.input == AttentionInput::v;
  switch (tile.block.room) {
    case KeyRoom::side_by_side: return buffers.keys(tile.task_turn, values ? 1 : 0, 2);
    case KeyRoom::thirds: return buffers.keys(last_bank_ + 1, values ? 2 : request.third, 3);
    case KeyRoom::whole_banks: break;
  }
  return buffers.keys(last_bank_ + 1, 0, 1);
}

const AttentionKeys::Held& AttentionKeys::find(const Request& request) {
  const Box wanted = box_of(request, request.keys);
  for (const Held& held : held_) {
    const Box& box = held.box;
    if (held.input == request.input && box.origin[0] <= wanted.origin[0] &&
        wanted.last(0) <= box.last(0) && box.origin[2] == wanted.origin[2] &&
        box.extent[2] == wanted.extent[2] && box.origin[3] == wanted.origin[3])
      return held;
  }

  // Later tiles of the task may need more keys than this one.
  const AttentionBlock& block = request.tile.block;
  const Box box = block.one_fetch() ? box_of(request, {0, block.keys}) : wanted;
  const AttentionStrides strides = blocks_.buffers().strides(request.input, box.extent);
  const Range bytes{address_for(request), span_of(box.extent, strides.dims(), 1)};
  const OperandId id = c_.step.inputs[static_cast<std::size_t>(request.input)];
  c_.emitter.emit(first_engine_,
                  Transfer{.view = attention_view(blocks_.shape(), c_.layout, id, true),
                           .box = box,
                           .block = {Buffer::weight, bytes.first},
                           .copies = static_cast<int>(blocks_.mapping().team_size),
                           .strides = strides.dims()});
  std::erase_if(held_, [&](const Held& held) { return held.bytes.within(bytes).count > 0; });
  return held_.emplace_back(Held{request.input, box, bytes, strides});
}

}  // namespace packsim
