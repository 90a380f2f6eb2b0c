// A table is edited as instructions. Its documents, one for each column, only show what has changed.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/repair/ptx_text.hpp"
#include "analysis/repair/remedies.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/parser.hpp"
#include "litmus/syntax/printer.hpp"
#include "litmus/workload/table_workload.hpp"

namespace dogcat::repair {
namespace {

class TableMedium final : public Medium {
 public:
  explicit TableMedium(const Test& test) : test_{test} {
    marked_ = table_workload(test);
    for (std::size_t thread = 0; thread < test.threads.size(); ++thread) {
      Document& column = documents_.emplace_back(Document{fmt::format("P{}", thread)});
      std::vector<Instruction>& marked = marked_.module.kernels[thread].code = {};
      const std::vector<Instruction>& code = test.threads[thread].code;
      for (std::size_t index = 0; index <= code.size(); ++index) {
        marked.push_back(marker(static_cast<int>(spots_.size())));
        spots_.push_back({thread, index});
        if (index == code.size()) break;
        marked.push_back(code[index]);
        column.text += print(thread, code[index]) + "\n";
        if (code[index].is_barrier()) free_barrier_ = std::max(free_barrier_, number_of(code[index]) + 1);
      }
    }
  }

  [[nodiscard]] int awkwardness(int /*spot*/) const override { return 0; }

  [[nodiscard]] Rewrite insert(int spot, const Instruction& added) const override {
    const Site site = spots_[spot];
    std::vector<Instruction> parts = parts_of(added);
    if (added.barrier_kind == BarrierKind::block) parts = {{.opcode = Opcode::barrier_sync, .barrier = free_barrier_}};
    Patch patch{static_cast<int>(site.thread), offset_of(site), -1};
    std::vector<Edit> edits;
    std::vector<std::string> words;
    for (const Instruction& part : parts) {
      edits.push_back({site, Insert{part}});
      patch.text += words.emplace_back(print(site.thread, part)) + "\n";
    }
    edits_[patch] = std::move(edits);
    const bool is_first = site.index == 0;
    return {fmt::format("add `{}` to P{} {}", join(words, "` and `"), site.thread,
                        is_first ? "at its start" : "after " + cite({site.thread, site.index - 1})),
            {patch}};
  }

  [[nodiscard]] std::optional<Rewrite> alter(const Instruction& instruction, const Variable* /*variable*/,
                                             Alteration alteration) const override {
    const auto site = std::ranges::find_if(spots_, [&](Site one) {
      return one.index < test_.threads[one.thread].code.size() &&
             instruction_at(test_, one).position.line == instruction.position.line &&
             instruction_at(test_, one).position.column == instruction.position.column &&
             instruction_at(test_, one) == instruction;
    });
    if (site == spots_.end()) return std::nullopt;
    std::vector<Edit> edits;
    for (Mutation& change : changes_for(instruction, alteration)) edits.push_back({*site, std::move(change)});
    const Test changed = edited(test_, edits);
    const std::string text = print_instruction(changed, static_cast<int>(site->thread), instruction_at(changed, *site));
    // It erases nothing, since two alterations may meet at one instruction.
    const Patch patch{static_cast<int>(site->thread), offset_of(*site), 0, 0, text};
    edits_[patch] = std::move(edits);
    return Rewrite{fmt::format("make P{}'s {} `{}`", site->thread, cite(*site), text.substr(0, text.find(' '))),
                   {patch}};
  }

  [[nodiscard]] std::string diff(const std::vector<Patch>& patches) const override {
    std::vector<Patch> shown;
    for (const Patch& patch : patches) {
      if (patch.rank < 0) {
        shown.push_back(patch);
        continue;
      }
      const Site site = edits_.at(patch).front().site;
      std::vector<Patch> here = patches;
      std::erase_if(here, [&](const Patch& other) { return other.rank < 0 || edits_.at(other).front().site != site; });
      const Test changed = with(here);
      shown.push_back({patch.document, patch.offset, 0, print(site.thread, instruction_at(test_, site)).size(),
                       print_instruction(changed, patch.document, instruction_at(changed, site))});
    }
    return diff_of(documents_, shown);
  }

  [[nodiscard]] Rebuilt rebuild(const std::vector<Patch>& patches) const override {
    return {parse_test(print_test(with(patches)), test_.file)};
  }
  [[nodiscard]] std::string how_rebuilt() const override { return "reading the edited table"; }

 private:
  static int number_of(const Instruction& barrier) {
    return barrier.barrier_kind == BarrierKind::block ? static_cast<int>(barrier.operands.front().constant)
                                                      : barrier.barrier;
  }

  [[nodiscard]] std::string print(std::size_t thread, const Instruction& one) const {
    return print_instruction(test_, static_cast<int>(thread), one);
  }
  [[nodiscard]] std::size_t offset_of(Site site) const {
    return documents_[site.thread].start_of_line(static_cast<int>(site.index) + 1);
  }
  [[nodiscard]] std::string cite(Site site) const {
    const Instruction& one = instruction_at(test_, site);
    const std::string text = print(site.thread, one);
    return fmt::format("`{}` (line {})", text.substr(0, text.find(' ')), one.position.line);
  }

  [[nodiscard]] Test with(const std::vector<Patch>& patches) const {
    std::vector<Edit> edits;
    for (const Patch& patch : patches) std::ranges::copy(edits_.at(patch), std::back_inserter(edits));
    return edited(test_, edits);
  }

  const Test& test_;
  std::vector<Site> spots_;
  int free_barrier_ = 0;
  mutable std::map<Patch, std::vector<Edit>> edits_;  // for each patch that it has handed out
};

}  // namespace

std::unique_ptr<Medium> table_medium(const Test& test) { return std::make_unique<TableMedium>(test); }

}  // namespace dogcat::repair
