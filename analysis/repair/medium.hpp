// medium.hpp: the text in which a cure is written: the user's C++, PTX, or a table.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "analysis/repair/patch.hpp"
#include "litmus/ir/test.hpp"
#include "litmus/ir/workload.hpp"

namespace dogcat::repair {

// Text that stands in for the files at these paths.
using Overlay = std::map<std::string, std::string>;
// Gives a test its workload. Throws InputError if it does not compile.
using Compile = std::function<Test(Test, const Overlay&)>;

// A marker stands in a workload for a spot of the text at which a statement could be added: once for each copy that
// inlining and unrolling have made. It is a fence that orders nothing, and so shows in traces.
[[nodiscard]] inline Instruction marker(int spot) {
  return {.opcode = Opcode::fence, .order = Order::relaxed, .barrier = spot};
}
[[nodiscard]] inline bool is_marker(const Instruction& one) {
  return one.opcode == Opcode::fence && one.order == Order::relaxed;
}

enum class Alteration : std::uint8_t {
  acquire,
  release,
  acq_rel,
  make_volatile,
  cluster_scope,
  gpu_scope,
  sys_scope,
  atom,
  coherent
};

struct Rewrite {
  std::string words;  // "add `__threadfence()` after last_block.cu:16"
  std::vector<Patch> patches;
};

struct Rebuilt {
  Test test;
  Overlay overlay;
};

class Medium {
 public:
  Medium() = default;
  Medium(const Medium&) = delete;
  Medium& operator=(const Medium&) = delete;
  virtual ~Medium() = default;

  // The test's workload, with markers.
  [[nodiscard]] const Workload& marked() const { return marked_; }
  [[nodiscard]] virtual std::string diff(const std::vector<Patch>& patches) const {
    return diff_of(documents_, patches);
  }

  // Lower for a spot that is more natural to name.
  [[nodiscard]] virtual int awkwardness(int spot) const = 0;
  // `added` is a fence, a barrier, or a wait for copies or grids.
  [[nodiscard]] virtual Rewrite insert(int spot, const Instruction& added) const = 0;
  // `instruction` is of marked(), and was seen to access `variable`, if that is not null. Empty if the text does not
  // show where to make the change.
  [[nodiscard]] virtual std::optional<Rewrite> alter(const Instruction& instruction, const Variable* variable,
                                                     Alteration alteration) const = 0;

  // Throws InputError.
  [[nodiscard]] virtual Rebuilt rebuild(const std::vector<Patch>& patches) const = 0;
  // "compiling the edited source".
  [[nodiscard]] virtual std::string how_rebuilt() const = 0;

 protected:
  Workload marked_;
  std::vector<Document> documents_;
};

// All refer to `test`.
[[nodiscard]] std::unique_ptr<Medium> table_medium(const Test& test);
[[nodiscard]] std::unique_ptr<Medium> ptx_medium(const Test& test);
// With `splits`, there are also spots between the reads and the write of `a[i] += a[j]`. Null if the source cannot be
// marked, or has no such statement.
[[nodiscard]] std::unique_ptr<Medium> cpp_medium(const Test& test, const Compile& compile, bool splits);

}  // namespace dogcat::repair
