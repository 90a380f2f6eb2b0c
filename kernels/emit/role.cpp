#include "kernels/emit/role.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "kernels/emit/source_lines.hpp"

namespace dogcat::emit {
namespace {

bool is_remote(const Context& context, int location, int block) {
  const Location& where = context.test.locations[location];
  return where.space == Space::shared && context.seating.cluster_blocks > 1 &&
         context.seating.block_of_cta.at(where.home_cta) != block;
}

class RoleWriter {
 public:
  RoleWriter(const Context& context, int index)
      : context_{context},
        index_{index},
        thread_{context.test.threads[index]},
        block_{context.seating.block_of_cta.at(thread_.placement.cta)} {}

  Statement write() {
    for (int reg = 0; reg < std::ssize(thread_.registers); ++reg) {
      const Register& info = thread_.registers[reg];
      declarations_ += fmt::format("  [[maybe_unused]] {} r{} = {};\n", bits_type(info.type.bytes), reg,
                                   literal(info.initial, info.type.bytes));
    }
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
    text += "  wait_cycles(delay);\n" +
            std::string{needs_gaps(context_.seating) ? "  pause(actor.below(gap));\n" : ""} + code_ + hold_back();
    for (const std::string& value : kept_alive_) text += fmt::format("  actor.sink ^= fold({});\n", value);
    return {text + report() + "}\n", min_arch_};
  }

 private:
  void write_body_call() {
    std::vector<std::string> arguments;
    for (int location = 0; location < std::ssize(context_.test.locations); ++location) {
      const Location& info = context_.test.locations[location];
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
        "  body_timed_out[threadIdx.x] = false;\n  if (live) ::body_P{}({});\n{}  timed_out = "
        "body_timed_out[threadIdx.x];\n",
        index_, joined(arguments), copy_back);
    if (thread_.lanes > 1) code_ += "  timed_out = __any_sync(actor.lane_mask, timed_out);\n";
  }

  // A thread that is not live, or has timed out, still takes its barriers: the code between them is in guarded
  // segments.
  void write_code() {
    const std::vector<bool> in_loop = find_loops();
    open_segment();
    bool follows_access = false;
    for (step_ = 0; step_ < std::ssize(thread_.code); ++step_) {
      const Instruction& instruction = thread_.code[step_];
      // A sleep inside a loop would change what the compiler makes of the loop.
      const bool opens_loop = in_loop[step_] && step_ > 0 && !in_loop[step_ - 1];
      pauses_ = !in_loop[step_] || opens_loop;
      if (instruction.accesses_memory() && follows_access && needs_gaps(context_.seating)) pause();
      if ((instruction.accesses_memory() || opens_loop) && follows_access && needs_pinning(instruction))
        code_ += "    keep_order();\n";
      follows_access |= instruction.accesses_memory();
      write_instruction(instruction);
    }
    close_segment();
  }

  [[nodiscard]] std::vector<bool> find_loops() const {
    std::vector<bool> in_loop(thread_.code.size());
    for (int step = 0; step < std::ssize(thread_.code); ++step) {
      if (thread_.code[step].label.empty() || thread_.code[step].opcode == Opcode::label) continue;
      for (int inside = label_step(thread_.code[step].label); inside <= step; ++inside) in_loop[inside] = true;
    }
    return in_loop;
  }

  [[nodiscard]] int label_step(const std::string& label) const {
    const auto defines = [&](const Instruction& other) {
      return other.opcode == Opcode::label && other.label == label;
    };
    return static_cast<int>(std::find_if(thread_.code.begin(), thread_.code.end(), defines) - thread_.code.begin());
  }

  void open_segment() { code_ += "  if (live && !timed_out) {\n"; }

  void close_segment() {
    if (std::exchange(segment_spins_, false)) code_ += fmt::format("  give_up{}:;\n", segment_);
    code_ += "  }\n";
    ++segment_;
  }

  // ptxas may swap a weak access with its neighbours, which only a test about the compiler wants. Two accesses
  // in a row from one line of libcu++ share a row of the line table, so the audit could not tell them apart.
  [[nodiscard]] bool needs_pinning(const Instruction& access) const {
    if (context_.test.spelling == Spelling::atomic_ref && access.order >= Order::relaxed) return true;
    const auto is_weak = [](const Instruction& step) { return step.accesses_memory() && step.order == Order::weak; };
    return pauses_ && !context_.test.about_compiler && std::any_of(thread_.code.begin(), thread_.code.end(), is_weak);
  }

  void pause() {
    if (pauses_) code_ += "    pause(gap);\n";
  }

  void add(const Statement& statement) {
    min_arch_ = std::max(min_arch_, statement.min_arch);
    code_ += fmt::format("#line {} \"P{}\"\n    {}\n{}\n", line_of({index_, step_}), index_, statement.text,
                         resume_own_lines);
  }

  [[nodiscard]] std::string read(const Operand& operand, Type type) const {
    if (!operand.is_register()) return literal(operand.constant, type.bytes);
    return converted(fmt::format("r{}", operand.reg), thread_.registers[operand.reg].type, type);
  }

  [[nodiscard]] std::string assignment(int reg, const std::string& bits, Type type) const {
    return fmt::format("r{} = {};", reg, converted(bits, type, thread_.registers[reg].type));
  }

  void write_instruction(const Instruction& instruction) {
    const Spelling spelling = context_.test.spelling;
    const auto operand = [&](int which) { return read(instruction.operands[which], instruction.type); };
    switch (instruction.opcode) {
      case Opcode::fence:
      case Opcode::proxy_fence:
        add(spelling == Spelling::ptx ? ptx_fence(instruction) : cpp_fence(instruction, spelling));
        break;
      case Opcode::move: add({assignment(instruction.results[0], operand(0), instruction.type)}); break;
      case Opcode::compute:
        add({assignment(instruction.results[0],
                        computed(instruction.arithmetic, instruction.type, operand(0), operand(1)), instruction.type)});
        break;
      // The jump keeps an unused label from a warning; CUDA 12 allows no [[maybe_unused]] here.
      case Opcode::label: code_ += fmt::format("  goto step{0}; step{0}:;\n", step_); break;
      case Opcode::jump: add({jump(instruction.label)}); break;
      case Opcode::branch:
        add({fmt::format("if ({}) {}", compared(instruction.relation, instruction.type, operand(0), operand(1)),
                         jump(instruction.label))});
        break;
      case Opcode::barrier_sync:
      case Opcode::barrier_arrive: write_barrier(instruction); break;
      default: write_access(instruction); break;
    }
  }

  std::string jump(const std::string& label) {
    const int target = label_step(label);
    if (target > step_) return fmt::format("goto step{};", target);
    segment_spins_ = true;
    return fmt::format("{{ if (++spins < at.arguments.spin_limit) goto step{}; timed_out = 1; goto give_up{}; }}",
                       target, segment_);
  }

  // All of a block's instances take the barrier together, which orders nothing more within any one of them.
  void write_barrier(const Instruction& instruction) {
    const auto barrier = context_.barriers.find({index_, step_});
    if (barrier == context_.barriers.end()) return;
    close_segment();
    add({fmt::format(R"(asm volatile("barrier.{} {}, %0;" :: "r"({}U << at.arguments.instances_log2) : "memory");)",
                     instruction.opcode == Opcode::barrier_sync ? "sync" : "arrive", barrier->second.id,
                     barrier->second.participants)});
    open_segment();
  }

  [[nodiscard]] std::vector<std::string> element_operands(const Instruction& instruction) const {
    std::vector<std::string> operands;
    if (instruction.elements == 1 || instruction.operands.size() != 1) {
      for (const Operand& operand : instruction.operands) operands.push_back(read(operand, instruction.type));
      return operands;
    }
    const std::string whole = read(instruction.operands[0], {instruction.type.kind, instruction.bytes()});
    for (int element = 0; element < instruction.elements; ++element) {
      operands.push_back(
          fmt::format("{}({} >> {})", bits_type(instruction.type.bytes), whole, 8 * instruction.type.bytes * element));
    }
    return operands;
  }

  // ptxas merges loads of one address and drops an overwritten store, even a relaxed one, if it can see that the
  // addresses are equal.
  [[nodiscard]] std::string disguise(int location) const {
    const auto earlier = std::count_if(
        thread_.code.begin(), thread_.code.begin() + step_,
        [&](const Instruction& step) { return step.accesses_memory() && step.address.location == location; });
    return earlier == 0 || context_.test.about_compiler ? "" : fmt::format(" + {} * at.arguments.zero", earlier);
  }

  void write_access(const Instruction& instruction) {
    const int location = instruction.address.location;
    locations_.insert(location);
    access_follows_read_ |= has_read_ || (instruction.split && instruction.reads());
    has_read_ |= !instruction.results.empty();
    const std::string base = fmt::format("p{}{}", location, disguise(location));
    const auto pointer = [&](int offset) { return offset == 0 ? base : fmt::format("{} + {}", base, offset); };
    Access access{instruction,
                  context_.test.locations[location].space,
                  is_remote(context_, location, block_),
                  pointer(instruction.address.offset),
                  {},
                  element_operands(instruction)};
    for (int element = 0; element < instruction.elements && instruction.reads(); ++element) {
      access.results.push_back(fmt::format("t{}_{}", step_, element));
      declarations_ +=
          fmt::format("  [[maybe_unused]] {} {} = 0;\n", bits_type(instruction.type.bytes), access.results.back());
    }

    const Spelling spelling = context_.test.spelling;
    const auto spell = [&](const Access& one) {
      add(spelling == Spelling::ptx ? ptx_access(one) : cpp_access(one, spelling));
    };
    if (!instruction.split || (spelling != Spelling::ptx && instruction.order == Order::weak)) {
      spell(access);
    } else {
      Instruction piece = instruction;
      piece.elements = 1;
      piece.split = false;
      for (int element = 0; element < instruction.elements; ++element) {
        if (element > 0) pause();
        const auto own = [&](const std::vector<std::string>& all) {
          return all.empty() ? all : std::vector{all[element]};
        };
        spell({piece, access.space, access.remote,
               pointer(instruction.address.offset + element * instruction.type.bytes), own(access.results),
               own(access.operands)});
      }
    }
    write_results(instruction, access.results);
  }

  void write_results(const Instruction& instruction, const std::vector<std::string>& elements) {
    if (instruction.results.empty()) return;
    if (instruction.results.size() == elements.size()) {
      for (std::size_t element = 0; element < elements.size(); ++element) {
        code_ += "    " + assignment(instruction.results[element], elements[element], instruction.type) + "\n";
      }
    } else {
      const std::string value = fmt::format("join<{}>({})", bits_type(instruction.bytes()), joined(elements));
      code_ += "    " + assignment(instruction.results[0], value, {instruction.type.kind, instruction.bytes()}) + "\n";
    }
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

  [[nodiscard]] std::string report() const {
    std::vector<std::string> digits;
    std::vector<std::string> words;
    for (const Field& field : context_.codebook.fields_of(index_)) {
      const std::string variable =
          field.observable < 0 ? "timed_out" : fmt::format("r{}", context_.codebook.observed()[field.observable].index);
      digits.push_back(digit_expression(field, variable));
      words.push_back(joined(word_expressions(field, variable)));
    }
    if (digits.empty()) return "";
    const int copies = thread_.blocks * thread_.lanes;
    return fmt::format("  if (live{}) {{\n    const u32 words[] = {{{}}};\n    at.report({}, {}, words);\n  }}\n",
                       copies > 1 ? fmt::format(" && actor.copy == {}", copies - 1) : "", joined(words), index_,
                       joined(digits, " + "));
  }

  const Context& context_;
  int index_;
  const Thread& thread_;
  int block_;
  int step_ = 0;
  int segment_ = 0;
  bool segment_spins_ = false;
  bool pauses_ = true;
  bool has_read_ = false;
  bool access_follows_read_ = false;
  int min_arch_ = 70;
  std::set<int> locations_;
  std::vector<std::string> kept_alive_;
  std::string declarations_;
  std::string code_;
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

std::string digit_expression(const Field& field, const std::string& variable) {
  std::string text = "(";
  for (std::size_t digit = 0; digit < field.expected.size(); ++digit) {
    text +=
        fmt::format("{} == {} ? {}U : ", variable, literal(field.expected[digit], field.bytes), digit * field.weight);
  }
  return text + "escape_code)";
}

std::vector<std::string> word_expressions(const Field& field, const std::string& variable) {
  std::vector<std::string> words{fmt::format("u32({})", variable)};
  for (int word = 1; word < field.words(); ++word) words.push_back(fmt::format("u32({} >> {})", variable, 32 * word));
  return words;
}

}  // namespace dogcat::emit
