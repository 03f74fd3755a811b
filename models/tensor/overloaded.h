// One lambda per alternative of a variant, for std::visit.
#pragma once

namespace packsim {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace packsim
