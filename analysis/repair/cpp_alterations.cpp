#include "analysis/repair/cpp_alterations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/repair/ptx_text.hpp"
#include "litmus/support/text.hpp"

namespace dogcat::repair {
namespace {

class Respelling {
 public:
  explicit Respelling(const CppAlteration& wanted) : wanted_{wanted}, outline_{wanted.outline} {}

  [[nodiscard]] std::optional<Rewrite> in_statement(TokenRange head) const {
    if (std::optional<Rewrite> in_assembly = in_strings(head)) return in_assembly;
    if (wanted_.alteration == Alteration::make_volatile) return as_volatile(head);
    for (int token = head.first; token < head.last; ++token) {
      if (const std::string word = new_word(head, token); !word.empty()) return replace(token, word);
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Rewrite> scope_before(int token) const {
    for (; token >= 0; --token) {
      if (!outline_[token].starts_with("thread_scope_")) continue;
      if (const std::string word = wider(outline_[token]); !word.empty()) return replace(token, word);
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::string place(int token) const {
    return wanted_.documents[wanted_.document].place(outline_.begin(token));
  }

  [[nodiscard]] Rewrite replace(int token, const std::string& word) const {
    const std::string_view old = outline_[token];
    return {word == "*" ? fmt::format("read with an ordinary load, not `{}`, at {}", old, place(token))
                        : fmt::format("make `{}` at {} `{}`", old, place(token), word),
            {{wanted_.document, outline_.begin(token), std::numeric_limits<int>::max(), old.size(), word}}};
  }

  [[nodiscard]] std::optional<Rewrite> in_strings(TokenRange head) const {
    const std::string_view mnemonic = mnemonic_of(wanted_.instruction);
    for (int token = head.first; token < head.last && !mnemonic.empty(); ++token) {
      const std::size_t at = outline_[token].ends_with('"') ? outline_[token].find(mnemonic) : std::string_view::npos;
      if (at == std::string_view::npos) continue;
      return alter_ptx(wanted_.documents, wanted_.document, outline_.begin(token) + at, wanted_.instruction,
                       wanted_.alteration);
    }
    return std::nullopt;
  }

  // Empty if the token is not one to change.
  [[nodiscard]] std::string new_word(TokenRange head, int token) const {
    if (!wanted_.instruction.accesses_memory() && wanted_.instruction.opcode != Opcode::fence)
      return barrier_word(outline_[token]);
    switch (wanted_.alteration) {
      case Alteration::acquire: return stronger(head, token, "acquire", "ACQUIRE");
      case Alteration::release: return stronger(head, token, "release", "RELEASE");
      case Alteration::acq_rel: return stronger(head, token, "acq_rel", "ACQ_REL");
      case Alteration::gpu_scope:
      case Alteration::sys_scope: return wider(outline_[token]);
      case Alteration::coherent: return outline_[token] == "__ldg" ? "*" : "";
      case Alteration::cluster_scope:
      case Alteration::make_volatile:
      case Alteration::atom: break;
    }
    return "";
  }

  // The tags of `cuda::ptx`, and the intrinsic for a cluster's barrier.
  [[nodiscard]] std::string barrier_word(std::string_view word) const {
    if (wanted_.alteration == Alteration::cluster_scope) return word == "scope_cta" ? "scope_cluster" : "";
    if (word == "__cluster_barrier_arrive_relaxed") return "__cluster_barrier_arrive";
    if (word != "sem_relaxed") return "";
    return wanted_.alteration == Alteration::release ? "sem_release" : "sem_acquire";
  }

  // Whether the token is an argument of a call that could have made the instruction.
  [[nodiscard]] bool is_in_its_call(TokenRange head, int token) const {
    int open = token;
    while (open > head.first && (outline_[open] != "(" || outline_.skip(open) <= token)) --open;
    const auto has = [&](std::string_view part) { return outline_[open - 1].find(part) != std::string_view::npos; };
    const Opcode made = has("load") || has("wait")     ? Opcode::load
                        : has("store") || has("clear") ? Opcode::store
                        : has("fence")                 ? Opcode::fence
                                                       : Opcode::atomic;
    return made == (wanted_.instruction.updates() ? Opcode::atomic : wanted_.instruction.opcode);
  }

  [[nodiscard]] std::string stronger(TokenRange head, int token, const char* order, const char* capitals) const {
    const std::string word = lower_case(outline_[token]);
    const bool is_order = word.ends_with("relaxed") || word.ends_with("acquire") || word.ends_with("release");
    const std::string prefix{outline_[token].substr(0, is_order ? word.size() - 7 : 0)};
    if (!is_order || !is_in_its_call(head, token)) return "";
    if (prefix == "__NV_ATOMIC_" || prefix == "__ATOMIC_") return prefix + capitals;
    return prefix == "memory_order_" || outline_[token - 2] == "memory_order" ? prefix + order : "";
  }

  [[nodiscard]] std::string wider(std::string_view word) const {
    const Instruction& instruction = wanted_.instruction;
    const bool to_system = wanted_.alteration == Alteration::sys_scope;
    const bool from_block = instruction.scope < Scope::gpu;
    if (word == (from_block ? "thread_scope_block" : "thread_scope_device")) {
      return to_system ? "thread_scope_system" : "thread_scope_device";
    }
    if (word == (from_block ? "__NV_THREAD_SCOPE_BLOCK" : "__NV_THREAD_SCOPE_DEVICE")) {
      return to_system ? "__NV_THREAD_SCOPE_SYSTEM" : "__NV_THREAD_SCOPE_DEVICE";
    }
    const bool is_intrinsic = instruction.opcode == Opcode::fence
                                  ? word.starts_with("__threadfence")
                                  : instruction.updates() && word.starts_with("atomic") && !word.starts_with("atomic_");
    if (!is_intrinsic || word.ends_with("_block") != from_block) return "";
    return std::string{word.substr(0, from_block ? word.rfind('_') : word.size())} + (to_system ? "_system" : "");
  }

  // The name at `token`, with its subscripts and members.
  [[nodiscard]] int end_of_object(int token) const {
    for (++token;;) {
      if (outline_[token] == "[") {
        token = outline_.skip(token);
      } else if ((outline_[token] == "." || outline_[token] == "->") && outline_.is_name(token + 1)) {
        token += 2;
      } else {
        return token;
      }
    }
  }

  [[nodiscard]] bool is_dereference(int token) const {
    const std::string_view before = outline_[token - 1];
    const bool follows_value = (outline_.is_name(token - 1) && before != "return") || before == "]";
    return outline_[token] == "*" && !follows_value && outline_.is_name(token + 1);
  }

  // The first token of the expression that the instruction reads or writes; negative if it cannot be told.
  [[nodiscard]] int find_object(TokenRange head) const {
    const int assignment = outline_.assignment_in(head);
    if (wanted_.instruction.writes()) {
      const int name = head.first + (outline_[head.first] == "*" ? 1 : 0);
      return outline_.is_name(name) && end_of_object(name) == assignment ? head.first : -1;
    }
    int found = -1;
    for (int token = std::max(head.first, assignment + 1); token < head.last; ++token) {
      const std::string_view before = outline_[token - 1];
      if (!outline_.is_name(token) || before == "." || before == "->" || before == "::") continue;
      const int first = token > head.first && is_dereference(token - 1) ? token - 1 : token;
      if (outline_[end_of_object(token)] == "(" || before == "&") continue;
      if (outline_[token] == wanted_.variable) return first;
      const bool is_memory = first < token || outline_[token + 1] == "[" || outline_[token + 1] == "->";
      if (is_memory && found < 0) found = first;
    }
    return found;
  }

  [[nodiscard]] std::optional<Rewrite> as_volatile(TokenRange head) const {
    const int first = find_object(head);
    if (first < 0 || wanted_.instruction.elements > 1) return std::nullopt;
    const bool has_star = outline_[first] == "*";
    const TokenRange object{first, end_of_object(first + (has_star ? 1 : 0))};
    return Rewrite{fmt::format("make the {} of `{}` at {} volatile", wanted_.instruction.writes() ? "write" : "read",
                               outline_.text(object), place(first)),
                   {{wanted_.document, outline_.begin(first), std::numeric_limits<int>::max(), has_star ? 1U : 0U,
                     fmt::format("*(volatile {}*){}", wanted_.type, has_star ? "" : "&")}}};
  }

  const CppAlteration& wanted_;
  const CppOutline& outline_;
};

}  // namespace

std::optional<Rewrite> alter_statement(const CppAlteration& wanted, const CppStatement& statement) {
  return Respelling{wanted}.in_statement(statement.head);
}

std::optional<Rewrite> alter_declared_scope(const CppAlteration& wanted, const CppStatement& statement) {
  return Respelling{wanted}.scope_before(statement.head.first);
}

}  // namespace dogcat::repair
