// function_rewriter.hpp: rewrites the body of a kernel or a function, statement by statement.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "kernels/rewrite/code_facts.hpp"
#include "kernels/rewrite/ptx_pieces.hpp"
#include "kernels/rewrite/snippets.hpp"
#include "kernels/rewrite/wave_plan.hpp"

namespace dogcat::rewrite {

// What the functions of one rewritten module have in common.
struct ModuleContext {
  Setting setting;
  const CodeFacts& facts;
  std::vector<Stop>& stops;
  std::set<std::string> relocated;        // the __device__ variables
  std::set<std::string> other_variables;  // shared and constant
  std::set<std::string> undefined;        // functions that are only declared
  std::map<int, int> stress_sites;        // by line
  bool unaligns_barriers = false;         // since bodies that share a warp meet at different instructions
  bool has_generic_constants = false;     // which a generic load may then reach, outside the instance's memory
};

// An access to memory that other threads may see; and such an access, fence or barrier that can order others.
[[nodiscard]] bool is_visible_access(const Piece& piece);
[[nodiscard]] bool synchronises(const Piece& piece);
[[nodiscard]] bool is_block_barrier(const Piece& piece);

// A kernel's `parameters` have become local variables of the same names. If `end` is not empty, a kernel goes to that
// label instead of returning.
[[nodiscard]] std::string rewrite_body(const Item& function, const ModuleContext& context, const std::string& end);

}  // namespace dogcat::rewrite
