// threads.cpp: reads where the threads stand, and their table of instructions or their C++ bodies.
#include <algorithm>
#include <set>

#include "litmus/support/limits.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/draft.hpp"
#include "litmus/syntax/launches.hpp"

namespace dogcat::syntax {
namespace {

constexpr std::string_view place_hint = "place a thread like this: P0@cta 0,gpu 0 or P0@cta 0,warp 0 or P1@host";
constexpr int warp_size = 32;

void read_place(Scanner& scanner, Thread& thread) {
  Placement& placement = thread.placement;
  const auto number = [&] { return scanner.number("a number", 0, limits::place_number); };
  if (scanner.accept_keyword("cta")) {
    placement.cta = number();
    if (scanner.accept("..")) {
      thread.blocks = scanner.number("the last block", placement.cta, limits::place_number) - placement.cta + 1;
    }
  } else if (scanner.accept_keyword("gpu")) {
    placement.gpu = number();
  } else if (scanner.accept_keyword("cluster")) {
    placement.cluster = number();
  } else if (scanner.accept_keyword("warp")) {
    placement.warp = number();
  } else if (scanner.accept_keyword("lanes")) {
    thread.lanes = scanner.number("the number of lanes", 1, warp_size);
  } else if (scanner.accept_keyword("grid")) {
    thread.grid = number();
  } else if (scanner.accept_keyword("stream")) {
    thread.stream = number();
  } else if (scanner.accept_keyword("dependent")) {
    thread.dependent = true;
  } else {
    scanner.expected("cta, gpu, cluster, warp, lanes, grid, stream, dependent or host", place_hint);
  }
}

void read_thread_head(Scanner& scanner, Draft& draft, int index) {
  const std::size_t offset = scanner.offset();
  const std::string number = std::to_string(index);
  const bool may_omit_place = scanner.accept_keyword("t" + std::to_string(index + draft.first_thread));
  if (!may_omit_place && !scanner.accept_keyword("p" + number)) {
    scanner.expected("thread P" + number, "threads are numbered from P0 in order: P0@cta 0 | P1@cta 1 ;");
  }
  draft.reach_thread(index, offset);
  draft.threads[index].offset = offset;
  Thread& thread = draft.test.threads[index];
  if (may_omit_place && !scanner.at("@")) {
    thread.placement.cta = index;
    return;
  }
  scanner.expect("@", place_hint);
  thread.placement.host = scanner.accept_keyword("host");
  if (thread.placement.host) return;
  std::set<std::string> given;
  do {
    if (!given.insert(lower_case(scanner.peek_word())).second) {
      draft.source.fail(scanner.offset(), "this is given twice", std::string{place_hint});
    }
    read_place(scanner, thread);
  } while (scanner.accept(","));
  draft.threads[index].names_stream = given.contains("stream");
  if (!given.contains("cta")) draft.source.fail(offset, "P" + number + " names no block", std::string{place_hint});
}

CppText read_cpp(Scanner& scanner) {
  const Word block = scanner.cpp_block();
  scanner.accept(";");
  return {block.str(), scanner.source().position(block.offset)};
}

// A declaration for a thread that never comes is a slip, and so is a condition on one.
void check_thread_count(const Draft& draft, int count) {
  if (std::ssize(draft.threads) == count) return;
  draft.source.fail(draft.threads.back().offset, "the test has no thread P" + std::to_string(draft.threads.size() - 1),
                    "its last thread is P" + std::to_string(count - 1));
}

void read_bodies(Scanner& scanner, Draft& draft) {
  draft.test.threads[0].body = read_cpp(scanner);
  int count = 1;
  for (; !scanner.at_end() && !at_conditions(scanner); ++count) {
    read_thread_head(scanner, draft, count);
    draft.test.threads[count].body = read_cpp(scanner);
  }
  check_thread_count(draft, count);
}

void read_cell(Scanner& scanner, Draft& draft, int thread) {
  while (scanner.at_name() && scanner.after_word().at(":")) {
    InstructionDraft label{.instruction = {.opcode = Opcode::label}, .offset = scanner.offset()};
    label.label = scanner.name("a label", "");
    scanner.accept(":");
    draft.add_instruction(thread, std::move(label));
  }
  if (!scanner.at("|") && !scanner.at(";")) read_instruction(scanner, draft, thread);
}

void read_row(Scanner& scanner, Draft& draft) {
  const int count = static_cast<int>(draft.threads.size());
  for (int thread = 0; thread < count; ++thread) {
    read_cell(scanner, draft, thread);
    const bool last = thread == count - 1;
    // An instruction pasted from PTX may bring its own semicolon.
    const std::string_view after =
        scanner.rest().substr(std::min(scanner.rest().find_first_not_of(" \t", 1), scanner.rest().size()));
    if (scanner.at(";") && after.starts_with(last ? ';' : '|') && draft.threads.size() > 1) scanner.accept(";");
    if (scanner.accept(last ? ";" : "|")) continue;
    if (!scanner.at(last ? "|" : ";")) {
      scanner.expected(last ? "';'" : "'|'", "a cell holds one instruction; '|' separates cells, and ';' ends a row");
    }
    draft.source.fail(scanner.offset(),
                      std::string{"this row has "} + (last ? "more" : "fewer") + " cells than the test has threads",
                      "give each thread a cell, if only an empty one; ';' ends a whole row, not an instruction");
  }
}

void resolve_labels(const Source& source, ThreadDraft& thread) {
  std::vector<std::string> labels;
  for (InstructionDraft& each : thread.code) {
    if (!each.label.text.empty()) each.instruction.label = each.label.str();
    if (each.instruction.opcode != Opcode::label) continue;
    if (std::count(labels.begin(), labels.end(), each.label.text) != 0) {
      source.fail(each.offset, "the thread already has a label " + each.label.quoted(), "rename one of the two");
    }
    labels.push_back(each.label.str());
  }
  for (const InstructionDraft& each : thread.code) {
    if (each.label.text.empty() || std::count(labels.begin(), labels.end(), each.label.text) != 0) continue;
    const std::string near = suggest(each.label.text, labels);
    source.fail(each.label.offset, "the thread has no label " + each.label.quoted(),
                near.empty() ? "put '" + each.label.str() + ":' in a cell of the same column" : near);
  }
}

void read_table(Scanner& scanner, Draft& draft) {
  int count = 1;
  for (; scanner.accept("|"); ++count) read_thread_head(scanner, draft, count);
  scanner.expect(";", "the row of threads looks like this: P0@cta 0,gpu 0 | P1@cta 1,gpu 0 ;");
  check_thread_count(draft, count);
  while (!scanner.at_end() && !at_conditions(scanner) && !at_scope_tree(scanner)) read_row(scanner, draft);
  if (at_scope_tree(scanner)) read_scope_tree(scanner, draft);
  for (int i = 0; i < count; ++i) {
    if (draft.test.threads[i].blocks > 1 || draft.test.threads[i].lanes > 1) {
      draft.source.fail(draft.threads[i].offset, "only a C++ body can run in several blocks or lanes",
                        "give each copy a column of its own");
    }
    resolve_labels(draft.source, draft.threads[i]);
  }
}

}  // namespace

void read_threads(Scanner& scanner, Draft& draft) {
  if (scanner.accept_keyword("prelude")) draft.test.prelude = read_cpp(scanner);
  if (at_launches(scanner)) {
    read_launches(scanner, draft);
    return;
  }
  read_thread_head(scanner, draft, 0);
  if (scanner.at("{") || draft.test.prelude) {
    read_bodies(scanner, draft);
  } else {
    read_table(scanner, draft);
  }
}

}  // namespace dogcat::syntax
