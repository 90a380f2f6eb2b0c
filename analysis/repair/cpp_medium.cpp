// The source is compiled once with a marker at every spot. The compiler then shows where each spot lies in the code,
// whatever it inlines, unrolls or removes.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <set>

#include "analysis/diagnose/narrator.hpp"
#include "analysis/repair/cpp_alterations.hpp"
#include "analysis/repair/cpp_spots.hpp"
#include "analysis/repair/ptx_text.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"
#include "litmus/workload/signatures.hpp"

namespace dogcat::repair {
namespace {

constexpr std::size_t most_edited_file_bytes = std::size_t{16} << 20;
constexpr int first_marker_sleep = 1'900'000'000;  // far longer than `nanosleep` can wait
constexpr int lines_between_excerpts = 100'000;

bool is_same_file(const std::string& one, const std::string& other) {
  return std::filesystem::absolute(one).lexically_normal() == std::filesystem::absolute(other).lexically_normal();
}

// The prelude, if there is one, and then the bodies.
std::vector<CppText*> excerpts_of(Test& test) {
  std::vector<CppText*> excerpts;
  if (test.prelude) excerpts.push_back(&*test.prelude);
  for (Thread& thread : test.threads) excerpts.push_back(&thread.body.value());
  return excerpts;
}

std::optional<int> marked_spot(const Instruction& one) {
  if (one.opcode != Opcode::pause || !one.position.text) return std::nullopt;
  const std::string_view text = trim(*one.position.text);
  int sleep = 0;
  std::from_chars(text.data() + (text.find_last_of(" \t") + 1), text.data() + text.size(), sleep);
  return sleep >= first_marker_sleep ? std::optional{sleep - first_marker_sleep} : std::nullopt;
}

class CppMedium final : public Medium {
 public:
  CppMedium(const Test& test, Compile compile) : test_{test}, compile_{std::move(compile)} {
    Test copy = test;
    for (const CppText* excerpt : excerpts_of(copy)) {
      documents_.push_back({test.file.empty() ? test.name : test.file, excerpt->text, excerpt->position.line, true});
    }
    excerpts_ = static_cast<int>(documents_.size());
    outline_functions();
  }

  // Returns whether it could.
  bool mark(bool splits) {
    for (int index = 0; index < std::ssize(documents_); ++index) {
      std::ranges::copy(find_spots(outlines_[index], index, splits), std::back_inserter(spots_));
    }
    if (spots_.empty() || (splits && std::ranges::count(spots_, CppSpot::Kind::split, &CppSpot::kind) == 0))
      return false;
    std::vector<Patch> patches;
    for (int spot = 0; spot < std::ssize(spots_); ++spot) {
      const std::string sleep =
          fmt::format(R"(asm volatile("nanosleep.u32 {};" ::: "memory"))", first_marker_sleep + spot);
      std::ranges::move(write(spot, sleep, false).patches, std::back_inserter(patches));
    }
    for (int index = 0; index < std::ssize(documents_); ++index) {
      line_origins_.push_back(patched(documents_, index, patches).line_origins);
    }
    const Test marked = build(patches, true).test;
    if (!marked.workload) return false;
    marked_ = *marked.workload;
    for (Kernel& kernel : marked_.module.kernels) {
      for (Instruction& one : kernel.code) {
        const std::optional<int> spot = marked_spot(one);
        if (!spot || *spot >= std::ssize(spots_)) continue;
        const std::optional<Guard> guard = one.guard;
        one = marker(*spot);
        one.guard = guard;
      }
    }
    return true;
  }

  [[nodiscard]] int awkwardness(int spot) const override {
    const CppSpot& at = spots_[spot];
    return 2 * static_cast<int>(at.kind) + (outlines_[at.document].statements()[at.statement].is_bare ? 3 : 0);
  }

  [[nodiscard]] Rewrite insert(int spot, const Instruction& added) const override {
    using diagnose::Distance;
    using diagnose::Language;
    if (!is_everyday(added))
      return write(spot, fmt::format(R"(asm volatile("{};" ::: "memory"))", statement_of(added)), true);
    if (added.opcode == Opcode::fence) return write(spot, fence_words(Language::cpp, added.scope), true);
    // On a GPU, a body's warp holds other instances of the test too.
    if (!added.is_barrier() && is_body(spots_[spot].document)) return write(spot, "__syncwarp(lane_mask)", true);
    return write(spot, barrier_words(Language::cpp, added.is_barrier() ? Distance::block : Distance::warp), true);
  }

  [[nodiscard]] std::optional<Rewrite> alter(const Instruction& instruction, const Variable* variable,
                                             Alteration alteration) const override {
    const bool is_scope = alteration == Alteration::gpu_scope || alteration == Alteration::sys_scope;
    for (const auto attempt : {alter_statement, alter_declared_scope}) {
      for (const SourceLine* line = instruction.position.source.get(); line != nullptr; line = line->inlined_at.get()) {
        const auto [document, statement] = marked_statement(*line);
        if (statement == nullptr) continue;
        const CppAlteration wanted{documents_,
                                   document,
                                   outlines_[document],
                                   instruction,
                                   alteration,
                                   variable != nullptr ? variable->name : "",
                                   type_of(instruction, variable)};
        if (std::optional<Rewrite> rewrite = attempt(wanted, *statement)) return rewrite;
      }
      if (!is_scope) break;
    }
    return is_scope && test_.prelude ? alter_prelude_scope(instruction, alteration) : std::nullopt;
  }

  // Against the test's own file, unless that lacks an excerpt's very text, as a family's or a built-in test's does.
  [[nodiscard]] std::string diff(const std::vector<Patch>& patches) const override {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(test_.file, ignored)) return diff_of(documents_, patches);
    std::vector<Document> documents = documents_;
    const Document& file =
        documents.emplace_back(Document{test_.file, decode_text(read_file(test_.file, most_edited_file_bytes))});
    std::vector<Patch> moved = patches;
    for (Patch& patch : moved) {
      const Document& excerpt = documents_[patch.document];
      if (!excerpt.is_excerpt) continue;
      const std::size_t start = file.text.find(excerpt.text, file.start_of_line(excerpt.first_line));
      if (start == std::string::npos || file.line_at(start) != excerpt.first_line) continue;
      patch.document = static_cast<int>(documents_.size());
      patch.offset += start;
    }
    return diff_of(documents, moved);
  }

  [[nodiscard]] Rebuilt rebuild(const std::vector<Patch>& patches) const override { return build(patches, false); }
  [[nodiscard]] std::string how_rebuilt() const override { return "compiling the edited source"; }

 private:
  [[nodiscard]] bool is_body(int document) const { return document < excerpts_ && (document > 0 || !test_.prelude); }

  [[nodiscard]] Rewrite write(int spot, const std::string& statement, bool tidy) const {
    const CppSpot& at = spots_[spot];
    return write_at(at, documents_[at.document], outlines_[at.document], statement, tidy);
  }

  [[nodiscard]] std::optional<Rewrite> alter_prelude_scope(const Instruction& instruction,
                                                           Alteration alteration) const {
    return alter_declared_scope({documents_, 0, outlines_.front(), instruction, alteration},
                                {.head = {outlines_.front().size(), 0}});
  }

  [[nodiscard]] std::string type_of(const Instruction& access, const Variable* variable) const {
    Type type = access.type;
    for (const Location& location : test_.locations) {
      if (variable != nullptr && location.name == variable->name && location.type.bytes == type.bytes)
        type = location.type;
    }
    return access.accesses_memory() ? cpp_type(type) : "";
  }

  // Only functions that touch memory or meet other threads, and those that call them.
  void outline_functions() {
    std::set<std::pair<std::string, int>> lines;
    for (const Kernel& kernel : test_.workload->module.kernels) {
      for (const Instruction& one : kernel.code) {
        if (one.is_pure() || one.opcode == Opcode::label) continue;
        for (const SourceLine* line = one.position.source.get(); line != nullptr; line = line->inlined_at.get()) {
          if (!line->in_library) lines.emplace(line->file, line->line);
        }
      }
    }
    for (const auto& seen : lines) {
      const std::string& file = seen.first;
      const auto is_known = [&](const Document& known) { return is_same_file(known.file, file); };
      std::error_code ignored;
      if (std::ranges::any_of(documents_, is_known) ||
          is_same_file(file, test_.file.empty() ? test_.name : test_.file) ||
          !std::filesystem::is_regular_file(file, ignored)) {
        continue;
      }
      documents_.push_back({file, decode_text(read_file(file, most_edited_file_bytes))});
    }
    for (int index = 0; index < std::ssize(documents_); ++index) {
      const Document& document = documents_[index];
      CppOutline& outline = outlines_.emplace_back(document.text);
      if (is_body(index)) {
        outline.read_body();
        continue;
      }
      for (const auto& [file, line] : lines) {
        if (line >= document.first_line && is_same_file(file, document.file)) {
          outline.read_function_at(document.start_of_line(line));
        }
      }
    }
  }

  // In the marked source each statement begins a line, and the excerpts stand far apart.
  [[nodiscard]] std::pair<int, const CppStatement*> marked_statement(const SourceLine& line) const {
    for (int index = 0; index < std::ssize(documents_) && !line.in_library; ++index) {
      const std::vector<std::size_t>& origins = line_origins_[index];
      const int row = line.line - (index < excerpts_ ? (index + 1) * lines_between_excerpts : 1);
      if (row < 0 || row >= std::ssize(origins) || !is_same_file(line.file, documents_[index].file)) continue;
      const std::size_t end = row + 1 < std::ssize(origins) ? origins[row + 1] : documents_[index].text.size();
      return {index, outlines_[index].statement_in(origins[row], end)};
    }
    return {};
  }

  [[nodiscard]] Rebuilt build(const std::vector<Patch>& patches, bool is_marked) const {
    Rebuilt result{.test = test_};
    const std::vector<CppText*> excerpts = excerpts_of(result.test);
    for (int index = 0; index < std::ssize(documents_); ++index) {
      std::string text = patched(documents_, index, patches).text;
      if (index < excerpts_) {
        excerpts[index]->text = std::move(text);
        if (is_marked) excerpts[index]->position.line = (index + 1) * lines_between_excerpts;
      } else if (text != documents_[index].text) {
        result.overlay.emplace(documents_[index].file, std::move(text));
      }
    }
    result.test = compile_(std::move(result.test), result.overlay);
    return result;
  }

  const Test& test_;
  Compile compile_;
  int excerpts_ = 0;  // the first documents
  std::vector<CppOutline> outlines_;
  std::vector<CppSpot> spots_;
  std::vector<std::vector<std::size_t>> line_origins_;
};

}  // namespace

std::unique_ptr<Medium> cpp_medium(const Test& test, const Compile& compile, bool splits) {
  try {
    auto medium = std::make_unique<CppMedium>(test, compile);
    return medium->mark(splits) ? std::move(medium) : nullptr;
  } catch (const InputError&) {
    return nullptr;
  }
}

}  // namespace dogcat::repair
