// random_program.hpp: small seeded programs, alike on every platform, for comparing two ways to the same answer.
#pragma once

#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "sketch.hpp"

namespace dogcat {

inline unsigned from_environment(const char* name, unsigned otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : static_cast<unsigned>(std::stoul(text));
}

inline unsigned random_program_count() { return from_environment("DOGCAT_RANDOM_PROGRAMS", 100); }

// Every program may hold loads, stores, atomics, compare-and-swap, fences of each order and scope, and branches.
struct ProgramFeatures {
  bool loops = false;        // branches go back to the top of the thread; values stay bounded
  bool spins = false;        // loops of one load or atomic, as in a flag or a lock
  bool barriers = false;     // each thread names a barrier at most once, and never inside a loop
  bool proxies = false;      // x has a generic alias, and surface, texture and constant names
  bool clusters = false;     // three blocks, two of them in a cluster, and now and then a second GPU
  bool mixed_sizes = false;  // x and y are 64 bits wide, and accessed whole, by halves, by quarters and as vectors
  bool arithmetic = false;   // computed values, reductions and more kinds of atomic; unbounded if in a loop
  bool protocols = false;    // x is a counter, flag or lock that no access races for; y is plain data or a second one
  int most_threads = 3;
  int most_steps = 6;  // a thread makes up to this many, less the number of threads; a step is 1 to 3 instructions
};

// Threads work on x and y with r0 and r1, and all of these are observed.
class RandomProgram {
 public:
  explicit RandomProgram(unsigned seed, ProgramFeatures features = {}) : random_{seed}, features_{features} {}

  Test make() { return sketch().parse(); }

  Sketch sketch() {
    const std::string type = features_.mixed_sizes ? "u64 " : "";
    Sketch program{.init = type + "x = 0; " + type + "y = 0; ", .condition = "locations [x; y"};
    if (features_.proxies) {
      program.init += "xa @ generic aliases x; xs @ surface aliases x; xt @ texture aliases x; ";
      program.init += "xc @ constant aliases x; ";
    }
    y_is_data_ = features_.protocols && below(2) == 0;
    const int threads = 2 + below(features_.most_threads - 1);
    for (int thread = 0; thread < threads; ++thread) {
      for (const char* reg : {":r0", ":r1"}) {
        const std::string name = "P" + std::to_string(thread) + reg;
        program.init.append(type).append(name).append(" = 0; ");
        program.condition.append("; ").append(name);
      }
      program.threads.push_back(thread_code(1 + below(std::max(1, features_.most_steps - threads))));
    }
    program.condition += "]\nexists (P0:r0 == 1 /\\ P1:r0 == 0)";
    return program;
  }

 private:
  // The order in which operands are evaluated is unspecified, so no expression draws more than once.
  int below(int limit) { return static_cast<int>(random_() % limit); }
  std::string pick(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }

  std::string placement() {
    if (!features_.clusters) return features_.barriers ? pick({"cta 0", "cta 0", "cta 1"}) : pick({"cta 0", "cta 1"});
    return pick({"cta 0,cluster 0", "cta 0,cluster 0", "cta 1,cluster 0", "cta 1,cluster 0", "cta 2", "cta 0,gpu 1"});
  }

  std::string thread_code(int steps) {
    std::string code = placement() + ">";
    std::vector<std::string> barriers{" 0;", " 1;"};
    if (below(4) == 0) std::swap(barriers[0], barriers[1]);
    const auto maybe_barrier = [&] {
      if (!features_.barriers || barriers.empty() || below(2) == 0) return;
      code += pick({"bar.cta.sync", "bar.cta.sync", "bar.cta.sync", "bar.cta.arrive"}) + barriers.back();
      barriers.pop_back();
    };
    if (features_.loops) maybe_barrier();
    code += "TOP:;";
    for (int count = 0; count < steps; ++count) {
      const std::string label = "SPIN" + std::to_string(count);
      code += features_.protocols ? protocol_step(label) : features_.spins && below(4) == 0 ? spin(label) : step();
      code += ";";
      if (!features_.loops || count + 1 == steps) maybe_barrier();
    }
    return code + "END:";
  }

  struct Parts {
    std::string scope;
    std::string order;  // an atomic's, with its scope
    std::string reg;
    std::string value;
    std::string type;
    std::string address;
    std::string branch;  // on `reg`, less its label
  };

  Parts parts() {
    Parts one{.scope = features_.clusters ? pick({".cta", ".cluster", ".cluster", ".gpu", ".sys"})
                                          : pick({".cta", ".gpu", ".gpu", ".sys"})};
    one.order = pick({".relaxed", ".acquire", ".release", ".acq_rel"}) + one.scope;
    one.reg = pick({" r0", " r1"});
    one.value = pick({", 1", ", 2", ", 0", ", r0"});
    one.address = features_.proxies ? pick({" x", " xa", " y"}) : pick({" x", " y"});
    if (features_.mixed_sizes) {
      one.type = pick({".u64", ".u64", ".u32"});
      one.address = " [" + one.address.substr(1) + (one.type == ".u32" ? pick({"", "+4"}) : "") + "]";
      if (below(4) == 0) one.value = one.type == ".u32" ? ", 0x10001" : ", 0x100000001";
    }
    one.branch = pick({"; beq", "; bne"}) + one.reg + ", 0, ";
    return one;
  }

  std::string load(const Parts& one) {
    return "ld" + pick({".weak", ".volatile", ".relaxed" + one.scope, ".acquire" + one.scope}) + one.type + one.reg +
           "," + one.address;
  }

  static std::string atomic(const Parts& one, const std::string& operation) {
    return "atom" + one.order + operation + one.type + one.reg + "," + one.address +
           (operation == ".cas" ? ", 0" : "") + one.value;
  }

  std::string protocol_step(const std::string& label) {
    const std::string reg = pick({" r0", " r1"});
    if (y_is_data_ && below(4) == 0) return pick({"ld.weak" + reg + ", y", "st.weak y, 1"});
    const std::string place = y_is_data_ ? " x" : pick({" x", " x", " y"});
    const std::string value = pick({", 0", ", 1", ", 1", ", 2"});
    const std::string atom = "atom" + pick({".relaxed", ".acquire", ".release", ".acq_rel"}) + ".gpu";
    const std::string operands = reg + "," + place;
    const std::string read = "ld" + pick({".relaxed", ".acquire"}) + ".gpu" + operands;
    const std::string swap = atom + ".cas" + operands + pick({", 0", ", 0", ", 1"}) + value;
    const std::string exchange = atom + ".exch" + operands + value;
    const std::string add = atom + ".add" + operands;
    std::string test = pick({"; beq", "; bne", "; bne", "; blt"}) + reg;
    test += pick({", 0, ", ", 1, ", ", 2, "});
    switch (below(8)) {
      case 0:
      case 1: return label + ":;" + pick({read, read, read, swap, exchange, add + ", 0"}) + test + label;
      case 2: return pick({read, swap, exchange, add + ", 1"}) + test + "END";
      case 3: return "st" + pick({".relaxed", ".release"}) + ".gpu" + place + value;
      case 4: return pick({read, "fence.acq_rel.gpu", "fence.sc.gpu"});
      case 5: return pick({swap, exchange});
      default: return add + pick({", 1", ", 1", ", 1", ", -1"});
    }
  }

  std::string spin(const std::string& label) {
    const Parts one = parts();
    const std::string poll = below(3) == 0 ? atomic(one, pick({".cas", ".exch"})) : load(one);
    return label + ":;" + poll + one.branch + label;
  }

  std::string step() {
    const Parts one = parts();
    if (features_.proxies && below(3) == 0) {
      return pick({"sust.weak xs" + one.value, "suld.weak" + one.reg + ", xs", "tld.weak" + one.reg + ", xt",
                   "cold.weak" + one.reg + ", xc", "fence.proxy.alias", "fence.proxy.alias", "fence.proxy.surface",
                   "fence.proxy.texture", "fence.proxy.constant"});
    }
    if (features_.mixed_sizes && below(8) == 0) {
      return pick({"ld.weak.u16" + one.reg + ", [x+2]", "st.relaxed.gpu.u16 [x+2], 1",
                   "ld.relaxed.gpu.v2.u32" + one.reg + ", [y]", "st.relaxed.gpu.v2.u32 [y], r0"});
    }
    if (features_.arithmetic && below(3) == 0) return computation(one);
    const std::string tail = pick({"", "", one.branch + (features_.loops ? "TOP" : "END")});
    switch (below(8)) {
      case 0:
      case 1: return load(one) + tail;
      case 2:
      case 3:
        return "st" + pick({".weak", ".relaxed" + one.scope, ".release" + one.scope}) + one.type + one.address +
               one.value;
      case 4: return atomic(one, features_.loops ? ".exch" : pick({".add", ".exch"})) + tail;
      case 5: return atomic(one, ".cas") + tail;
      case 6: return "fence" + pick({".sc", ".sc", ".acq_rel", ".acq_rel", ".acquire", ".release"}) + one.scope;
      default: return "ld.weak" + one.type + one.reg + "," + one.address + "; st.weak" + pick({" x", " y"}) + ", 1";
    }
  }

  std::string computation(const Parts& one) {
    const std::string operation = pick({"add", "and", "or", "xor", "max"});
    switch (below(3)) {
      case 0: return operation + one.type + one.reg + ", r0" + one.value;
      case 1: return atomic(one, "." + operation);
      default:
        return "red" + pick({".relaxed", ".release"}) + one.scope + "." + operation + one.type + one.address +
               one.value;
    }
  }

  std::mt19937 random_;
  ProgramFeatures features_;
  bool y_is_data_ = false;
};

// Each feature alone and with others, in turn.
inline ProgramFeatures varied_features(unsigned seed) {
  const std::vector<ProgramFeatures> kinds{
      {},
      {.loops = true},
      {.spins = true},
      {.barriers = true},
      {.proxies = true},
      {.clusters = true},
      {.mixed_sizes = true},
      {.arithmetic = true},
      {.spins = true, .barriers = true, .clusters = true},
      {.barriers = true, .proxies = true, .clusters = true, .arithmetic = true},
      {.spins = true, .barriers = true, .mixed_sizes = true},
  };
  return kinds[seed % kinds.size()];
}

}  // namespace dogcat
