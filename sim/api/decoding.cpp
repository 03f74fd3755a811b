#include "sim/api/decoding.h"

#include "sim/document/compose.h"
#include "sim/document/spelling.h"
#include "sim/formats/workload/workload_file.h"

namespace packsim {

Decoding::Decoding(Session& session, const WorkloadRequest& request, const Shape& capacity)
    : session_(session),
      document_(read_workload_document(session.reader(), request)),
      past_(capacity.size()) {
  const Node& layers = document_.require("layers");
  if (!layers.is_list() || layers.items.empty() ||
      lower_case(layers.items[0].require("op").text()) != Decoder::kName)
    layers.fail("the first layer is no decoder, so there is nothing to decode");
  give("capacity", capacity);
}

void Decoding::give(std::string_view key, const Shape& values) {
  Node& decoder = std::ranges::find(document_.items, "layers", &Node::key)->items[0];
  Node list = node_of(values);
  set_place(list, decoder.where);
  set_node(decoder, key, std::move(list));
}

LoadedWorkload Decoding::next(const std::vector<Shape>& tokens) {
  Shape all;
  Shape lengths;
  for (const Shape& own : tokens) {
    all.insert(all.end(), own.begin(), own.end());
    lengths.push_back(std::ssize(own));
  }
  give("tokens", all);
  give("lengths", lengths);
  give("past", past_);
  Workload workload = build_workload(session_.reader(), document_);
  for (Operand& operand : workload.operands) {
    const auto cache = caches_.find(operand.name);
    if (cache == caches_.end()) continue;
    operand.file = cache->second;
    operand.generator.reset();
  }
  return {std::make_shared<const Workload>(std::move(workload)), {}};
}

Result Decoding::run(const LoadedWorkload& step, const Config& config, RunOptions options) {
  std::map<std::string, std::shared_ptr<const Tensor>> grown;
  options.on_cache = [&](const Operand& cache, std::shared_ptr<const Tensor> contents) {
    grown[cache.name] = std::move(contents);
  };
  Result result = session_.compile(step, config).run(options);
  caches_ = std::move(grown);
  const Shape& lengths = step->layers[0].lengths.at("lengths");
  std::ranges::transform(past_, lengths, past_.begin(), std::plus<>());
  return result;
}

}  // namespace packsim
