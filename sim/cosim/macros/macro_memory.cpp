#include "sim/cosim/macros/macro_memory.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"

namespace packsim {

MacroMemory::MacroMemory(const Config& config, const RtlAddresses& addresses, const RtlModel& model,
                         Buffers* buffers)
    : config_(config), addresses_(addresses), buffers_(buffers) {
  constexpr PerBuffer<const char*> kInstances{{"u_inputs", "u_weights", "u_accumulators"}};
  for (const Buffer buffer : kBuffers) {
    const MacroSet set = config.macros(buffer);
    const Index sections = config.banks() * (buffer == Buffer::accumulator ? 2 : 1);
    Address first = 0;
    for (Index section = 0; section < sections; ++section) {
      for (Index number = 0; number < set.count; ++number) {
        const std::span<Byte> words = model.macro(fmt::format(
            "{}.g_column[{}].u_column.g_section[{}].u_macro", kInstances[buffer], number, section));
        macros_[buffer].push_back({words, {words.begin(), words.end()}, first + number * set.word});
      }
      first += set.count * std::ssize(macros_[buffer].back().words);
    }
  }
}

// A bundle may read both banks, between which the RTL's addresses have a gap.
void MacroMemory::load(Place place, Bytes span) {
  if (buffers_ == nullptr) return;
  const Bytes bank = config_.bank_bytes(place.buffer);
  for (const Address end = place.address + span; place.address < end;) {
    const Bytes part = std::min(end - place.address, bank - place.address % bank);
    load_within_a_bank(place, part);
    place.address += part;
  }
}

void MacroMemory::load_within_a_bank(Place place, Bytes span) {
  const MacroSet set = config_.macros(place.buffer);
  std::vector<Macro>& macros = macros_[place.buffer];
  const Byte* bytes = buffers_->at(place);
  const Address first = addresses_.of(place);
  Index section_first = 0;  // of the macros
  for (Address at = first; at < first + span;) {
    while (section_first + set.count < std::ssize(macros) &&
           macros[section_first + set.count].first <= at)
      section_first += set.count;
    Macro& macro = macros[section_first + at / set.word % set.count];
    const Address offset = (at - macro.first) / set.row() * set.word + at % set.word;
    const Bytes count = std::min(set.word - at % set.word, first + span - at);
    std::copy_n(bytes + (at - first), count, &macro.words[offset]);
    std::copy_n(bytes + (at - first), count, &macro.known[offset]);
    at += count;
  }
}

void MacroMemory::store_changes(std::span<const Access> blocks) {
  for (const Buffer buffer : kBuffers) {
    const MacroSet set = config_.macros(buffer);
    for (Macro& macro : macros_[buffer]) {
      if (std::equal(macro.known.begin(), macro.known.end(), macro.words.data())) continue;
      for (Index i = 0; i < std::ssize(macro.words); ++i) {
        if (macro.words[i] == macro.known[i]) continue;
        macro.known[i] = macro.words[i];
        store_byte(buffer, macro.first + i / set.word * set.row() + i % set.word, macro.words[i],
                   blocks);
      }
    }
  }
}

void MacroMemory::store_byte(Buffer buffer, Address in_rtl, Byte value,
                             std::span<const Access> blocks) {
  const std::optional<Address> address = addresses_.in_config(buffer, in_rtl);
  const bool allowed = address && std::ranges::any_of(blocks, [&](const Access& block) {
                         return block.written > 0 && block.place.buffer == buffer &&
                                Range{block.place.address, block.span}.holds(*address);
                       });
  if (!address || !allowed) {
    throw CheckError(fmt::format("the RTL wrote byte {} of its {} macros, outside its block",
                                 in_rtl, kBufferNames[static_cast<int>(buffer)]));
  }
  if (buffers_ != nullptr) *buffers_->at({buffer, *address}) = value;
}

void MacroMemory::undo_changes() {
  for (const Buffer buffer : kBuffers) {
    for (const Macro& macro : macros_[buffer]) std::ranges::copy(macro.known, macro.words.begin());
  }
}

}  // namespace packsim
