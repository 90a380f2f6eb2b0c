// test.hpp: what a litmus test is. Names are resolved to indices, and parameters are already substituted.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "litmus/ir/value.hpp"

namespace dogcat {

enum class Scope : std::uint8_t { cta, cluster, gpu, sys };
// `volatile_` and `mmio` come with Scope::sys, and act as relaxed. `sc` is for fences. A weak access ignores its scope.
enum class Order : std::uint8_t { weak, volatile_, mmio, relaxed, acquire, release, acq_rel, sc };
// `alias` is for proxy fences only; `non_coherent` is ld.global.nc.
enum class Proxy : std::uint8_t { generic, surface, texture, constant, alias, non_coherent };
enum class Space : std::uint8_t { global, shared, host };
// How a kernel spells the accesses: inline PTX, classic CUDA C++, or cuda::atomic_ref.
enum class Spelling : std::uint8_t { ptx, cuda, atomic_ref };

// Where something stands in its file, counted from 1. It takes no part in comparisons.
struct Position {
  int line = 0;
  int column = 0;
  bool operator==(const Position& /*other*/) const { return true; }
};

// A piece of memory. A location's first byte is aligned to its size rounded up to a power of two, at most 128.
struct Location {
  std::string name;
  Type type;
  int count = 1;  // above 1 for an array
  Space space = Space::global;
  int home_cta = 0;                  // shared memory: the block that holds it
  std::vector<Value> initial = {0};  // one for each element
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

struct Address {
  int location = 0;
  int offset = 0;  // in bytes
  int alias = -1;  // index into Test::aliases, if the access names one
  bool operator==(const Address&) const = default;
};

struct Register {
  std::string name;
  Type type;
  Value initial = 0;
  bool operator==(const Register&) const = default;
};

// A register of the instruction's thread, or a constant. Registers are read and written through convert().
struct Operand {
  int reg = -1;
  Value constant = 0;
  [[nodiscard]] bool is_register() const { return reg >= 0; }
  bool operator==(const Operand&) const = default;
};

enum class Opcode : std::uint8_t {
  load,            // results <- [address]
  store,           // [address] <- operands
  atomic,          // results <- [address], which becomes arithmetic(old, operands); cas takes {expected, new}
  reduction,       // an atomic with no result
  fence,           // order, scope
  proxy_fence,     // proxy
  move,            // results[0] <- operands[0]
  compute,         // results[0] <- arithmetic(operands[0], operands[1])
  label,           // label
  jump,            // to label
  branch,          // to label if relation(operands[0], operands[1]), compared as `type`
  barrier_sync,    // barrier; operands are the optional id, then the optional quorum
  barrier_arrive,  // likewise, without waiting
};

struct Instruction {
  Opcode opcode = Opcode::load;
  Order order = Order::weak;
  Scope scope = Scope::sys;
  Proxy proxy = Proxy::generic;
  Type type;  // of one element
  // A vector has 2 or 4 elements, and either one result or operand for each, or a single one as wide as them all.
  int elements = 1;
  // `.alignN`: one wide value, moved by a separate instruction for each of its 2 to 16 elements. Loads and stores only.
  bool split = false;
  Address address;
  Arithmetic arithmetic = Arithmetic::add;
  Relation relation = Relation::eq;
  std::vector<int> results;
  std::vector<Operand> operands;
  std::string label;
  int barrier = 0;
  std::string cache_hint;  // "ca", "cg", "cv" ...: passed to the hardware, nothing to the model
  Position position;

  [[nodiscard]] int bytes() const { return type.bytes * elements; }
  [[nodiscard]] bool reads() const { return opcode == Opcode::load || updates(); }
  [[nodiscard]] bool writes() const { return opcode == Opcode::store || updates(); }
  [[nodiscard]] bool updates() const { return opcode == Opcode::atomic || opcode == Opcode::reduction; }
  [[nodiscard]] bool accesses_memory() const { return reads() || writes(); }
  [[nodiscard]] bool is_barrier() const { return opcode == Opcode::barrier_sync || opcode == Opcode::barrier_arrive; }
  bool operator==(const Instruction&) const = default;
};

// A block is (gpu, cta), a cluster (gpu, cluster) and a warp (gpu, cta, warp). A block that names no cluster is alone
// in its own, and so is a thread that names no warp. Only `.sys` includes a host thread.
struct Placement {
  bool host = false;
  int gpu = 0;
  int cta = 0;
  std::optional<int> cluster;
  std::optional<int> warp;
  bool operator==(const Placement&) const = default;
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

struct Test {
  std::string name;         // unique within a run; a family's member carries its parameter values
  std::string description;  // the header's quoted strings, one a line
  std::string file;         // the path as given; empty for a built-in or generated test
  std::map<std::string, std::string> params;
  Spelling spelling = Spelling::ptx;
  bool about_compiler = false;  // accesses that the compiler removed are this test's finding

  std::vector<Location> locations;
  std::vector<Alias> aliases;
  std::vector<Thread> threads;
  std::optional<CppText> prelude;  // includes and helpers for C++ bodies

  std::vector<Observable> also_observed;  // `locations [...]`
  std::optional<Formula> filter;          // outcomes outside it satisfy and break no condition
  Quantifier quantifier = Quantifier::exists;
  Formula condition;
  std::vector<OutcomeName> outcome_names;
  std::string timeout_words;  // plain words for a spin that ran out: "flag never seen"

  [[nodiscard]] bool has_cpp_bodies() const { return !threads.empty() && threads.front().body.has_value(); }
  bool operator==(const Test&) const = default;
};

}  // namespace dogcat
