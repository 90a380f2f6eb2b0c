// init_block.cpp: reads the declarations and directives between the braces after the header.
#include <algorithm>

#include "litmus/support/limits.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/constants.hpp"
#include "litmus/syntax/draft.hpp"
#include "litmus/syntax/keywords.hpp"

namespace dogcat::syntax {
namespace {

constexpr std::string_view entry_hint = "entries look like 'x = 0;', 'shared u64 y = ones;' or 'P0:r0 = 1;'";

Word read_value(Scanner& scanner) { return scanner.literal("a constant", entry_hint); }

std::string read_words(Scanner& scanner) {
  return scanner.quoted("words in quotes", "write it like this: @outcome \"data stale\" P1:r1 == 0;").str();
}

void read_directive(Scanner& scanner, Draft& draft) {
  const Word word = scanner.name("a directive", "directives look like '@spelling cuda;'");
  const std::string directive = lower_case(word.text);
  if (directive == "spelling") {
    const std::optional<Spelling> spelling = spellings.find(lower_case(scanner.peek_word()));
    if (!spelling) scanner.expected("a spelling", "the spellings are ptx, cuda and atomic_ref");
    draft.test.spelling = *spelling;
    scanner = scanner.after_word();
  } else if (directive == "about" && scanner.accept_keyword("hangs")) {
    draft.test.about_hangs = true;
  } else if (directive == "about") {
    draft.test.about_compiler = scanner.accept_keyword("compiler");
    if (!draft.test.about_compiler && !scanner.accept_keyword("hardware")) {
      scanner.expected("'compiler', 'hardware' or 'hangs'",
                       "'@about compiler;' makes removed accesses the test's finding");
    }
  } else if (directive == "timeout") {
    draft.test.timeout_words = read_words(scanner);
  } else if (directive == "outcome") {
    draft.test.outcome_names.push_back({.words = read_words(scanner)});
    draft.outcome_formulas.push_back(scanner.offset());
    scanner.skip_entry();
  } else {
    draft.source.fail(word.offset, "unknown directive '@" + word.str() + "'",
                      "the directives are @param, @exclude, @core, @spelling, @about, @outcome and @timeout");
  }
}

// Saying the same thing twice is harmless; anything else leaves the value in doubt.
void check_repeat(const Source& source, const Word& name, bool same) {
  if (!same) source.fail(name.offset, name.quoted() + " is declared twice", "remove one of the two declarations");
}

// `0:.reg .b64 r8 = x`, of the GPU_PTX dialect, is a `mov` before the thread's code.
void start_with_address(Draft& draft, int thread, int reg, const Word& location) {
  const Address address = draft.location(location);
  if (address.alias >= 0) draft.source.fail(location.offset, "the address of an alias cannot be taken", "");
  draft.threads[thread].takes_addresses = true;
  draft.add_instruction(
      thread, {.instruction = {.opcode = Opcode::move, .results = {reg}, .operands = {{.location = address.location}}},
               .offset = location.offset,
               .type = draft.threads[thread].registers[reg].type,
               .addresses = {{{.name = location}}},
               .operands = {location}});
}

void read_register(Scanner& scanner, Draft& draft, std::optional<Type> type) {
  const std::size_t offset = scanner.offset();
  const int thread = read_thread_prefix(scanner, draft);
  draft.reach_thread(thread, offset);
  const bool as_in_ptx = !type && scanner.accept(".");
  if (as_in_ptx) {
    if (scanner.accept_keyword("reg") && scanner.accept(".")) type = type_named(scanner.peek_word());
    if (!type) scanner.expected("'.reg' and a type", "write it like this: 0:.reg .b64 r8 = x;");
    scanner = scanner.after_word();
  }
  const Word name = read_register_name(scanner);
  RegisterDraft declared{.offset = offset, .type = type, .defined = true, .observable = !as_in_ptx};
  std::optional<Word> pointee;
  if (scanner.accept("=")) {
    const Word value = read_value(scanner);
    (as_in_ptx && !is_constant(value.text) ? pointee : declared.initial) = value;
  }
  const bool repeated = draft.find_register(thread, name.text).has_value();
  const int index = draft.register_index(thread, name);
  RegisterDraft& known = draft.threads[thread].registers[index];
  check_repeat(draft.source, name,
               !repeated || (known.type == type &&
                             known.initial.value_or(Word{}).text == declared.initial.value_or(Word{}).text));
  known = declared;
  if (pointee) start_with_address(draft, thread, index, *pointee);
}

void read_alias(Scanner& scanner, Draft& draft, const Word& name) {
  constexpr std::string_view hint = "an alias is written 'y @ generic aliases x'; or surface, texture or constant";
  if (scanner.at_keyword("cta") || scanner.at_keyword("host")) {
    draft.source.fail(name.offset, "the init block is still open here", "close it with '}' before the threads");
  }
  const std::optional<Proxy> proxy = proxies.find(lower_case(scanner.peek_word()));
  if (!proxy || *proxy > Proxy::constant) scanner.expected("a proxy", hint);
  scanner = scanner.after_word();
  if (!scanner.accept_keyword("aliases")) scanner.expected("'aliases'", hint);
  const Word target = scanner.name("a location", hint);
  const std::optional<Address> address = draft.find_location(target.text);
  if (!address) {
    draft.source.fail(target.offset, target.quoted() + " is not declared yet", "declare it before its aliases");
  }
  check_repeat(draft.source, name, !draft.find_location(name.text));
  draft.check_new_location(name);

  std::vector<Alias>& aliases = draft.test.aliases;
  Alias alias{.name = name.str(), .target = target.str(), .proxy = *proxy, .location = address->location};
  if (*proxy == Proxy::generic) {
    alias.virtual_address = 1 + static_cast<int>(std::count_if(aliases.begin(), aliases.end(), [&](const Alias& other) {
                              return other.location == alias.location && other.proxy == Proxy::generic;
                            }));
  } else if (address->alias >= 0) {
    alias.virtual_address = aliases[address->alias].virtual_address;
  }
  aliases.push_back(std::move(alias));
}

std::vector<Word> read_initial_values(Scanner& scanner, int count) {
  const std::size_t offset = scanner.offset();
  if (!scanner.accept("{")) return {read_value(scanner)};
  std::vector<Word> values;
  do {
    values.push_back(read_value(scanner));
  } while (scanner.accept(","));
  scanner.expect("}", "an array is set like this: u32 a[2] = {1, 2};");
  if (std::ssize(values) != count) {
    scanner.source().fail(offset, std::to_string(values.size()) + " values for " + std::to_string(count) + " elements",
                          "give one value for each element, or a single one without braces for them all");
  }
  return values;
}

bool at_home_gpu(Scanner scanner) { return scanner.accept("@") && scanner.at_keyword("gpu"); }

void read_location(Scanner& scanner, Draft& draft, const Word& name, LocationDraft declared) {
  int count = 1;
  if (scanner.accept("[")) {
    count = scanner.number("the number of elements", 1, limits::launch_elements);
    scanner.expect("]", "an array is declared like this: u32 a[32];");
  }
  if (scanner.accept("=")) declared.initial = read_initial_values(scanner, count);
  if (declared.space == Space::shared && scanner.accept("@")) {
    if (!scanner.accept_keyword("cta")) scanner.expected("'cta'", "write 'shared u32 x = 0 @ cta 1;'");
    declared.home_cta = scanner.number("the number of a block", 0, limits::place_number);
  } else if (declared.space != Space::host && at_home_gpu(scanner)) {
    scanner.accept("@");
    scanner = scanner.after_word();
    declared.home_gpu = scanner.number("the number of a GPU", 0, limits::place_number);
  }
  const bool repeated = draft.find_location(name.text).has_value();
  const Address address = draft.location(name);
  LocationDraft& known = draft.locations[address.location];
  int& known_count = draft.test.locations[address.location].count;
  const auto same_text = [](const Word& left, const Word& right) { return left.text == right.text; };
  check_repeat(draft.source, name,
               !repeated || (address.alias < 0 && known.type == declared.type && known.space == declared.space &&
                             known.home_cta == declared.home_cta && known.home_gpu == declared.home_gpu &&
                             known_count == count &&
                             std::equal(known.initial.begin(), known.initial.end(), declared.initial.begin(),
                                        declared.initial.end(), same_text)));
  known = std::move(declared);
  known_count = count;
}

// A word is a space or a type only if another follows, so a location may be called `host` or `s8`.
LocationDraft read_space_and_type(Scanner& scanner) {
  LocationDraft declared{.offset = scanner.offset()};
  while (scanner.accept(".") || (scanner.at_name() && !scanner.after_word().peek_word().empty())) {
    const std::optional<Space> space = spaces.find(lower_case(scanner.peek_word()));
    const std::optional<Type> type = type_named(scanner.peek_word());
    if (space && !declared.space) {
      declared.space = space;
    } else if (type && !declared.type) {
      declared.type = type;
    } else {
      scanner.expected("a space or a type",
                       "the spaces are global, shared and host; types are as in PTX: u32, s64, b128, f32");
    }
    scanner = scanner.after_word();
  }
  return declared;
}

void read_declaration(Scanner& scanner, Draft& draft) {
  LocationDraft declared = read_space_and_type(scanner);
  if (at_thread_prefix(scanner) && !declared.space) {
    read_register(scanner, draft, declared.type);
    return;
  }
  const Word name = scanner.name("a location, a register or '}'", entry_hint);
  if (declared.type == predicate_type)
    draft.source.fail(name.offset, "a predicate cannot be in memory", "write 'pred P0:p;'");
  if (!declared.space && !declared.type && !at_home_gpu(scanner) && scanner.accept("@")) {
    read_alias(scanner, draft, name);
  } else {
    read_location(scanner, draft, name, std::move(declared));
  }
}

}  // namespace

void read_init_block(Scanner& scanner, Draft& draft) {
  scanner.expect("{", entry_hint);
  while (!scanner.accept("}")) {
    if (scanner.accept(";")) continue;
    if (scanner.accept("@")) {
      read_directive(scanner, draft);
    } else {
      read_declaration(scanner, draft);
    }
    if (!scanner.at("}")) scanner.expect(";", "each entry of the init block ends with ';', and the block with '}'");
  }
  scanner.accept(";");
}

}  // namespace dogcat::syntax
