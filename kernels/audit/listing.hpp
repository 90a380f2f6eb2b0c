// listing.hpp: what the audit needs from nvdisasm's text: accesses, fences and branches, each with its source line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/audit/graph.hpp"
#include "kernels/emit/source_lines.hpp"

namespace dogcat::audit {

// How far an access or a fence reaches. The hardware has no cluster level, and uses `gpu` for it.
enum class Reach : std::uint8_t { none, cta, gpu, sys };

// `update` returns the old value, `reduction` does not. `invalidate` empties L1, which is the second half of an
// acquire.
enum class Effect : std::uint8_t { other, load, store, update, reduction, barrier, fence, invalidate };

inline constexpr int zero_register = 255;

struct MachineInstruction {
  std::string mnemonic;  // "LDG.E.64.STRONG.GPU"
  std::string guard;     // "@!P0"
  std::optional<Origin> origin;
  bool caller_lost = false;    // its lines end inside libcu++, without saying who called that
  std::vector<int> registers;  // all that it names, a load's destination first
  Effect effect = Effect::other;
  int bytes = 0;
  Reach reach = Reach::none;
  bool shared = false;        // such an access names no reach
  bool non_coherent = false;  // ld.global.nc
  bool sequential = false;    // fence.sc
  int block = 0;              // instructions of one block have no label or branch between them
  // A load's result is awaited through one of six counters. These hold a bit for each.
  unsigned signals = 0;
  unsigned awaits = 0;

  [[nodiscard]] bool accesses_memory() const { return effect >= Effect::load && effect <= Effect::reduction; }
};

struct Listing {
  std::vector<MachineInstruction> instructions;
  Graph flow;  // a guarded instruction counts as run; a call leads into the callee and past it
};

// Throws RunError for text that it cannot follow. The text does not show the scheduling bits, which are read from
// `machine_code` if that is given.
[[nodiscard]] Listing parse_listing(std::string_view sass, std::string_view machine_code = {});

}  // namespace dogcat::audit
