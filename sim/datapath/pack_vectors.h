// Vectors of a pack's eight channels. Blocks of pools and depthwise layers mostly have just one
// pack, which is too short for a loop that the compiler vectorises. Included as int16_tile.h is.
#if defined(PACKSIM_PACK_VECTORS) == defined(HWY_TARGET_TOGGLE)
#ifdef PACKSIM_PACK_VECTORS
#undef PACKSIM_PACK_VECTORS
#else
#define PACKSIM_PACK_VECTORS
#endif

#include <hwy/highway.h>

#include "sim/datapath/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace packsim::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Calls visit(tag of an int32 vector, its first channel); the last channels go one by one.
template <class Visit>
void for_each_pack(Index channels, Visit visit) {
  constexpr hn::CappedTag<std::int32_t, 8> kPack;
  const auto lanes = static_cast<Index>(hn::Lanes(kPack));
  Index first = 0;
  for (; first + lanes <= channels; first += lanes) visit(kPack, first);
  for (; first < channels; ++first) visit(hn::CappedTag<std::int32_t, 1>(), first);
}

template <class Tag>
HWY_INLINE hn::Vec<Tag> load_centred(Tag tag, Centring centring, const Byte* bytes) {
  const auto wide = hn::PromoteTo(tag, hn::LoadU(hn::Rebind<Byte, Tag>(), bytes));
  return hn::Sub(hn::Xor(wide, hn::Set(tag, centring.flip)), hn::Set(tag, centring.offset));
}

}  // namespace packsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
