#include "sim/compiler/emit/hazards.h"

#include <algorithm>
#include <utility>

namespace packsim {
namespace {

constexpr std::size_t kStoresCompared = 8;
// Beyond this, parts are not told apart, so that a tensor of tiny blocks is still quick to compile.
constexpr std::size_t kMostTouches = 64;

bool same_queue(const Token& a, const Token& b) {
  return a.engine == b.engine && a.queue == b.queue;
}

}  // namespace

void add_token(std::vector<Token>& tokens, const Token& token) {
  for (Token& known : tokens) {
    if (!same_queue(known, token)) continue;
    known.count = std::max(known.count, token.count);
    return;
  }
  tokens.push_back(token);
}

bool BufferHazards::misses(const Touch& touch, const KeptPart* part) const {
  return part != nullptr && touch.part != nullptr && touch.part->tensor == part->tensor &&
         touches_.size() < kMostTouches && !touch.part->box.overlaps(part->box);
}

void BufferHazards::find(const Access& access, const KeptPart* part,
                         std::vector<Token>& after) const {
  const Address begin = access.place.address;
  for (const Touch& touch : touches_) {
    const bool overlap = touch.begin < begin + access.span && begin < touch.end;
    if (overlap && (touch.written || access.written > 0) && !misses(touch, part))
      add_token(after, touch.command);
  }
}

// Whoever waits for this access has also waited for all that it waited for. So it supersedes what
// it overwrites, and, if it only reads, the earlier reads of its own queue.
void BufferHazards::record(const Access& access, const KeptPart* part, const Token& command) {
  if (access.written == 0 || touches_.size() >= kMostTouches) part = nullptr;
  const Touch now{access.place.address, access.place.address + access.span, access.written > 0,
                  command, part != nullptr ? std::make_shared<KeptPart>(*part) : nullptr};
  bool emptied = false;
  for (std::size_t i = 0, earlier = touches_.size(); i < earlier; ++i) {
    Touch& touch = touches_[i];
    if (touch.begin >= now.end || now.begin >= touch.end || misses(touch, part)) continue;
    if (!now.written && (touch.written || !same_queue(touch.command, command))) continue;
    const Address end = std::exchange(touch.end, now.begin);
    emptied = emptied || touch.begin >= touch.end;
    if (now.end < end) touches_.push_back({now.end, end, touch.written, touch.command, touch.part});
  }
  if (emptied) std::erase_if(touches_, [](const Touch& touch) { return touch.begin >= touch.end; });
  touches_.push_back(now);
}

void DramHazards::find(const Transfer& load, std::vector<Token>& after) const {
  const auto tensor = stores_.find(load.view.tensor);
  if (tensor == stores_.end()) return;
  for (const auto& [engine, stores] : tensor->second) {
    for (std::size_t age = 0; age < stores.size(); ++age) {
      const Store& store = stores[age];
      if (age == kStoresCompared || store.view != load.view || store.box.overlaps(load.box)) {
        add_token(after, store.command);
        break;
      }
    }
  }
}

void DramHazards::record(const Transfer& store, const Token& command) {
  std::deque<Store>& stores = stores_[store.view.tensor][command.engine];
  stores.push_front({store.view, store.box, command});
  if (stores.size() > kStoresCompared + 1) stores.pop_back();
}

}  // namespace packsim
