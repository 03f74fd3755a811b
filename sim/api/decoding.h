// A workload whose first layer is a decoder, run step by step on caches that grow in place.
//
// Each step is a simulation of its own. Between two, the host only keeps what DRAM holds: a cache
// has the same rows in every step, and nothing in it moves.
#pragma once

#include "sim/api/session.h"

namespace packsim {

class Decoding {
 public:
  // The session must outlive it. `capacity` has the most tokens of each sequence. The decoder's own
  // tokens, lengths, past and capacity count for nothing.
  Decoding(Session& session, const WorkloadRequest& request, const Shape& capacity);

  // The workload of the next step, which gives each sequence these new tokens, or none. Throws an
  // InputError if one would outgrow its cache.
  LoadedWorkload next(const std::vector<Shape>& tokens);
  // Runs that one. If it throws, the step may be run again.
  Result run(const LoadedWorkload& step, const Config& config, RunOptions options);

 private:
  // To the decoder.
  void give(std::string_view key, const Shape& values);

  Session& session_;
  Node document_;
  Shape past_;
  std::map<std::string, std::shared_ptr<const Tensor>> caches_;  // by operand
};

}  // namespace packsim
