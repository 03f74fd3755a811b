#include "sim/verify/shrink.h"

#include <algorithm>

#include "sim/document/spelling.h"

namespace packsim {
namespace {

constexpr int kMostAttempts = 600;

void collect_numbers(Node& node, std::vector<Node*>& numbers) {
  if (node.is_scalar() && parse_integer(node.scalar).value_or(0) > 1) numbers.push_back(&node);
  for (Node& item : node.items) collect_numbers(item, numbers);
}

class Shrinker {
 public:
  Shrinker(Node workload, const std::function<bool(const Node&)>& fails)
      : best_(std::move(workload)), fails_(fails) {}

  Node run() && {
    for (bool shrunk = true; shrunk;) {
      shrunk = drop_layers();
      shrunk = drop_keys() || shrunk;
      shrunk = lower_numbers() || shrunk;
    }
    return std::move(best_);
  }

 private:
  static Node& layers_of(Node& workload) {
    return *std::ranges::find(workload.items, "layers", &Node::key);
  }

  // Keeps the change if the workload still fails.
  template <class Change>
  bool attempt(Change change) {
    if (attempts_++ >= kMostAttempts) return false;
    Node candidate = best_;
    change(layers_of(candidate));
    if (!fails_(candidate)) return false;
    best_ = std::move(candidate);
    return true;
  }

  bool drop_layers() {
    bool any = false;
    for (Index i = std::ssize(layers_of(best_).items) - 1; i >= 0; --i)
      any = attempt([&](Node& layers) { layers.items.erase(layers.items.begin() + i); }) || any;
    return any;
  }

  bool drop_keys() {
    bool any = false;
    for (std::size_t layer = 0; layer < layers_of(best_).items.size(); ++layer) {
      for (Index i = std::ssize(layers_of(best_).items[layer].items) - 1; i >= 0; --i) {
        any = attempt([&](Node& layers) {
                std::vector<Node>& keys = layers.items[layer].items;
                keys.erase(keys.begin() + i);
              }) ||
              any;
      }
    }
    return any;
  }

  // Sizes that must agree are equal, so each number is also tried together with its equals.
  bool lower_numbers() {
    bool any = false;
    for (std::size_t i = 0;; ++i) {
      std::vector<Node*> numbers;
      collect_numbers(layers_of(best_), numbers);
      if (i >= numbers.size()) return any;
      const std::string old = numbers[i]->scalar;
      const auto lower = [&](Index value, bool with_equals) {
        return attempt([&](Node& layers) {
          std::vector<Node*> theirs;
          collect_numbers(layers, theirs);
          for (Node* number : theirs) {
            if (with_equals ? number->scalar == old : number == theirs[i])
              number->scalar = std::to_string(value);
          }
        });
      };
      const Index half = (parse_integer(old).value() + 1) / 2;
      any = lower(1, true) || lower(1, false) || lower(half, true) || lower(half, false) || any;
    }
  }

  Node best_;
  const std::function<bool(const Node&)>& fails_;
  int attempts_ = 0;
};

}  // namespace

Node shrink(Node workload, const std::function<bool(const Node&)>& fails) {
  return Shrinker(std::move(workload), fails).run();
}

}  // namespace packsim
