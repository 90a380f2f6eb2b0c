// code_facts.hpp: what the checker's reading of some PTX says about its lines, which the text alone does not.
#pragma once

#include <map>
#include <set>
#include <string>

#include "litmus/ir/workload.hpp"

namespace dogcat::rewrite {

class CodeFacts {
 public:
  CodeFacts(const Module& module, std::string file);

  // "scan.cu:13", of the user's own code.
  [[nodiscard]] std::string place(int line) const;
  // What a trap says, with its place.
  [[nodiscard]] std::string trap_words(int line) const;
  // The line is in a loop that only waits: it carries no value from round to round, and writes nothing but a lock.
  [[nodiscard]] bool only_waits(int line) const { return waiting_.contains(line); }
  // The same of the loop that the branch on this line closes.
  [[nodiscard]] bool closes_wait(int line) const { return wait_ends_.contains(line) && !work_ends_.contains(line); }

 private:
  void study_loops(const Kernel& kernel);

  std::string file_;
  std::map<int, const Instruction*> instructions_;
  std::set<int> waiting_;
  std::set<int> wait_ends_;
  std::set<int> work_ends_;
};

}  // namespace dogcat::rewrite
