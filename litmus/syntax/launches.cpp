#include "litmus/syntax/launches.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "litmus/support/limits.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/constants.hpp"

namespace dogcat::syntax {
namespace {

constexpr std::string_view launch_hint = "a launch is written as in CUDA: launch total<true><<<3, 64>>>(in, out, 192)";

// Editors that do not know CUDA put blanks between the three.
bool accept_chevrons(Scanner& scanner, std::string_view chevron) {
  Scanner ahead = scanner;
  for (int count = 0; count < 3; ++count) {
    if (!ahead.accept(chevron)) return false;
  }
  scanner = ahead;
  return true;
}

int read_in_range(Scanner& scanner, std::string_view what, int least, int most) {
  const std::size_t offset = scanner.offset();
  const std::int64_t value = read_integer_expression(scanner);
  if (value < least || value > most) {
    scanner.source().fail(offset, fmt::format("{} cannot be {}", what, value),
                          fmt::format("write a number from {} to {}", least, most));
  }
  return static_cast<int>(value);
}

Dim3 read_size_list(Scanner& scanner, std::string_view what, int most) {
  const std::size_t offset = scanner.offset();
  const std::string_view closer = scanner.accept("{") ? "}" : ")";
  if (closer == ")") scanner.expect("(", "write it like this: dim3(4, 2)");
  Dim3 size{1, 1, 1};
  std::size_t given = 0;
  std::size_t total = 1;
  do {
    total *= size[given++] = read_in_range(scanner, fmt::format("the number of {}", what), 1, most);
  } while (given < size.size() && scanner.accept(","));
  scanner.expect(closer, "there are at most three dimensions");
  scanner.source().limit(offset, total, most, what);
  return size;
}

Dim3 read_dim3(Scanner& scanner, std::string_view what, int most) {
  if (scanner.accept_keyword("dim3") || scanner.at("{")) return read_size_list(scanner, what, most);
  return {read_in_range(scanner, fmt::format("the number of {}", what), 1, most), 1, 1};
}

void read_attributes(Scanner& scanner, KernelLaunch& launch) {
  while (true) {
    if (scanner.at_keyword("cooperative") && scanner.after_word().at_name()) {
      launch.cooperative = scanner.accept_keyword("cooperative");
    } else if (scanner.at_keyword("dependent") && scanner.after_word().at_name()) {
      launch.submission.dependent = scanner.accept_keyword("dependent");
    } else if (scanner.at_keyword("gpu") && scanner.after_word().at("(")) {
      scanner = scanner.after_word();
      scanner.accept("(");
      launch.submission.gpu = read_in_range(scanner, "the number of a GPU", 0, limits::place_number);
      scanner.expect(")", "write it like this: launch gpu(1) k<<<1, 32>>>(a)");
    } else if (scanner.at_keyword("cluster") && scanner.after_word().at("(")) {
      scanner = scanner.after_word();
      launch.cluster = read_size_list(scanner, "blocks in a cluster", limits::cluster_blocks);
    } else {
      return;
    }
  }
}

// Blanks are kept only between words, so that the name reads the same however it was typed.
std::string read_kernel_name(Scanner& scanner) {
  const std::size_t offset = scanner.offset();
  if (!scanner.at_name() && !scanner.at("::")) scanner.expected("the name of a kernel", launch_hint);
  std::string name;
  while (!accept_chevrons(scanner, "<")) {
    const bool in_template = name.find('<') != none;
    const bool follows_word = !name.empty() && is_word_character(name.back());
    const std::string_view word = scanner.peek_word();
    const std::string_view marks = in_template ? ":<>,*&()[]+-/%!|^~=?." : ":<";
    const bool fits =
        word.empty() ? !scanner.at_end() && marks.find(scanner.rest()[0]) != none : in_template || !follows_word;
    if (!fits) scanner.expected("'<<<'", launch_hint);
    if (follows_word && !word.empty()) name += ' ';
    name += scanner.take(std::max<std::size_t>(word.size(), 1)).text;
    scanner.source().limit(offset, name.size(), limits::kernel_name_length, "characters in a kernel's name");
  }
  return name;
}

void read_configuration(Scanner& scanner, KernelLaunch& launch) {
  const std::size_t offset = scanner.offset();
  launch.blocks = read_dim3(scanner, "blocks", limits::launched_threads);
  scanner.expect(",", "give the grid and then the block: <<<3, 64>>>");
  launch.threads = read_dim3(scanner, "threads in a block", limits::block_threads);
  if (scanner.accept(",")) {
    launch.dynamic_shared_bytes = read_in_range(scanner, "the dynamic shared bytes", 0, limits::dynamic_shared_bytes);
    if (scanner.accept(",")) launch.submission.stream = scanner.number("the number of a stream", 0, limits::launches);
  }
  if (!accept_chevrons(scanner, ">")) scanner.expected("'>>>'", launch_hint);
  for (std::size_t axis = 0; launch.cluster && axis < launch.blocks.size(); ++axis) {
    if (launch.blocks[axis] % (*launch.cluster)[axis] == 0) continue;
    scanner.source().fail(offset, "the grid is not a whole number of clusters", "make it a multiple of the cluster");
  }
}

void read_pointer(Scanner& scanner, const Draft& draft, LaunchArgument& argument) {
  const bool address_of = scanner.accept("&");
  const Word name = scanner.name("a location", launch_hint);
  const std::optional<Address> address = draft.find_location(name.text);
  if (!address) {
    std::vector<std::string> known;
    known.reserve(draft.test.locations.size());
    for (const Location& location : draft.test.locations) known.push_back(location.name);
    const std::string near = suggest(name.text, known);
    draft.source.fail(name.offset, "the test has no location " + name.quoted(),
                      near.empty() ? "declare it in the init block: u32 " + name.str() + "[64];" : near);
  }
  argument.location = address->location;
  const int count = draft.test.locations[address->location].count;
  if (address_of && scanner.accept("[")) {
    argument.element = read_in_range(scanner, "the index", 0, count);
    scanner.expect("]", "an element's address is written &a[3] or a + 3");
  } else if (scanner.accept("+")) {
    argument.element = read_in_range(scanner, "the offset, which counts elements,", 0, count);
  }
}

std::string read_number(Scanner& scanner) {
  if (scanner.accept_keyword("true")) return "1";
  if (scanner.accept_keyword("false") || scanner.accept_keyword("nullptr") || scanner.accept_keyword("null"))
    return "0";
  if (!scanner.at("(") && !scanner.at("-(")) {
    Scanner ahead = scanner;
    const Word word = ahead.literal("a location or a number", launch_hint);
    if (ahead.at(",") || ahead.at(")")) {
      // Its parameter's type is not known yet, but a slip is best reported here.
      const std::string lower = lower_case(word.text);
      const bool is_single = lower.starts_with("0f");
      const bool is_float = lower.find("0x") == none && lower.find_first_of(".ef") != none;
      static_cast<void>(read_constant(
          scanner.source(), word,
          {is_float || lower.starts_with("0d") ? TypeKind::floating : TypeKind::bits, is_single ? 4 : 8}));
      scanner = ahead;
      return word.str();
    }
  }
  return std::to_string(read_integer_expression(scanner));
}

bool at_pointer(const Scanner& scanner, const Draft& draft) {
  if (scanner.at("&") || draft.find_location(scanner.peek_word())) return true;
  constexpr auto keywords = std::to_array<std::string_view>({"true", "false", "nullptr", "null", "sizeof"});
  return scanner.at_name() && !is_constant(scanner.peek_word()) &&
         std::none_of(keywords.begin(), keywords.end(),
                      [&](std::string_view each) { return scanner.at_keyword(each); });
}

void read_arguments(Scanner& scanner, const Draft& draft, KernelLaunch& launch) {
  scanner.expect("(", launch_hint);
  if (scanner.accept(")")) return;
  do {
    draft.source.limit(scanner.offset(), launch.arguments.size() + 1, limits::locations, "arguments");
    LaunchArgument& argument = launch.arguments.emplace_back();
    argument.position = draft.source.position(scanner.offset());
    if (at_pointer(scanner, draft)) {
      read_pointer(scanner, draft, argument);
    } else {
      argument.number = read_number(scanner);
    }
  } while (scanner.accept(","));
  scanner.expect(")", "an argument is a location, a location plus a number of elements, or a number");
}

void read_launch(Scanner& scanner, Draft& draft) {
  const std::size_t offset = scanner.offset();
  KernelLaunch launch{.position = draft.source.position(offset)};
  read_attributes(scanner, launch);
  launch.kernel = read_kernel_name(scanner);
  read_configuration(scanner, launch);
  read_arguments(scanner, draft, launch);
  std::vector<KernelLaunch>& launches = draft.test.launches;
  launches.push_back(std::move(launch));
  require_primary(draft, static_cast<int>(launches.size()) - 1, offset);
  draft.source.limit(offset, launches.size(), limits::launches, "launches");
  std::size_t threads = 0;
  for (const KernelLaunch& each : launches)
    threads += static_cast<std::size_t>(volume(each.blocks)) * volume(each.threads);
  draft.source.limit(offset, threads, limits::launched_threads, "threads in all launches");
}

void read_source_file(Scanner& scanner, Draft& draft) {
  const Word path = scanner.quoted("a file's name in quotes", "write it like this: source \"scan.cu\"");
  if (path.text.empty()) draft.source.fail(path.offset, "this names no file", "write it like this: source \"scan.cu\"");
  std::vector<SourceFile>& sources = draft.test.sources;
  draft.source.limit(path.offset, sources.size() + 1, limits::launches, "sources");
  sources.push_back({path.str(), draft.test.prelude.has_value(), draft.source.position(path.offset)});
}

// What the init block may hold for a table, but a kernel has no use for.
void check_declarations(const Draft& draft) {
  if (!draft.threads.empty()) {
    draft.source.fail(draft.threads.back().offset, "a launch has no named threads, and so no registers",
                      "let the kernel store what you want to see in a location");
  }
  if (!draft.test.aliases.empty()) {
    draft.source.fail(draft.locations[draft.test.aliases.front().location].offset, "a launch cannot use aliases",
                      "pass the location itself");
  }
  for (const LocationDraft& location : draft.locations) {
    if (location.space != Space::shared) continue;
    draft.source.fail(location.offset, "a kernel cannot be passed shared memory",
                      "declare it __shared__ in the kernel");
  }
}

std::string print_size_list(const Dim3& size) {
  const int used = size[2] > 1 ? 3 : size[1] > 1 ? 2 : 1;
  return join(std::span{size}.first(used), ", ");
}

std::string print_dim3(const Dim3& size) {
  return volume(size) == size[0] ? print_size_list(size) : "dim3(" + print_size_list(size) + ")";
}

}  // namespace

bool at_launches(const Scanner& scanner) { return scanner.at_keyword("source") || scanner.at_keyword("launch"); }

void read_launches(Scanner& scanner, Draft& draft) {
  check_declarations(draft);
  Test& test = draft.test;
  while (scanner.at_keyword("source") || (scanner.at_keyword("prelude") && !test.prelude)) {
    const std::size_t offset = scanner.offset();
    if (scanner.accept_keyword("source")) {
      read_source_file(scanner, draft);
    } else if (scanner.accept_keyword("prelude")) {
      const Word block = scanner.cpp_block();
      test.prelude = {block.str(), draft.source.position(block.offset)};
    }
    scanner.accept(";");
    const bool has_ptx = std::any_of(test.sources.begin(), test.sources.end(), std::mem_fn(&SourceFile::is_ptx));
    if (has_ptx && (test.sources.size() > 1 || test.prelude)) {
      draft.source.fail(offset, "a .ptx source stands alone", "remove the prelude and the other sources");
    }
  }
  if (!scanner.at_keyword("launch")) scanner.expected("'launch'", launch_hint);
  if (test.sources.empty() && !test.prelude) {
    draft.source.fail(scanner.offset(), "nothing defines this kernel",
                      "before the launch, name its file with 'source \"scan.cu\"', or write it in 'prelude { ... }'");
  }
  while (scanner.accept_keyword("launch")) {
    read_launch(scanner, draft);
    scanner.accept(";");
  }
}

std::string print_launch(const Test& test, const KernelLaunch& launch) {
  std::string text = launch.cooperative ? "launch cooperative " : "launch ";
  if (launch.submission.dependent) text += "dependent ";
  if (launch.submission.gpu > 0) text += fmt::format("gpu({}) ", launch.submission.gpu);
  if (launch.cluster) text += "cluster(" + print_size_list(*launch.cluster) + ") ";
  text += fmt::format("{}<<<{}, {}", launch.kernel, print_dim3(launch.blocks), print_dim3(launch.threads));
  if (launch.dynamic_shared_bytes > 0 || launch.submission.stream > 0)
    text += fmt::format(", {}", launch.dynamic_shared_bytes);
  if (launch.submission.stream > 0) text += fmt::format(", {}", launch.submission.stream);
  std::vector<std::string> arguments;
  arguments.reserve(launch.arguments.size());
  for (const LaunchArgument& argument : launch.arguments) {
    arguments.push_back(argument.location < 0 ? argument.number : test.locations.at(argument.location).name);
    if (argument.element > 0) arguments.back() += fmt::format(" + {}", argument.element);
  }
  return text + ">>>(" + join(arguments, ", ") + ")";
}

std::string print_sources(const Test& test, bool after_prelude) {
  std::string text;
  for (const SourceFile& source : test.sources) {
    if (source.after_prelude == after_prelude) text += fmt::format("source \"{}\"\n", source.path);
  }
  return text;
}

}  // namespace dogcat::syntax
