#include "litmus/syntax/draft.hpp"

#include <algorithm>

#include "litmus/ir/outcome.hpp"
#include "litmus/ir/typing.hpp"
#include "litmus/support/limits.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/constants.hpp"
#include "litmus/syntax/header.hpp"

namespace dogcat::syntax {
namespace {

bool is_number(std::string_view word) { return !word.empty() && std::all_of(word.begin(), word.end(), is_digit); }

// R0 and r0 are one register, since a test in upper case is the same test.
bool same_register(std::string_view left, std::string_view right) {
  if (left.size() != right.size() || left.back() != right.back() || left.substr(1) != right.substr(1)) return false;
  return left[0] == right[0] || (is_numbered_register(left) && is_numbered_register(right));
}

void refuse_constant(const Source& source, const Word& name) {
  if (is_constant(name.text)) source.fail(name.offset, name.quoted() + " is a constant", "choose another name");
}

// The init block may name threads before the row that shows how they are numbered.
bool threads_count_from_one(Scanner scanner) {
  if (scanner.rest().find("T1") == none && scanner.rest().find("t1") == none) return false;
  scanner.accept("{");
  do {
    scanner.skip_entry();
  } while (scanner.accept(";"));
  scanner.accept("}");
  scanner.accept(";");
  return scanner.at_keyword("t1");
}

}  // namespace

bool is_numbered_register(std::string_view word) {
  return (word.starts_with('r') || word.starts_with('R')) && is_number(word.substr(1));
}

bool at_thread_prefix(const Scanner& scanner) {
  std::string_view word = scanner.peek_word();
  if (word.find_first_of("PpTt") == 0) word.remove_prefix(1);
  return is_number(word) && scanner.after_word().at(":");
}

int read_thread_name(Scanner& scanner, const Draft& draft) {
  const std::string letter = scanner.peek_word().find_first_of("PpTt") == 0 ? lower_case(scanner.take(1).text) : "";
  const int first = letter == "p" ? 0 : draft.first_thread;
  return scanner.number("the number of a thread", first, first + max_threads - 1) - first;
}

int read_thread_prefix(Scanner& scanner, const Draft& draft) {
  const int thread = read_thread_name(scanner, draft);
  scanner.expect(":", "a register is written like P1:r0");
  return thread;
}

Word read_register_name(Scanner& scanner) {
  scanner.accept("%");
  return scanner.name("a register", "registers have names like r0");
}

std::optional<Address> Draft::find_location(std::string_view name) const {
  for (int i = 0; i < std::ssize(test.locations); ++i) {
    if (test.locations[i].name == name) return Address{.location = i};
  }
  for (int i = 0; i < std::ssize(test.aliases); ++i) {
    if (test.aliases[i].name == name) return Address{.location = test.aliases[i].location, .alias = i};
  }
  return std::nullopt;
}

void Draft::check_new_location(const Word& name) const {
  refuse_constant(source, name);
  if (name.text.starts_with('r') && is_numbered_register(name.text)) {
    source.fail(name.offset, name.quoted() + " is a register, and a location must stand here",
                "a load is 'ld.weak r0, x', a store 'st.weak x, r0', and a register's initial value 'P0:r0 = 1'");
  }
  source.limit(name.offset, test.locations.size() + test.aliases.size() + 1, limits::locations, "locations");
}

Address Draft::location(const Word& name) {
  if (const std::optional<Address> known = find_location(name.text)) return *known;
  check_new_location(name);
  test.locations.push_back({.name = name.str()});
  locations.push_back({.offset = name.offset});
  return {.location = static_cast<int>(locations.size()) - 1};
}

std::optional<int> Draft::find_register(int thread, std::string_view name) const {
  const std::vector<Register>& registers = test.threads[thread].registers;
  for (int i = 0; i < std::ssize(registers); ++i) {
    if (same_register(registers[i].name, name)) return i;
  }
  return std::nullopt;
}

int Draft::register_index(int thread, const Word& name) {
  if (const std::optional<int> known = find_register(thread, name.text)) return *known;
  refuse_constant(source, name);
  std::vector<Register>& registers = test.threads[thread].registers;
  source.limit(name.offset, registers.size() + 1, limits::registers, "registers in a thread");
  registers.push_back({.name = name.str()});
  threads[thread].registers.push_back({.offset = name.offset, .defined = is_numbered_register(name.text)});
  return static_cast<int>(registers.size()) - 1;
}

void Draft::reach_thread(int thread, std::size_t offset) {
  source.limit(offset, thread + 1, max_threads, "threads");
  if (thread < std::ssize(threads)) return;
  threads.resize(thread + 1, {.offset = offset});
  test.threads.resize(thread + 1);
}

void Draft::add_instruction(int thread, InstructionDraft instruction) {
  source.limit(instruction.offset, ++instruction_count, limits::instructions, "instructions");
  instruction.instruction.position = source.position(instruction.offset);
  threads[thread].code.push_back(std::move(instruction));
}

namespace {

bool names_a_type(const Draft& draft) {
  const auto typed = [](const auto& item) { return item.type.has_value(); };
  return std::any_of(draft.locations.begin(), draft.locations.end(), typed) ||
         std::any_of(draft.threads.begin(), draft.threads.end(), [&](const ThreadDraft& thread) {
           return std::any_of(thread.registers.begin(), thread.registers.end(), typed) ||
                  std::any_of(thread.code.begin(), thread.code.end(), typed);
         });
}

}  // namespace

Test read_test(const Source& source) {
  Scanner scanner{source};
  Draft draft{.source = source};
  Header header = read_header(scanner);
  if (const std::size_t unknown = header.name.text.find("${"); unknown != std::string_view::npos) {
    Scanner{source, header.name.offset + unknown}.expected("a name", "");
  }
  draft.test.name = header.name.str();
  draft.test.description = std::move(header.description);
  draft.first_thread = threads_count_from_one(scanner) ? 1 : 0;
  read_init_block(scanner, draft);
  read_threads(scanner, draft);
  const bool typed = names_a_type(draft);
  lower_tables(draft);
  resolve_types(draft);
  draft.test.names_only_s32 = typed && !has_types(draft.test);
  resolve_places(draft);
  resolve_grids(draft);
  read_conditions(scanner, draft);
  // Only C++ tells R0 from r0.
  for (Thread& thread : draft.test.threads) {
    for (Register& each : thread.registers) {
      if (!thread.body && is_numbered_register(each.name)) each.name = lower_case(each.name);
    }
  }
  return std::move(draft.test);
}

}  // namespace dogcat::syntax
