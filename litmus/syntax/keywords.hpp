// keywords.hpp: the words for each enumeration, shared by the parser and the printer.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "litmus/ir/test.hpp"

namespace dogcat::syntax {

// The words stand in the order of the enumeration.
template <typename Enum, std::size_t Count>
struct Keywords {
  std::array<std::string_view, Count> words;

  [[nodiscard]] std::string operator[](Enum value) const { return std::string{words.at(static_cast<int>(value))}; }
  [[nodiscard]] std::optional<Enum> find(std::string_view word) const {
    for (std::size_t i = 0; i < Count; ++i) {
      if (words[i] == word) return static_cast<Enum>(i);
    }
    return std::nullopt;
  }
};

inline constexpr Keywords<Scope, 4> scopes{{"cta", "cluster", "gpu", "sys"}};
inline constexpr Keywords<Order, 8> orders{
    {"weak", "volatile", "mmio", "relaxed", "acquire", "release", "acq_rel", "sc"}};
inline constexpr Keywords<Proxy, 7> proxies{{"generic", "surface", "texture", "constant", "alias", "nc", "async"}};
inline constexpr Keywords<Space, 3> spaces{{"global", "shared", "host"}};
inline constexpr Keywords<Spelling, 3> spellings{{"ptx", "cuda", "atomic_ref"}};
inline constexpr Keywords<Arithmetic, 13> arithmetics{
    {"add", "sub", "mul", "div", "and", "or", "xor", "min", "max", "inc", "dec", "exch", "cas"}};
inline constexpr Keywords<Relation, 6> relations{{"eq", "ne", "lt", "le", "gt", "ge"}};
inline constexpr Keywords<Relation, 6> relation_symbols{{"==", "!=", "<", "<=", ">", ">="}};
inline constexpr Keywords<StateSpace, 6> state_spaces{{"generic", "global", "shared", "local", "const", "param"}};
inline constexpr Keywords<AsyncAction, 9> mbarrier_actions{
    {"", "init", "inval", "arrive", "arrive_drop", "expect_tx", "complete_tx", "test_wait", "test_wait.parity"}};
inline constexpr Keywords<Collective, 16> collective_modes{
    {"", "up", "down", "bfly", "idx", "all", "any", "uni", "ballot", "popc", "", "any", "all", "", "", ""}};
// clang-format off
inline constexpr Keywords<Modifier, 66> modifier_words{{
    "eq", "ne", "lt", "le", "gt", "ge", "equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan", "ls", "hs",
    "lo", "hi", "wide", "cc",
    "and", "or", "xor",
    "approx", "full", "rn", "rz", "rm", "rp", "rni", "rzi", "rmi", "rpi", "rna",
    "ftz", "sat", "relu", "satfinite", "NaN", "xorsign", "abs",
    "l", "r", "clamp", "wrap", "shiftamt",
    "f4e", "b4e", "rc8", "ecl", "ecr", "rc16",
    "finite", "infinite", "number", "notanumber", "normal", "subnormal",
    "to", "global", "shared", "shared::cta", "shared::cluster", "local", "const", "param"}};
inline constexpr Keywords<Special, 38> specials{{
    "",
    "tid.x", "tid.y", "tid.z", "ntid.x", "ntid.y", "ntid.z",
    "ctaid.x", "ctaid.y", "ctaid.z", "nctaid.x", "nctaid.y", "nctaid.z",
    "clusterid.x", "clusterid.y", "clusterid.z", "nclusterid.x", "nclusterid.y", "nclusterid.z",
    "cluster_ctaid.x", "cluster_ctaid.y", "cluster_ctaid.z", "cluster_nctaid.x", "cluster_nctaid.y", "cluster_nctaid.z",
    "cluster_ctarank", "cluster_nctarank",
    "laneid", "warpid", "lanemask_eq", "lanemask_le", "lanemask_lt", "lanemask_ge", "lanemask_gt",
    "dynamic_smem_size", "envreg1", "envreg2", "globaltimer"}};
// clang-format on
static_assert(modifier_words.words.size() == static_cast<int>(Modifier::carry_in) &&
              !modifier_words.words.back().empty());
static_assert(specials.words.size() == static_cast<int>(Special::time) + 1 && !specials.words.back().empty());
inline constexpr Keywords<Quantifier, 3> quantifiers{{"exists", "~exists", "forall"}};

}  // namespace dogcat::syntax
