#include "analysis/repair/ptx_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "litmus/support/text.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat::repair {
namespace {

class PtxStatement {
 public:
  PtxStatement(const Document& document, int index, std::size_t offset, const Instruction& instruction)
      : document_{document},
        index_{index},
        offset_{offset},
        instruction_{instruction},
        mnemonic_{mnemonic_of(instruction)} {}

  [[nodiscard]] std::optional<Rewrite> alter(Alteration alteration) const {
    if (instruction_.opcode == Opcode::asynchronous) return on_mbarrier(alteration);
    const bool is_membar = mnemonic_.starts_with("membar");
    switch (alteration) {
      case Alteration::acquire: return with_order(".acquire");
      case Alteration::release: return with_order(".release");
      case Alteration::acq_rel: return with_order(".acq_rel");
      case Alteration::make_volatile:
        if (!instruction_.cache_hint.empty() || instruction_.proxy != Proxy::generic) return std::nullopt;
        return replace({"weak"}, ".volatile");
      case Alteration::cluster_scope: return replace({"cta"}, ".cluster");
      case Alteration::gpu_scope: return replace({"cta", "cluster"}, is_membar ? ".gl" : ".gpu");
      case Alteration::sys_scope: return replace({"cta", "cluster", "gpu", "gl"}, ".sys");
      case Alteration::coherent: return replace({"nc"}, "");
      case Alteration::atom: break;
    }
    return as_atom();
  }

 private:
  // An order and a scope come as a pair, after the words that name the operation.
  [[nodiscard]] std::optional<Rewrite> on_mbarrier(Alteration alteration) const {
    const std::string order = instruction_.action <= AsyncAction::arrive_drop ? ".release" : ".acquire";
    if (alteration != Alteration::cluster_scope) return replace({"relaxed"}, order);
    if (mnemonic_.find(".cta.") != std::string_view::npos) return replace({"cta"}, ".cluster");
    const std::size_t at = std::min(mnemonic_.find(".shared"), mnemonic_.find(".b64"));
    return Rewrite{fmt::format("make the `mbarrier` at {} `{}.cluster`", document_.place(offset_), order),
                   {{index_, offset_ + at, 0, 0, order + ".cluster"}}};
  }

  [[nodiscard]] std::optional<Rewrite> with_order(const std::string& order) const {
    if (instruction_.order == Order::mmio) return std::nullopt;
    return replace({"relaxed", "acquire", "release", "volatile"},
                   order + (instruction_.order == Order::volatile_ ? ".sys" : ""));
  }

  // Where none of the old qualifiers is written, the new one follows the first word.
  [[nodiscard]] Rewrite replace(std::initializer_list<std::string_view> old, const std::string& with) const {
    Patch patch{.document = index_, .offset = offset_ + std::min(mnemonic_.find('.'), mnemonic_.size()), .text = with};
    for (const std::string_view word : split(mnemonic_, '.')) {
      if (std::ranges::count(old, word) == 0) continue;
      patch.offset = offset_ + (word.data() - mnemonic_.data()) - 1;
      patch.erased = word.size() + 1;
    }
    const std::string place = document_.place(offset_);
    return {with.empty()
                ? fmt::format("drop `.{}` at {}", *old.begin(), place)
                : fmt::format("make the `{}` at {} `{}`", mnemonic_.substr(0, mnemonic_.find('.')), place, with),
            {patch}};
  }

  [[nodiscard]] std::optional<Rewrite> as_atom() const {
    const std::size_t address = document_.text.find('[', offset_);
    const std::size_t end = document_.text.find(';', offset_);
    if (address > end || end == std::string::npos || instruction_.elements > 1) return std::nullopt;
    const std::size_t guard = instruction_.guard ? document_.text.rfind('@', offset_) : offset_;
    return Rewrite{fmt::format("use `atom` for the `red` at {}", document_.place(offset_)),
                   {{index_, guard, 0, 0, fmt::format("{{ .reg .b{} unused; ", 8 * instruction_.bytes())},
                    {index_, offset_, 1, 3, "atom"},
                    {index_, address, 0, 0, "unused, "},
                    {index_, end + 1, -1, 0, " }"}}};
  }

  const Document& document_;
  int index_;
  std::size_t offset_;
  const Instruction& instruction_;
  std::string_view mnemonic_;
};

}  // namespace

std::string_view mnemonic_of(const Instruction& instruction) {
  if (!instruction.position.text) return {};
  std::string_view text = trim(*instruction.position.text);
  if (text.starts_with('@')) text = trim(text.substr(std::min(text.find_first_of(" \t"), text.size())));
  return text.substr(0, text.find_first_of(" \t\r\n[{;"));
}

std::vector<Instruction> parts_of(const Instruction& added) {
  Instruction first = added;
  if (added.barrier_kind == BarrierKind::cluster) {
    first.opcode = Opcode::barrier_arrive;
    first.order = Order::release;
  } else if (added.action == AsyncAction::bulk_wait || added.action == AsyncAction::bulk_wait_read) {
    first.action = AsyncAction::bulk_commit;
    first.operands.clear();
  } else {
    return {added};
  }
  return {first, added};
}

std::string statement_of(const Instruction& added) {
  if (added.opcode == Opcode::collective) return "bar.warp.sync 0xffffffff";
  if (added.barrier_kind == BarrierKind::block) return "bar.sync 0";
  Test blank;
  blank.threads.emplace_back();
  std::vector<std::string> parts;
  for (const Instruction& part : parts_of(added)) parts.push_back(print_instruction(blank, 0, part));
  return join(parts, "; ");
}

std::optional<Rewrite> alter_ptx(std::span<const Document> documents, int document, std::size_t offset,
                                 const Instruction& instruction, Alteration alteration) {
  return PtxStatement{documents[document], document, offset, instruction}.alter(alteration);
}

}  // namespace dogcat::repair
