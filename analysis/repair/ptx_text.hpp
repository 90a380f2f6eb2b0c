// ptx_text.hpp: alters a PTX statement where it stands: in a .ptx file, or in the string of an `asm`.
#pragma once

#include "analysis/repair/medium.hpp"

namespace dogcat::repair {

// "atom.global.add.u32", without any guard.
[[nodiscard]] std::string_view mnemonic_of(const Instruction& instruction);

// The statement's mnemonic begins at `offset`.
[[nodiscard]] std::optional<Rewrite> alter_ptx(std::span<const Document> documents, int document, std::size_t offset,
                                               const Instruction& instruction, Alteration alteration);

}  // namespace dogcat::repair
