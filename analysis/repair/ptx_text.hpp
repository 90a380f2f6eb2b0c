// ptx_text.hpp: alters a PTX statement where it stands: in a .ptx file, or in the string of an `asm`.
#pragma once

#include "analysis/repair/medium.hpp"

namespace dogcat::repair {

// "atom.global.add.u32", without any guard.
[[nodiscard]] std::string_view mnemonic_of(const Instruction& instruction);

// What an added instruction stands for: a bulk wait comes with its commit, and a cluster's wait with its arrival.
[[nodiscard]] std::vector<Instruction> parts_of(const Instruction& added);
// Those as PTX, with no last semicolon.
[[nodiscard]] std::string statement_of(const Instruction& added);
// Whether C++ and Triton have a word of their own for it.
[[nodiscard]] inline bool is_everyday(const Instruction& added) {
  return added.opcode != Opcode::asynchronous && added.opcode != Opcode::proxy_fence &&
         added.barrier_kind != BarrierKind::cluster;
}

// The statement's mnemonic begins at `offset`.
[[nodiscard]] std::optional<Rewrite> alter_ptx(std::span<const Document> documents, int document, std::size_t offset,
                                               const Instruction& instruction, Alteration alteration);

}  // namespace dogcat::repair
