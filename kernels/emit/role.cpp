#include "kernels/emit/role.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "kernels/emit/loops.hpp"
#include "kernels/emit/runnable.hpp"
#include "kernels/emit/source_lines.hpp"
#include "kernels/emit/thread_writer.hpp"
#include "litmus/support/error.hpp"

namespace dogcat::emit {
namespace {

bool is_remote(const Context& context, int location, int block) {
  const Location& where = context.test.locations[location];
  return where.space == Space::shared && context.seating.cluster_blocks > 1 &&
         context.seating.block_of_cta.at(where.home_cta) != block;
}

class RoleWriter final : ThreadWriter {
 public:
  RoleWriter(const Context& context, int index)
      : ThreadWriter{context.test, index},
        context_{context},
        loops_{find_loops(context.test, index)},
        is_timed_{std::ranges::any_of(context.test.threads, can_time_out)},
        block_{context.seating.block_of_cta.at(thread_.placement.cta)} {}

  Statement write() {
    thread_.body ? write_body_call() : write_code();
    std::string text =
        fmt::format("DOGCAT_DEVICE void play_P{}(const Instance& at, Actor& actor, u32 delay, bool live) {{\n", index_);
    for (const int location : locations_) {
      text += fmt::format("  char* const p{} = {};\n", location,
                          location_pointer(context_, location, thread_.blocks > 1 ? -1 : block_));
    }
    text += declarations_;
    text += fmt::format(
        "  [[maybe_unused]] u32 spins = 0, timed_out = 0;\n  [[maybe_unused]] const u32 gap = "
        "actor.below(at.arguments.roles[{}].gap);\n",
        index_);
    // Older compilers load an argument like any other memory, and the audit would take that for the test's own access.
    for (const std::string& name : arguments_) text += fmt::format("  const u32 {0} = at.arguments.{0};\n", name);
    if (is_timed_) text += "  WaitTimer timer{at.arguments};\n";
    text += "  wait_cycles(delay);\n" +
            std::string{needs_gaps(context_.seating) ? "  pause(actor.below(gap));\n" : ""} + code_ + hold_back();
    for (const std::string& value : kept_alive_) text += fmt::format("  actor.sink ^= fold({});\n", value);
    if (may_stray_) text += "  note_stray_access(at.arguments, stray);\n";
    if (is_timed_)
      text += fmt::format("  timer.finish(at, {}, live, timed_out, {});\n", index_,
                          std::ranges::all_of(loops_, &Loop::waits));
    return {text + emit_report(context_, index_) + "}\n", min_arch_};
  }

 private:
  void write_body_call() {
    std::vector<std::string> arguments;
    for (int location = 0; location < std::ssize(test_.locations); ++location) {
      const Location& info = test_.locations[location];
      locations_.insert(location);
      arguments.push_back(
          fmt::format("{}reinterpret_cast<{}*>(p{})", info.count > 1 ? "" : "*", number_type(info.type), location));
    }
    std::string copy_back;
    for (int reg = 0; reg < std::ssize(thread_.registers); ++reg) {
      const Type type = thread_.registers[reg].type;
      declarations_ +=
          fmt::format("  {} v{} = {};\n", number_type(type), reg, as_number(fmt::format("r{}", reg), type));
      arguments.push_back(fmt::format("v{}", reg));
      copy_back += fmt::format("  r{} = {};\n", reg, as_bits(arguments.back(), type));
      kept_alive_.push_back(fmt::format("r{}", reg));
    }
    arguments.emplace_back("actor.copy, actor.lane_mask");
    code_ = fmt::format(
        "  body_waited[threadIdx.x] = 0;\n  if (live) ::body_P{}({});\n{}  const u32 waited = {};\n"
        "  timed_out = waited != 0;\n  timer.has_waited((waited - 1) << waited_shift);\n",
        index_, joined(arguments), copy_back,
        thread_.lanes > 1 ? "first_waited(actor.lane_mask)" : "body_waited[threadIdx.x]");
  }

  // A thread that is not live, or has timed out, still takes its barriers: the code between them is in guarded
  // segments.
  void write_code() {
    open_segment();
    bool follows_access = false;
    for (step_ = 0; step_ < std::ssize(thread_.code); ++step_) {
      const Instruction& instruction = thread_.code[step_];
      // A sleep inside a loop would change what the compiler makes of the loop.
      const bool opens_loop = graph_.in_loop(step_) && step_ > 0 && !graph_.in_loop(step_ - 1);
      pauses_ = !graph_.in_loop(step_) || opens_loop;
      if (instruction.accesses_memory() && follows_access && needs_gaps(context_.seating)) pause();
      if ((instruction.accesses_memory() || opens_loop) && follows_access && needs_pinning(instruction))
        code_ += "    keep_order();\n";
      follows_access |= instruction.accesses_memory();
      if (graph_.is_loop_head(step_)) code_ += "    timer.begin_wait();\n";
      // The compiler cannot know the zero, so it keeps an access whose guard it could otherwise work out.
      if (const std::optional<Guard>& guard = instruction.guard)
        code_ += fmt::format("    if (r{} {} {}) {{\n", guard->reg, guard->negated ? "==" : "!=", argument("zero"));
      write_instruction(instruction);
      if (instruction.guard) code_ += "    }\n";
    }
    close_segment();
  }

  const std::string& argument(const char* name) { return *arguments_.emplace(name).first; }

  void open_segment() { code_ += "  if (live && !timed_out) {\n"; }

  void close_segment() {
    if (std::exchange(segment_is_left_, false)) code_ += fmt::format("  give_up{}:;\n", segment_);
    code_ += "  }\n";
    ++segment_;
  }

  // ptxas may swap a weak access with its neighbours, which only a test about the compiler wants. Two accesses
  // in a row from one line of libcu++ share a row of the line table, so the audit could not tell them apart.
  [[nodiscard]] bool needs_pinning(const Instruction& access) const {
    if (test_.spelling == Spelling::atomic_ref && access.order >= Order::relaxed) return true;
    const auto is_weak = [](const Instruction& step) { return step.accesses_memory() && step.order == Order::weak; };
    return pauses_ && !test_.about_compiler && std::any_of(thread_.code.begin(), thread_.code.end(), is_weak);
  }

  void pause() {
    if (pauses_) code_ += "    pause(gap);\n";
  }

  void between_pieces() override { pause(); }

  [[nodiscard]] std::string marked(const std::string& statement) const override {
    return fmt::format("#line {} \"P{}\"\n    {}\n{}\n", line_of({index_, step_}), index_, statement, resume_own_lines);
  }

  // No hardware barrier follows an exit, so the segment that it leaves is the last.
  std::string leave() override {
    segment_is_left_ = true;
    return fmt::format("goto give_up{};", segment_);
  }

  std::string jump() override {
    const int target = graph_.target(step_);
    const auto is_entered = [&](const Loop& loop) { return loop.holds(target) && !loop.holds(step_); };
    std::string go = fmt::format("goto step{};", target);
    if (std::ranges::any_of(loops_, is_entered)) go = "{ timer.begin_wait(); " + go + " }";
    if (!graph_.jumps_back(step_)) return go;
    // A loop that counts was busy to the end.
    const bool waits = std::ranges::find(loops_, target, &Loop::head)->waits;
    return fmt::format("{{ if (++spins < {}) {} timed_out = 1; {}{} }}", argument("spin_limit"), go,
                       waits ? "" : "timer.begin_wait(); ", leave());
  }

  // All of a block's instances take the barrier together, which orders nothing more within any one of them.
  void write_barrier(const Instruction& instruction) override {
    const auto barrier = context_.barriers.find({index_, step_});
    if (barrier == context_.barriers.end()) return;
    close_segment();
    if (is_timed_) code_ += "  timer.reach_barrier();\n";
    add({fmt::format(R"(asm volatile("barrier.{} {}, %0;" :: "r"({}U << {}) : "memory");)",
                     instruction.opcode == Opcode::barrier_sync ? "sync" : "arrive", barrier->second.id,
                     barrier->second.participants, argument("instances_log2"))});
    if (is_timed_) code_ += "  timer.leave_barrier();\n";
    open_segment();
  }

  // ptxas merges loads of one address and drops an overwritten store, even a relaxed one, if it can see that the
  // addresses are equal.
  [[nodiscard]] std::string disguise(int location) {
    const auto earlier = std::count_if(
        thread_.code.begin(), thread_.code.begin() + step_,
        [&](const Instruction& step) { return step.accesses_memory() && step.address.location == location; });
    return earlier == 0 || test_.about_compiler ? "" : fmt::format(" + {} * {}", earlier, argument("zero"));
  }

  // As offset_inside(), but an access that strays is noted and goes to the location's start, so that there is no
  // branch.
  std::string computed_offset(const Instruction& access) {
    const int last = test_.locations[access.address.location].bytes() - access.bytes();
    if (last < 0) throw Unsupported{"an access with a computed address is wider than its location"};
    if (!std::exchange(may_stray_, true)) declarations_ += "  u32 stray = 0;\n";
    declarations_ += fmt::format("  u32 offset{} = 0;\n", step_);
    code_ += fmt::format("    offset{} = kept_inside({} * {} + {}, {}, {}, {}, stray);\n", step_,
                         read({.reg = access.address.reg}, index_type), literal(access.address.scale, 8),
                         literal(access.address.offset, 8), last, access.split ? access.type.bytes : access.bytes(),
                         line_of({index_, step_}));
    return fmt::format("offset{}", step_);
  }

  void write_access(const Instruction& instruction) override {
    const int location = instruction.address.location;
    locations_.insert(location);
    access_follows_read_ |= has_read_ || (instruction.split && instruction.reads());
    has_read_ |= !instruction.results.empty();
    const std::string base = fmt::format("p{}{}", location, disguise(location));
    const int first = instruction.address.is_fixed() ? instruction.address.offset : 0;
    const std::string index = instruction.address.is_fixed() ? "" : " + " + computed_offset(instruction);
    const auto pointer = [&](int offset) {
      return first + offset == 0 ? base + index : fmt::format("{}{} + {}", base, index, first + offset);
    };
    const std::vector<std::string> elements =
        spell_access(instruction, {test_.locations[location].space, is_remote(context_, location, block_), pointer},
                     location == context_.barrier_flags ? Spelling::ptx : test_.spelling);
    // ptxas deletes a weak load that nothing uses, and splits a vector load with an unused element. The use comes after
    // the last instruction, since waiting for a load would order it.
    if (!std::all_of(instruction.results.begin(), instruction.results.end(),
                     [&](int reg) { return reported_whole(reg); })) {
      kept_alive_.insert(kept_alive_.end(), elements.begin(), elements.end());
    }
  }

  [[nodiscard]] std::string hold_back() const {
    // After a spin too: NVRTC 13.0 can loop for ever if the report repeats the spin's comparison of a 128-bit value.
    if (!access_follows_read_ && !can_time_out(thread_)) return "";
    std::vector<std::string> values = kept_alive_;
    for (int reg = 0; reg < std::ssize(thread_.registers); ++reg) values.push_back(fmt::format("r{}", reg));
    return values.empty() ? "" : fmt::format("  hold_back(at.arguments, {});\n", joined(values));
  }

  [[nodiscard]] bool reported_whole(int reg) const {
    std::ptrdiff_t writers = 0;
    for (const Instruction& other : thread_.code)
      writers += std::count(other.results.begin(), other.results.end(), reg);
    const std::vector<Observable>& observed = context_.codebook.observed();
    const Instruction& instruction = thread_.code[step_];
    const bool fits = thread_.registers[reg].type.bytes * std::ssize(instruction.results) >= instruction.bytes();
    return writers == 1 && fits && std::count(observed.begin(), observed.end(), Observable{index_, reg}) != 0;
  }

  const Context& context_;
  std::vector<Loop> loops_;
  bool is_timed_;  // some thread of the test can time out
  int block_;
  int segment_ = 0;
  bool segment_is_left_ = false;
  bool pauses_ = true;
  bool has_read_ = false;
  bool may_stray_ = false;
  bool access_follows_read_ = false;
  std::set<int> locations_;
  std::set<std::string> arguments_;
  std::vector<std::string> kept_alive_;
};

}  // namespace

Statement emit_role(const Context& context, int thread) { return RoleWriter{context, thread}.write(); }

std::string location_pointer(const Context& context, int location, int block) {
  const Location& where = context.test.locations[location];
  if (is_remote(context, location, block)) {
    return fmt::format("at.remote({}, {})", location,
                       context.seating.block_of_cta.at(where.home_cta) % context.seating.cluster_blocks);
  }
  return fmt::format("at.{}({})",
                     where.space == Space::shared ? "shared"
                     : where.space == Space::host ? "host"
                                                  : "global",
                     location);
}

}  // namespace dogcat::emit
