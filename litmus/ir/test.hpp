// test.hpp: what a litmus test is. Names are resolved to indices, and parameters are already substituted.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "litmus/ir/instruction.hpp"
#include "litmus/ir/launch.hpp"
#include "litmus/ir/placement.hpp"

namespace dogcat {

enum class Space : std::uint8_t { global, shared, host };
// How a kernel spells the accesses: inline PTX, classic CUDA C++, or cuda::atomic_ref.
enum class Spelling : std::uint8_t { ptx, cuda, atomic_ref };

// A piece of memory. A location's first byte is aligned to its size rounded up to a power of two, at most 128.
struct Location {
  std::string name;
  Type type;
  int count = 1;  // above 1 for an array
  Space space = Space::global;
  int home_cta = 0;                  // shared memory: the block that holds it
  std::vector<Value> initial = {0};  // one for each element
  std::optional<int> home_gpu;       // global memory: the GPU that holds it, if the test says
  [[nodiscard]] int bytes() const { return type.bytes * count; }
  bool operator==(const Location&) const = default;
};

// Another name for a location. A generic alias is a new virtual address; any other shares its target's.
struct Alias {
  std::string name;
  std::string target;
  Proxy proxy = Proxy::generic;
  int location = 0;
  int virtual_address = 0;  // 0 is the location's own address; generic aliases count from 1
  bool operator==(const Alias&) const = default;
};

// C++ that the user wrote. `position` is that of its first character.
struct CppText {
  std::string text;
  Position position;
  bool operator==(const CppText&) const = default;
};

struct Thread {
  Placement placement;
  std::vector<Register> registers;
  std::vector<Instruction> code;
  std::optional<CppText> body;  // instead of `code`; if one thread has a body, all have
  // A body may run in several blocks (cta, cta + 1, ...) or several lanes of a warp. The last copy is the observed one.
  int blocks = 1;
  int lanes = 1;
  // A GPU's grids are launched in the order of their numbers. All threads of one have its stream and `dependent`.
  int grid = 0;
  int stream = 0;
  bool dependent = false;
  bool operator==(const Thread&) const = default;
};

// A final value that outcomes hold: a thread's register, or (thread < 0) one element of a location.
struct Observable {
  int thread = -1;
  int index = 0;  // into Thread::registers or Test::locations
  int element = 0;
  [[nodiscard]] bool is_register() const { return thread >= 0; }
  auto operator<=>(const Observable&) const = default;
};

// One side of a comparison. A constant has the type of the other side.
struct Term {
  std::optional<Observable> observable;
  Value constant = 0;
  bool operator==(const Term&) const = default;
};

struct Formula {
  // `hybrid`: the values in `parts`, taken together, mix bytes of different writes.
  enum class Kind : std::uint8_t { comparison, hybrid, negation, conjunction, disjunction };
  Kind kind = Kind::comparison;
  Relation relation = Relation::eq;
  Term left;
  Term right;
  std::vector<Observable> parts;
  std::vector<Formula> children;
  bool operator==(const Formula&) const = default;
};

enum class Quantifier : std::uint8_t { exists, not_exists, forall };

// Plain words for the outcomes that satisfy a formula: "flag seen, data stale". The first match names an outcome.
struct OutcomeName {
  std::string words;
  Formula formula;
  bool operator==(const OutcomeName&) const = default;
};

struct Workload;
struct CompiledCode;

// What compiling a test adds to it. It takes no part in comparisons.
template <typename Product>
struct Compiled : std::shared_ptr<const Product> {
  using std::shared_ptr<const Product>::operator=;
  friend bool operator==(const Compiled& /*left*/, const Compiled& /*right*/) { return true; }
};

struct Test {
  // Out of line, since these are large, and every unit would compile them again.
  Test();
  Test(const Test&);
  Test(Test&&) noexcept;
  Test& operator=(const Test&);
  Test& operator=(Test&&) noexcept;
  ~Test();

  std::string name;         // unique within a run; a family's member carries its parameter values
  std::string description;  // the header's quoted strings, one a line
  std::string file;         // the path as given; empty for a built-in or generated test
  std::map<std::string, std::string> params;
  Spelling spelling = Spelling::ptx;
  bool about_compiler = false;  // accesses that the compiler removed are this test's finding
  bool about_hangs = false;     // so is a hang, which then fails nothing
  bool names_only_s32 = false;  // which nothing else would tell from naming no type; see has_types()

  std::vector<Location> locations;
  std::vector<Alias> aliases;
  std::vector<Thread> threads;
  std::optional<CppText> prelude;  // includes and helpers for C++ bodies, or kernels
  std::vector<SourceFile> sources;
  std::vector<KernelLaunch> launches;  // instead of `threads`
  Compiled<CompiledCode> code;         // the PTX of the bodies or the launches, once there is any
  Compiled<Workload> workload;         // that PTX, as the checker reads it
  Compiled<std::string> problem;       // why there is no workload, if compiling was tried

  std::vector<Observable> also_observed;  // `locations [...]`
  std::optional<Formula> filter;          // outcomes outside it satisfy and break no condition
  Quantifier quantifier = Quantifier::exists;
  Formula condition;
  std::vector<OutcomeName> outcome_names;
  std::string timeout_words;  // plain words for a spin that ran out: "flag never seen"

  [[nodiscard]] bool has_cpp_bodies() const { return !threads.empty() && threads.front().body.has_value(); }
  [[nodiscard]] bool is_compiled() const { return has_cpp_bodies() || !launches.empty(); }
  // Only a launch test may leave its condition out.
  [[nodiscard]] bool has_condition() const {
    return launches.empty() || quantifier != Quantifier::forall || condition != Formula{};
  }
  bool operator==(const Test&) const;
};

}  // namespace dogcat
