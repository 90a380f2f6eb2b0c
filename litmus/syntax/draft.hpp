// draft.hpp: a test while it is being read. Types come from all of its accesses, so constants wait here as text.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "litmus/syntax/scanner.hpp"

namespace dogcat::syntax {

struct LocationDraft {
  std::size_t offset = 0;
  std::optional<Type> type;
  std::optional<Space> space;
  std::optional<int> home_cta;
  std::optional<int> home_gpu;
  std::vector<Word> initial;  // none, one for all elements, or one for each
};

struct RegisterDraft {
  std::size_t offset = 0;
  std::optional<Type> type;
  std::optional<Word> initial;
  bool defined = false;     // declared, written, or plainly a register by its name
  bool observable = false;  // declared other than by `.reg`, and so kept even if no instruction needs it
};

struct AddressDraft {
  Word name;
  std::optional<Space> space;
  int element = 0;  // `a[3]`
};

struct InstructionDraft {
  Instruction instruction;
  std::size_t offset = 0;
  std::optional<Type> type;  // as written: of one element of a vector, but of the whole of a split access
  int alignment = 0;
  std::array<AddressDraft, 3> addresses;  // as Instruction::addresses() orders them; or the one that it takes
  std::vector<Word> operands;             // the text of each of instruction.operands
  Word label;
};

struct ThreadDraft {
  std::size_t offset = 0;
  std::vector<RegisterDraft> registers;
  std::vector<InstructionDraft> code;
  bool takes_addresses = false;
  bool exits_early = false;
  bool names_stream = false;
};

// `locations`, `threads` and each thread's `registers` run parallel to those of `test`.
struct Draft {
  const Source& source;
  Test test;
  std::vector<LocationDraft> locations;
  std::vector<ThreadDraft> threads;
  std::vector<std::size_t> outcome_formulas;  // where each @outcome's formula begins
  std::size_t instruction_count = 0;
  int first_thread = 0;  // 1 if the threads are called T1, T2 ..., as in the PTX manual

  [[nodiscard]] std::optional<Address> find_location(std::string_view name) const;
  void check_new_location(const Word& name) const;
  // These two add the name if it is new.
  Address location(const Word& name);
  int register_index(int thread, const Word& name);
  [[nodiscard]] std::optional<int> find_register(int thread, std::string_view name) const;
  // Makes room for threads 0 to `thread`.
  void reach_thread(int thread, std::size_t offset);
  void add_instruction(int thread, InstructionDraft instruction);
};

// "r0", "R12": a register wherever it stands.
[[nodiscard]] bool is_numbered_register(std::string_view word);

// Whether "P1:", "T1:" or "1:" comes next; and reading it, with or without its colon, which gives the thread's index.
[[nodiscard]] bool at_thread_prefix(const Scanner& scanner);
[[nodiscard]] int read_thread_prefix(Scanner& scanner, const Draft& draft);
[[nodiscard]] int read_thread_name(Scanner& scanner, const Draft& draft);
// A register's name, with or without "%".
[[nodiscard]] Word read_register_name(Scanner& scanner);

// The parser's steps, in order.
void read_init_block(Scanner& scanner, Draft& draft);
void read_threads(Scanner& scanner, Draft& draft);
void lower_tables(Draft& draft);
void resolve_types(Draft& draft);
void resolve_places(Draft& draft);
void resolve_grids(Draft& draft);
void read_conditions(Scanner& scanner, Draft& draft);

// One instruction of `thread`, which joins its code.
void read_instruction(Scanner& scanner, Draft& draft, int thread);
// Refuses a dependent launch that has nothing to depend on. The index is into submissions_of().
void require_primary(const Draft& draft, int submission, std::size_t offset);
[[nodiscard]] bool at_scope_tree(const Scanner& scanner);
void read_scope_tree(Scanner& scanner, Draft& draft);
// Whether the final condition, or a `locations` or `filter` before it, comes next.
[[nodiscard]] bool at_conditions(const Scanner& scanner);

// All of the steps.
[[nodiscard]] Test read_test(const Source& source);

}  // namespace dogcat::syntax
