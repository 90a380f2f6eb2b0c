#include <fmt/format.h>

#include <algorithm>

#include "analysis/diagnose/narrator.hpp"
#include "analysis/repair/ptx_text.hpp"
#include "litmus/workload/compiled_workload.hpp"
#include "litmus/workload/user_line.hpp"

namespace dogcat::repair {
namespace {

class PtxMedium final : public Medium {
 public:
  explicit PtxMedium(const Test& test) : test_{test} {
    documents_.push_back({.file = test.code->file, .text = test.code->ptx});
    marked_ = *test.workload;
    for (Kernel& kernel : marked_.module.kernels) kernel.code = with_markers(kernel.code);
  }

  [[nodiscard]] int awkwardness(int spot) const override { return spots_[spot].is_between_lines ? 0 : 1; }

  [[nodiscard]] Rewrite insert(int spot, const Instruction& added) const override {
    const Spot& at = spots_[spot];
    const Document& document = documents_.front();
    const std::string statement = statement_of(added);
    const std::size_t start = offset_of(at.position);
    const std::string space = document.begins_line(start) ? document.new_line_like(start) : " ";
    const char* side = at.is_after ? "after" : "before";
    Rewrite rewrite{fmt::format("add `{}` {} {}", statement, side, document.place(start)),
                    {at.is_after ? Patch{0, document.text.find(';', start) + 1, 0, 0, space + statement + ";"}
                                 : Patch{0, start, -1, 0, statement + ";" + space}}};
    const SourceLine* line = user_line(at.position);
    if (line == nullptr) return rewrite;
    const std::string place = diagnose::SourcePlace{line->file, line->line}.brief();
    const diagnose::Language language =
        line->file.ends_with(".py") ? diagnose::Language::triton : diagnose::Language::cpp;
    if (!at.is_between_lines || !is_everyday(added) ||
        (language == diagnose::Language::triton && !added.is_barrier())) {
      rewrite.words += ", which is from " + place;
      return rewrite;
    }
    const std::string words =
        added.opcode == Opcode::fence
            ? fence_words(language, added.scope)
            : barrier_words(language, added.is_barrier() ? diagnose::Distance::block : diagnose::Distance::warp);
    rewrite.words += fmt::format("; in the source, `{}` {} {}", words, side, place);
    return rewrite;
  }

  [[nodiscard]] std::optional<Rewrite> alter(const Instruction& instruction, const Variable* /*variable*/,
                                             Alteration alteration) const override {
    const std::size_t offset = documents_.front().text.find(mnemonic_of(instruction), offset_of(instruction.position));
    if (offset == std::string::npos) return std::nullopt;
    std::optional<Rewrite> rewrite = alter_ptx(documents_, 0, offset, instruction, alteration);
    if (const SourceLine* line = user_line(instruction.position); rewrite && line != nullptr) {
      rewrite->words += ", which is from " + diagnose::SourcePlace{line->file, line->line}.brief();
    }
    return rewrite;
  }

  [[nodiscard]] Rebuilt rebuild(const std::vector<Patch>& patches) const override {
    CompiledCode code = *test_.code;
    code.ptx = patched(documents_, 0, patches).text;
    return {with_code(test_, code), {{code.file, code.ptx}}};
  }

  [[nodiscard]] std::string how_rebuilt() const override { return "reading the edited PTX"; }

 private:
  struct Spot {
    Position position;
    bool is_after = false;
    bool is_between_lines = false;  // of the source, as far as memory can tell
  };

  [[nodiscard]] std::size_t offset_of(const Position& position) const {
    return documents_.front().start_of_line(position.line) + std::max(position.column - 1, 0);
  }

  static bool is_same_statement(const Instruction& one, const Instruction& other) {
    return one.position.line == other.position.line && one.position.column == other.position.column;
  }

  Instruction marker_beside(const std::vector<Instruction>& code, int index, bool is_after) {
    const Position& position = code[index].position;
    const auto [known, is_new] = numbers_.try_emplace({position.line, position.column, is_after}, spots_.size());
    if (!is_new) return marker(known->second);
    const int direction = is_after ? 1 : -1;
    int near = index + direction;
    while (near >= 0 && near < std::ssize(code) && !code[near].accesses_memory()) near += direction;
    const bool is_between =
        near < 0 || near == std::ssize(code) || user_place(code[near].position, "") != user_place(position, "");
    spots_.push_back({position, is_after, is_between && code[index].accesses_memory()});
    return marker(known->second);
  }

  std::vector<Instruction> with_markers(const std::vector<Instruction>& code) {
    std::vector<Instruction> all;
    for (int index = 0; index < std::ssize(code); ++index) {
      const Instruction& one = code[index];
      const bool is_shared =
          (one.accesses_memory() && one.address.space <= StateSpace::shared) || one.opcode == Opcode::asynchronous;
      const bool is_first = index == 0 || !is_same_statement(code[index - 1], one);
      const bool is_last = index + 1 == std::ssize(code) || !is_same_statement(code[index + 1], one);
      if (is_first && (is_shared || one.jumps())) all.push_back(marker_beside(code, index, false));
      all.push_back(one);
      if (is_last && is_shared) all.push_back(marker_beside(code, index, true));
    }
    return all;
  }

  const Test& test_;
  std::vector<Spot> spots_;
  std::map<std::tuple<int, int, bool>, int> numbers_;
};

}  // namespace

std::unique_ptr<Medium> ptx_medium(const Test& test) { return std::make_unique<PtxMedium>(test); }

}  // namespace dogcat::repair
