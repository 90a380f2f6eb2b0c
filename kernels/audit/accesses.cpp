// accesses.cpp: is each access there, as often as written, and of the right kind, width and strength?
#include <algorithm>
#include <map>

#include "kernels/audit/thread_code.hpp"
#include "litmus/support/error.hpp"

namespace dogcat::audit {
namespace {

bool is_atomic(const MachineInstruction& made) {
  return made.effect == Effect::update || made.effect == Effect::reduction;
}

bool has_kind(const Instruction& written, const MachineInstruction& made) {
  if (written.updates()) return is_atomic(made);
  if (written.is_barrier()) return made.effect == Effect::barrier;
  return made.effect == (written.reads() ? Effect::load : Effect::store);
}

std::string bits(int bytes) { return std::to_string(8 * bytes) + " bits"; }

class AccessCheck {
 public:
  AccessCheck(const ThreadCode& thread, int index, Remarks& remarks)
      : thread_{thread}, index_{index}, written_{thread.code[index]}, remarks_{remarks} {}

  void run() {
    std::vector<const MachineInstruction*> matching;
    const MachineInstruction* other = nullptr;
    for (const int node : thread_.copies[index_]) {
      const MachineInstruction& made = thread_.kernel.instructions[node];
      (has_kind(written_, made) ? matching.emplace_back() : other) = &made;
    }
    if (matching.empty() && other == nullptr) {
      const auto may_be_it = [&](const MachineInstruction& made) {
        return made.caller_lost && has_kind(written_, made);
      };
      // CUDA 12.0 loses some inlined calls.
      if (std::ranges::any_of(thread_.kernel.instructions, may_be_it))
        throw RunError{"the line information does not say which instruction is " + thread_.name(index_)};
      // A load that is hoisted loses its line.
      const bool polls = written_.opcode == Opcode::load && in_loop();
      return change(polls ? "was hoisted out of its loop or removed, so the loop never sees a new value"
                          : "was removed, or merged with another access");
    }
    if (other != nullptr) return change("became " + other->mnemonic);
    if (written_.is_barrier()) return;

    const std::size_t changes_before = remarks_.changes.size();
    for (const MachineInstruction* made : matching) {
      check_width(*made);
      check_strength(*made);
      if (written_.updates()) note_atomic_form(*made);
    }
    if (remarks_.changes.size() == changes_before) check_number(matching);
  }

 private:
  [[nodiscard]] bool in_loop() const { return thread_.flow.after(std::span{&index_, 1})[index_]; }
  [[nodiscard]] int pieces() const { return written_.split ? written_.elements : 1; }

  void check_width(const MachineInstruction& made) {
    const int bytes = written_.bytes() / pieces();
    const std::string detail = ": " + made.mnemonic + " moves " + bits(made.bytes) + ", not " + bits(bytes);
    if (made.bytes < bytes) return change("was split or narrowed" + detail);
    // No atomic is narrower than a word, and the loop that stands for one leaves the other bytes as they are.
    if (made.bytes > bytes && !(written_.updates() && made.bytes == 4)) change("was widened or merged" + detail);
  }

  void check_strength(const MachineInstruction& made) {
    if (made.non_coherent != (written_.proxy == Proxy::non_coherent)) return change("became " + made.mnemonic);
    // A cache hint sets the same bits as a scope, and so does the fallback for an atomic on a cluster's shared memory.
    if (made.shared || !written_.cache_hint.empty() || made.mnemonic.find(".CAST") != std::string::npos) return;
    if (written_.order == Order::weak && written_.updates()) return;
    const Reach reach = written_.order == Order::weak ? Reach::none : reach_of(written_.scope);
    if (made.reach < reach) change("was weakened to " + made.mnemonic);
    if (made.reach > reach) note("was strengthened to " + made.mnemonic);
  }

  void note_atomic_form(const MachineInstruction& made) {
    if (made.effect == Effect::reduction && written_.opcode == Opcode::atomic) {
      note("became a reduction, since nothing uses its result");
    }
    const bool swaps = made.mnemonic.find(".CAS") != std::string::npos;
    if (swaps && (written_.arithmetic != Arithmetic::cas || made.bytes > written_.bytes())) {
      note("became a compare-and-swap loop");
    }
  }

  // A loop may be unrolled and a branch duplicated, but straight-line code has no reason to repeat an access.
  void check_number(const std::vector<const MachineInstruction*>& matching) {
    if (matching.size() % pieces() != 0) {
      return change("was made by " + std::to_string(matching.size()) + " instructions, not " +
                    std::to_string(pieces()));
    }
    if (in_loop()) return;
    std::map<std::pair<int, std::string>, int> in_block;
    for (const MachineInstruction* made : matching) {
      if (++in_block[{made->block, made->guard}] > pieces()) return change("is made more than once");
    }
  }

  void add_once(std::vector<std::string>& to, const std::string& words) const {
    const std::string finding = thread_.name(index_) + " " + words;
    if (std::find(to.begin(), to.end(), finding) == to.end()) to.push_back(finding);
  }
  void change(const std::string& words) { add_once(remarks_.changes, words); }
  void note(const std::string& words) { add_once(remarks_.notes, words); }

  const ThreadCode& thread_;
  int index_;
  const Instruction& written_;
  Remarks& remarks_;
};

}  // namespace

void check_accesses(const ThreadCode& thread, Remarks& remarks) {
  for (const int index : thread.events) AccessCheck{thread, index, remarks}.run();
}

}  // namespace dogcat::audit
