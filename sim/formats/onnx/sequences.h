// Lists of tensors, as exporters make them for a split or a loop that they have unrolled. Where
// their lengths and positions are constant, only the tensors in them remain.
#pragma once

#include "sim/formats/onnx/graph.h"

namespace packsim::onnx_import {

class Rewriter;

class Sequences {
 public:
  // Returns false if the node stays as it is. A list that it makes has no value of its own, so any
  // other reader of it is refused. Throws Unsupported.
  bool expand(Rewriter& r, const Op& node);

 private:
  using List = std::vector<std::string>;

  bool read_list(Rewriter& r, const Op& node, List list);

  std::map<std::string, List> lists_;
};

}  // namespace packsim::onnx_import
