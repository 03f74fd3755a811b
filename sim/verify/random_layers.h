// Seeded random layers, as YAML maps with commas between them. Each operator draws its own sizes,
// and its other keys are drawn by their types, so a new operator needs nothing here.
#pragma once

#include "sim/api/session.h"

namespace packsim {

class LayerGenerator : public RandomChoices {
 public:
  // The session must outlive it. With a config, it draws only what that one's RTL can run.
  LayerGenerator(Session& session, std::uint64_t seed, std::optional<Config> rtl = {})
      : RandomChoices(seed), session_(session), rtl_(std::move(rtl)) {}

  // A short network of any kinds of layer. They are named l0, l1 and so on.
  std::string network();
  // One layer of this kind, named l0.
  std::string layer(const LayerKind& kind);
  // One convolution that is forced to Winograd, and gives its plain sums.
  std::string winograd_layer();

 private:
  struct Network;

  Shape input_shape();
  const LayerKind& next_kind(const Network& network);
  std::optional<Node> draw_layer(LayerKind kind, const Network& network);
  std::optional<Workload> built_with(const Network& network, const Node& layer);
  bool append(Network& network, Node layer);
  void append_residual(Network& network);

  Session& session_;
  std::optional<Config> rtl_;
};

}  // namespace packsim
