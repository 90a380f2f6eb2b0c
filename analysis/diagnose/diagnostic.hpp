// diagnostic.hpp: one thing that is wrong with a test's code, at the user's own lines.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "results/results.hpp"

namespace dogcat::diagnose {

struct SourcePlace {
  std::string file;  // empty for a built-in test
  int line = 0;
  int column = 0;

  // "scan.cu:13", without the folder.
  [[nodiscard]] std::string brief() const;
};

struct Remark {
  SourcePlace place;
  std::string text;
  bool quotes_line = false;
};

enum class Problem : std::uint8_t {
  race,
  mixed_size_race,
  read_only_race,
  hang,
  unpromised_wait,
  trap,
  out_of_bounds,
  misaligned,
  undefined,
  broken_claim,
  undecided,
};

struct ProblemName {
  std::string_view id;
  std::string_view description;
};

inline constexpr auto problem_names = std::to_array<ProblemName>({
    {"race", "Two threads access one location, one of them writes, and nothing orders them"},
    {"mixed-size-race", "Racing accesses overlap only in part"},
    {"read-only-race", "A kernel writes data that it also reads through the read-only cache"},
    {"hang", "A thread may never finish"},
    {"unpromised-wait", "Nothing makes a spin see the write that it waits for"},
    {"trap", "A thread traps, or fails an assertion"},
    {"out-of-bounds", "An access lies outside its variable"},
    {"misaligned", "An access is not aligned to its size"},
    {"undefined", "An mbarrier, a copy or a block's shared memory is used in a way that the manual does not define"},
    {"broken-claim", "The memory model allows an outcome that breaks the test's claim"},
    {"undecided", "The checker could not decide the test"},
});

[[nodiscard]] constexpr const ProblemName& name_of(Problem problem) { return problem_names[static_cast<int>(problem)]; }
[[nodiscard]] constexpr bool is_race(Problem problem) { return problem <= Problem::read_only_race; }
[[nodiscard]] constexpr bool is_hang(Problem problem) {
  return problem == Problem::hang || problem == Problem::unpromised_wait;
}
[[nodiscard]] constexpr bool is_fault(Problem problem) {
  return problem >= Problem::trap && problem <= Problem::undefined;
}

// A thread at the instruction that is to blame.
struct Party {
  std::string thread;
  std::string instruction;  // as PTX
  SourcePlace place;
  int ptx_line = 0;      // for compiled code
  std::string location;  // "sums[2]", if it accesses one
  int step = 0;          // in a table, greater for a thread's later instructions; a generated one has no lines
};

struct Diagnostic {
  Problem problem = Problem::race;
  bool is_error = true;  // the test claims that this cannot happen
  Remark message;
  std::vector<Remark> notes;
  std::vector<Party> parties;  // two for a race
  std::int64_t count = 1;      // pairs of accesses, or threads, in one execution
};

// "file:line:column: error: ...", and its notes, each with the source line if that can be read.
[[nodiscard]] std::string diagnostics_text(std::span<const Diagnostic> diagnostics);
// The same for a result file: the lines that they speak of, and their neighbours.
[[nodiscard]] std::vector<AnnotatedLine> annotated_lines(std::span<const Diagnostic> diagnostics);
// "scan.cu:13: data race on ...".
[[nodiscard]] std::string one_line(const Diagnostic& diagnostic);

}  // namespace dogcat::diagnose
