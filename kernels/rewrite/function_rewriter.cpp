#include "kernels/rewrite/function_rewriter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "kernels/emit/source_lines.hpp"
#include "kernels/rewrite/followers.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"

namespace dogcat::rewrite {
namespace {

bool is_plain_access(const Piece& piece) {
  return piece.kind == Piece::Kind::instruction && is_any_of(piece.name(), {"ld", "ldu", "st", "atom", "red"}) &&
         !piece.has("param") && !piece.has("local") && !piece.has("const");
}

// From "v4" and "f32", or from "f16x2" or "bf16".
int access_bytes(const Piece& access) {
  int elements = 1;
  int bits = 0;
  for (std::string_view word : split(access.opcode, '.')) {
    if (word.starts_with("bf")) word.remove_prefix(1);
    int number = 0;
    if (word.size() < 2 || std::from_chars(word.data() + 1, word.data() + word.size(), number).ec != std::errc{})
      continue;
    if (word[0] == 'v') elements = number;
    if (std::string_view{"busf"}.find(word[0]) != std::string_view::npos)
      bits = word.ends_with("x2") ? 2 * number : number;
  }
  return std::max(elements * bits / 8, 1);
}

void replace_word(std::string& opcode, std::string_view word, std::string_view with) {
  std::vector<std::string> words;
  for (const std::string_view each : split(opcode, '.')) {
    const bool matches = each.substr(0, each.find(':')) == word;
    if (!matches || !with.empty()) words.emplace_back(matches ? with : each);
  }
  opcode = join(words, ".");
}

class FunctionRewriter {
 public:
  FunctionRewriter(const Item& function, const ModuleContext& context, const std::string& end)
      : function_{function}, context_{context}, end_{end} {
    if (function.kind == Item::Kind::kernel) parameters_ = parameter_names(function);
  }

  std::string run() {
    const std::set<const Piece*> unneeded = passing_to_dropped_calls();
    for (const Piece& piece : function_.body) {
      if (unneeded.contains(&piece)) continue;
      if (piece.kind == Piece::Kind::instruction) {
        write_instruction(piece);
        continue;
      }
      if (piece.opcode.starts_with(".global")) refuse(piece, "a global variable within a function");
      if (piece.kind == Piece::Kind::directive && !piece.opcode.starts_with(".reg")) {
        for (std::string& name : identifiers(piece.opcode)) variables_.insert(std::move(name));
      }
      text_ += piece.text();
    }
    return std::move(text_);
  }

 private:
  [[noreturn]] void refuse(const Piece& piece, const std::string& what) const {
    throw Unsupported{fmt::format("{}: dogcat cannot run {} on the GPU", context_.facts.place(piece.line), what)};
  }

  // A call of a function that is only declared does not stay, and ptxas crashes on parameters that no call takes.
  [[nodiscard]] std::set<const Piece*> passing_to_dropped_calls() const {
    std::set<const Piece*> dropped;
    std::multimap<std::string, const Piece*> arguments;
    std::set<std::string> results;
    for (const Piece& piece : function_.body) {
      if (piece.kind != Piece::Kind::instruction) continue;
      if (piece.name() == "st" && piece.has("param")) arguments.emplace(base_and_offset(piece).first, &piece);
      if (piece.name() == "ld" && piece.has("param") && results.contains(base_and_offset(piece).first))
        dropped.insert(&piece);
      if (piece.name() != "call") continue;
      const std::vector<std::string> names = identifiers(join(piece.operands, ","));
      const bool is_dropped =
          std::ranges::any_of(names, [&](const std::string& name) { return context_.undefined.contains(name); });
      results = is_dropped ? std::set<std::string>{names.begin(), names.end()} : std::set<std::string>{};
      for (const auto& [name, store] : std::exchange(arguments, {})) {
        if (results.contains(name)) dropped.insert(store);
      }
    }
    return dropped;
  }

  [[nodiscard]] int stop(Stop::Kind kind, std::string words) const {
    std::vector<Stop>& stops = context_.stops;
    const Stop wanted{kind, std::move(words)};
    const auto known = std::find(stops.begin(), stops.end(), wanted);
    if (known != stops.end()) return static_cast<int>(known - stops.begin()) + 1;
    stops.push_back(wanted);
    return static_cast<int>(stops.size());
  }

  [[nodiscard]] int running_out(const Piece& piece, bool waits) const {
    return stop(waits ? Stop::Kind::wait : Stop::Kind::work, context_.facts.place(piece.line));
  }

  // A variable becomes a register that points into the instance's memory, which holds any offset outside brackets too.
  void relocate(Piece& piece) {
    bool relocated = false;
    const auto replacement = [&](const std::string& name) {
      if (name.find('.') == std::string::npos && !stand_in(name + ".x").empty())
        refuse(piece, name + " as a whole vector");
      if (!context_.relocated.contains(name)) return stand_in(name).empty() ? name : stand_in(name);
      if (std::exchange(relocated, true)) refuse(piece, "two variables in one operand");
      return fmt::format("{}", context_.setting.memory.offset_of(name));
    };
    for (std::string& operand : piece.operands) {
      relocated = false;
      operand = map_identifiers(operand, replacement);
      if (!relocated) continue;
      const bool is_address = operand.starts_with('[');
      std::string sum = is_address ? operand.substr(1, operand.size() - 2) : operand;
      if (sum.starts_with("generic")) sum.erase(0, 7);
      std::replace(sum.begin(), sum.end(), '[', '+');
      if (std::erase(sum, ']') > 0) refuse(piece, "an element of a variable, named by its index");
      const std::string pointer = fmt::format("%dc_variable{}", pointers_++);
      text_ += fmt::format("\t.reg .b64 {0}; add.s64 {0}, %dc_memory, {1};\n", pointer, sum);
      operand = is_address ? "[" + pointer + "]" : pointer;
    }
  }

  [[nodiscard]] static std::pair<std::string, std::string> base_and_offset(const Piece& access) {
    const auto address = std::find_if(access.operands.begin(), access.operands.end(),
                                      [](const std::string& operand) { return operand.starts_with('['); });
    if (address == access.operands.end()) return {"0", "0"};
    const std::string inside = address->substr(1, address->find(']') - 1);
    const std::size_t sign = inside.find_first_of("+-", 1);
    if (sign == std::string::npos) return {inside, "0"};
    return {inside.substr(0, sign), inside.substr(inside[sign] == '+' ? sign + 1 : sign)};
  }

  void localise_parameter(Piece& piece) const {
    if (function_.kind != Item::Kind::kernel || !piece.has("param")) return;
    const std::string base = base_and_offset(piece).first;
    const bool is_of_a_call =
        variables_.contains(base) && std::count(parameters_.begin(), parameters_.end(), base) == 0;
    if (piece.name() == "cvta" || (piece.name() == "ld" && !is_of_a_call)) replace_word(piece.opcode, "param", "local");
  }

  void check_access(const Piece& piece) {
    if (!is_plain_access(piece) || piece.has("shared") || piece.has("async")) return;
    const auto [base, offset] = base_and_offset(piece);
    const bool generic = !piece.has("global");
    if (variables_.contains(base) || context_.other_variables.contains(base)) return;
    if (generic && piece.name() == "ld" && context_.has_generic_constants) return;
    const int number = stop(Stop::Kind::out_of_bounds, context_.facts.place(piece.line));
    text_ += check_bounds(context_.setting, {piece.guard, base, offset, access_bytes(piece), generic}, number);
  }

  void write_trap(const Piece& piece) {
    text_ += stop_if(context_.setting, piece.guard, stop(Stop::Kind::trap, context_.facts.trap_words(piece.line)));
  }

  // Neither a sleep nor a try_wait has a length that a count of rounds could bound.
  void bound_waits(Piece& piece) {
    constexpr int free_tries = 16;
    const bool may_suspend = piece.name() == "mbarrier" && piece.has("try_wait");
    if (may_suspend) piece.operands.resize(3);  // without its hint, which may ask for seconds
    if (may_suspend || piece.name() == "nanosleep") {
      text_ += bound_time(context_.setting, running_out(piece, context_.facts.only_waits(piece.line)),
                          may_suspend ? free_tries : 0);
    }
    if (!piece.jumps_back) return;
    const bool waits = context_.facts.closes_wait(piece.line);
    text_ += bound_loop(context_.setting, running_out(piece, waits), waits);
  }

  // Returns whether the call itself stays.
  bool write_call(const Piece& call) {
    const auto callee = std::find_if(call.operands.begin(), call.operands.end(),
                                     [](const std::string& operand) { return !operand.starts_with('('); });
    if (callee == call.operands.end() || !context_.undefined.contains(*callee)) {
      text_ += bound_time(context_.setting, running_out(call, false));
      return true;
    }
    if (*callee == "__assertfail") {
      write_trap(call);
    } else if (*callee != "vprintf") {  // millions of instances would all print
      refuse(call, "a call of " + *callee);
    }
    return false;
  }

  void write_instruction(Piece piece) {
    const std::string name{piece.name()};
    if (is_any_of(name, {"setmaxnreg", "tcgen05", "clusterlaunchcontrol", "tex", "tld4", "suld", "sust", "sured"})) {
      refuse(piece, name);
    }
    if (name == "nanosleep" && piece.operands == std::vector<std::string>{"0"}) return;
    if (context_.setting.has_followers) {
      Guarded guarded = with_followers(piece);
      text_ += guarded.before;
      piece.guard = std::move(guarded.guard);
    }
    if (name == "trap" || name == "brkpt") {
      write_trap(piece);
      return;
    }
    if (name == "call" && !write_call(piece)) return;
    if (!end_.empty() && (name == "exit" || (name == "ret" && function_.kind == Item::Kind::kernel))) {
      if (function_.kind != Item::Kind::kernel) refuse(piece, "an exit from within a function");
      piece.opcode = "bra";
      piece.operands = {end_};
    }
    bound_waits(piece);
    if (context_.unaligns_barriers && (is_block_barrier(piece) || name == "barrier")) {
      replace_word(piece.opcode, "bar", "barrier");
      replace_word(piece.opcode, "aligned", "");
    }
    relocate(piece);
    localise_parameter(piece);
    check_access(piece);
    const auto site = context_.stress_sites.find(piece.line);
    if (site != context_.stress_sites.end() && (is_visible_access(piece) || synchronises(piece))) {
      text_ += stress(context_.setting, {site->second, context_.facts.only_waits(piece.line)});
    }
    // The line number tells the audit which machine instructions are the test's.
    text_ += fmt::format("\t.loc 1 {} 0\n{}{}", first_test_line + piece.line, piece.text(), own_line);
  }

  const Item& function_;
  const ModuleContext& context_;
  const std::string& end_;
  std::vector<std::string> parameters_;
  std::set<std::string> variables_;  // declared so far, and not as registers
  int pointers_ = 0;
  std::string text_;
};

}  // namespace

bool is_visible_access(const Piece& piece) {
  return is_plain_access(piece) ||
         (piece.kind == Piece::Kind::instruction && piece.name() == "cp" && piece.operands.size() > 1);
}

bool is_block_barrier(const Piece& piece) {
  return piece.kind == Piece::Kind::instruction && is_any_of(piece.name(), {"bar", "barrier"}) && !piece.has("warp") &&
         !piece.has("cluster");
}

bool synchronises(const Piece& piece) {
  if (piece.kind != Piece::Kind::instruction) return false;
  if (is_any_of(piece.name(), {"atom", "red", "fence", "membar", "mbarrier", "griddepcontrol"})) return true;
  return is_plain_access(piece) &&
         (piece.has("volatile") || piece.has("relaxed") || piece.has("acquire") || piece.has("release"));
}

std::string rewrite_body(const Item& function, const ModuleContext& context, const std::string& end) {
  return FunctionRewriter{function, context, end}.run();
}

}  // namespace dogcat::rewrite
