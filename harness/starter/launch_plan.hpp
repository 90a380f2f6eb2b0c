// launch_plan.hpp: a guess at how to launch one kernel, and the test that such guesses make.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "harness/starter/declarations.hpp"
#include "harness/starter/kernel_facts.hpp"

namespace dogcat::starter {

// A location if it has `elements`, and else a number.
struct PlannedArgument {
  std::string name;
  Type type;
  int elements = 0;
  std::string number;
  std::string target;  // what a wrapper sets from it: "p1" or "p1.rows"
};

struct LaunchPlan {
  std::string kernel;  // as a launch names it
  KernelFacts facts;
  int dynamic_shared_bytes = 0;
  std::vector<PlannedArgument> arguments;
  // A launch cannot pass a struct, but a wrapper can. It needs the parameters' C++ types, and declares p0, p1 and so
  // on.
  bool takes_struct = false;
  std::vector<std::string> parameter_types;
};

// `declared` is null for a kernel that the source does not spell out. The locations get names that are not yet `taken`.
[[nodiscard]] LaunchPlan plan_launch(const CompiledCode& code, const KernelSignature& signature,
                                     const KernelDeclaration* declared, const Declarations& source,
                                     std::set<std::string>& taken);

// `source` is relative to the test. Each note becomes a comment.
[[nodiscard]] std::string test_text(const std::string& source, std::span<const LaunchPlan> plans,
                                    std::span<const std::string> notes = {});

}  // namespace dogcat::starter
