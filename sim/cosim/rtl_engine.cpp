#include "sim/cosim/rtl_engine.h"

#include <fmt/core.h>

#include "models/tensor/errors.h"
#include "sim/cosim/gather.h"
#include "sim/cosim/rtl_model.h"

namespace packsim {
namespace {

// One of the engine's two operand channels.
class Channel {
 public:
  Channel(const RtlModel& model, const std::string& name, Index depth)
      : valid_(model.port((name + "_valid_i").c_str())),
        ready_(model.port((name + "_ready_o").c_str())),
        data_(model.port((name + "_data_i").c_str())),
        mask_(model.port((name + "_mask_i").c_str())),
        signed_(model.port((name + "_signed_i").c_str())),
        zero_point_(model.port((name + "_zero_point_i").c_str())),
        offsets_(depth) {
    valid_.set(false);
  }

  void begin(const Source& source, Buffers* buffers, Index beats) {
    signed_.set(source.type == Type::int8);
    zero_point_.set_byte(0, static_cast<Byte>(source.zero_point));
    block_ = buffers != nullptr ? buffers->at(source.place) : nullptr;
    beats_ = beats;
    sent_ = 0;
  }
  Index sent() const { return sent_; }
  bool wants_beat() const { return !valid_.bit() && sent_ < beats_; }
  bool taken() const { return valid_.bit() && ready_.bit(); }
  void advance() {
    ++sent_;
    valid_.set(false);
  }

  std::vector<Index>& offsets() { return offsets_; }
  // Puts the bytes at offsets() on a lane. What is masked out is left as it was.
  void present(Index lane) {
    Index element = lane * std::ssize(offsets_);
    for (const Index offset : offsets_) {
      if (offset != Gather::kNothing && block_ != nullptr) data_.set_byte(element, block_[offset]);
      mask_.set_bit(element++, offset != Gather::kNothing);
    }
    valid_.set(true);
  }

 private:
  Port valid_, ready_, data_, mask_, signed_, zero_point_;
  std::vector<Index> offsets_;
  const Byte* block_ = nullptr;
  Index beats_ = 0;
  Index sent_ = 0;
};

// The accumulator SRAM, which is the machine's buffer.
class Sram {
 public:
  Sram(const RtlModel& model, const EngineConfig& engine, Index ports)
      : engine_(engine),
        read_mask_(model.port("read_mask_o")),
        read_address_(model.port("read_address_o")),
        read_data_(model.port("read_data_i")),
        write_mask_(model.port("write_mask_o")),
        write_address_(model.port("write_address_o")),
        write_data_(model.port("write_data_o")),
        read_(ports * engine.columns()) {}

  void begin(const Product& product, Buffers* buffers) {
    words_ = buffers != nullptr ? buffers->sums(0) : nullptr;
    first_ = product.sums / 4;
    end_ = first_ + product.windows.positions() * product.windows.groups * product.filters;
  }
  // A read sees the words as they were before this edge's write.
  void before_edge() {
    if (words_ == nullptr) return;
    for (Index i = 0; i < std::ssize(read_); ++i) {
      if (read_mask_.bit(i)) read_[i] = word(read_address_, i);
    }
    for (Index i = 0; i < std::ssize(read_); ++i) {
      if (write_mask_.bit(i))
        word(write_address_, i) = static_cast<std::int32_t>(write_data_.word(i));
    }
  }
  void after_edge() const {
    for (Index i = 0; i < std::ssize(read_); ++i) read_data_.set_word(i, read_[i]);
  }

 private:
  std::int32_t& word(const Port& addresses, Index i) {
    const Index address = addresses.word(i / engine_.columns()) + i % engine_.columns();
    if (address < first_ || address >= end_) {
      throw CheckError(fmt::format("the RTL touched accumulator word {}, outside its block {}..{}",
                                   address, first_, end_ - 1));
    }
    return words_[address];
  }

  const EngineConfig& engine_;
  Port read_mask_, read_address_, read_data_, write_mask_, write_address_, write_data_;
  std::vector<std::int32_t> read_;
  std::int32_t* words_ = nullptr;
  Index first_ = 0;
  Index end_ = 0;
};

class RtlEngine final : public PackEngine {
 public:
  RtlEngine(const Config& config, const std::filesystem::path& library)
      : config_(config),
        engine_(config.engine),
        shape_(engine_),
        model_(library),
        weights_(model_, "weight", shape_.weight_bytes),
        inputs_(model_, "input", shape_.input_bytes),
        sram_(model_, engine_, engine_.lanes * shape_.points) {
    command_valid_.set(false);
    model_.port("done_ready_i").set(true);
    model_.port("rst_ni").set(false);
    model_.settle();
    model_.clock_edge();
    model_.port("rst_ni").set(true);
  }

  EngineTime multiply(std::span<const Product> products, Buffers* buffers) override {
    const Product& product = products[0];
    const Schedule schedule = schedule_of(config_, product);
    const Patch patch = product.windows.patch();
    const Index passes = schedule.passes(patch);
    const Index steps = schedule.steps(patch);
    weights_.begin(product.weights, buffers, passes * schedule.weight_beats);
    inputs_.begin(product.input, buffers, passes * steps);
    sram_.begin(product, buffers);
    model_.port("winograd_i").set(product.winograd_tile != 0);
    send_command(schedule, passes, steps);

    Gather weight_walk(engine_, product, schedule);
    Gather input_walk(engine_, product, schedule);
    const Cycles patience = 4 * schedule.time(patch).total() + 1000;
    EngineTime time;
    for (bool done = false; !done;) {
      if (weights_.wants_beat()) present_weights(weight_walk, schedule.weight_beats);
      if (inputs_.wants_beat()) present_inputs(input_walk, steps, product.sums / 4);
      model_.settle();
      ++(draining_.bit()           ? time.fill_drain
         : awaiting_weights_.bit() ? time.weight_load
                                   : time.compute);
      done = done_.bit();
      clock();
      if (time.total() > patience) {
        throw CheckError(
            fmt::format("the RTL hangs: after {} cycles it has taken {} weight beats and {} input "
                        "beats, and is not done",
                        time.total(), weights_.sent(), inputs_.sent()));
      }
    }
    return time;
  }

 private:
  // Its cycle is not counted: in hardware it is the one in which the command before is done.
  void send_command(const Schedule& schedule, Index passes, Index steps) {
    for (const auto& [name, value] : {std::pair{"passes_i", passes},
                                      {"steps_i", steps},
                                      {"weight_beats_i", schedule.weight_beats},
                                      {"input_bytes_i", schedule.beat_bytes[Buffer::input]},
                                      {"weight_bytes_i", schedule.beat_bytes[Buffer::weight]},
                                      {"sum_bytes_i", schedule.beat_bytes[Buffer::accumulator]}}) {
      model_.port(name).set_word(0, value);
    }
    command_valid_.set(true);
    model_.settle();
    if (!model_.port("command_ready_o").bit())
      throw CheckError("the RTL is idle but takes no command");
    clock();
    command_valid_.set(false);
  }

  void present_weights(Gather& walk, Index beats) {
    const Index beat = weights_.sent() % beats;
    if (beat == 0) walk.begin_pass(weights_.sent() / beats);
    for (Index lane = 0; lane < engine_.lanes; ++lane) {
      walk.weights(lane, beats - 1 - beat, weights_.offsets());
      weights_.present(lane);
    }
  }

  void present_inputs(Gather& walk, Index steps, Index first_word) {
    const Index step = inputs_.sent() % steps;
    if (step == 0) walk.begin_pass(inputs_.sent() / steps);
    sum_overwrite_.set(walk.overwrites());
    for (Index lane = 0; lane < engine_.lanes; ++lane) {
      walk.inputs(lane, step, inputs_.offsets());
      inputs_.present(lane);
      for (Index point = 0; point < shape_.points; ++point) {
        const Gather::Destination to = walk.destination(lane, step, point);
        const Index port = lane * shape_.points + point;
        sum_address_.set_word(port, first_word + to.word);
        for (Index c = 0; c < engine_.columns(); ++c)
          sum_mask_.set_bit(port * engine_.columns() + c, c < to.columns);
      }
    }
  }

  void clock() {
    const bool weights_taken = weights_.taken();
    const bool inputs_taken = inputs_.taken();
    sram_.before_edge();
    model_.clock_edge();
    sram_.after_edge();
    if (weights_taken) weights_.advance();
    if (inputs_taken) inputs_.advance();
  }

  const Config& config_;
  const EngineConfig& engine_;
  const BeatShape shape_;
  RtlModel model_;
  Channel weights_;
  Channel inputs_;
  Sram sram_;
  Port command_valid_ = model_.port("command_valid_i");
  Port sum_address_ = model_.port("sum_address_i");
  Port sum_mask_ = model_.port("sum_mask_i");
  Port sum_overwrite_ = model_.port("sum_overwrite_i");
  Port done_ = model_.port("done_valid_o");
  Port awaiting_weights_ = model_.port("awaiting_weights_o");
  Port draining_ = model_.port("draining_o");
};

}  // namespace

std::unique_ptr<PackEngine> make_rtl_engine(const Config& config,
                                            const std::filesystem::path& library) {
  return std::make_unique<RtlEngine>(config, library);
}

}  // namespace packsim
