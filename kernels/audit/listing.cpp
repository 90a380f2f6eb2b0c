#include "kernels/audit/listing.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "kernels/toolchain/elf_file.hpp"
#include "litmus/support/error.hpp"

namespace dogcat::audit {
namespace {

using std::string_view;

std::vector<string_view> split(string_view text, string_view separators) {
  std::vector<string_view> pieces;
  for (std::size_t start = text.find_first_not_of(separators); start != string_view::npos;) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    pieces.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return pieces;
}

// Empty unless `text` has `open`, and `close` after it.
string_view between(string_view text, string_view open, string_view close) {
  const std::size_t found = text.find(open);
  if (found == string_view::npos) return {};
  const std::size_t start = found + open.size();
  const std::size_t end = text.find(close, start);
  return end == string_view::npos ? string_view{} : text.substr(start, end - start);
}

std::optional<int> leading_number(string_view text) {
  int number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc{}) return std::nullopt;
  return number;
}

// From `//## File "/folder/P1", line 7 inlined at ...`. Each call that it was inlined through has such a line too.
std::optional<Origin> origin_in(string_view comment) {
  constexpr string_view mark = "\", line ";
  const std::size_t found = comment.find(mark);
  if (found == string_view::npos) return std::nullopt;
  return origin_of(leading_number(comment.substr(found + mark.size())).value_or(0));
}

// Local and constant memory are a thread's own, so their instructions have no effect that matters here.
Effect effect_of(string_view opcode) {
  static const std::map<string_view, Effect> effects{{"LD", Effect::load},
                                                     {"LDG", Effect::load},
                                                     {"LDS", Effect::load},
                                                     {"ST", Effect::store},
                                                     {"STG", Effect::store},
                                                     {"STS", Effect::store},
                                                     {"ATOM", Effect::update},
                                                     {"ATOMG", Effect::update},
                                                     {"ATOMS", Effect::update},
                                                     {"RED", Effect::reduction},
                                                     {"REDG", Effect::reduction},
                                                     {"BAR", Effect::barrier},
                                                     {"UCGABAR_ARV", Effect::barrier},
                                                     {"MEMBAR", Effect::fence}};
  const auto found = effects.find(opcode);
  return found == effects.end() ? Effect::other : found->second;
}

// "64", "U8", "F32x4" or "BF16x2"; 0 for any other modifier.
int bytes_in(string_view modifier) {
  modifier.remove_prefix(std::min(modifier.find_first_not_of("USFB"), modifier.size()));
  const std::size_t times = modifier.find('x');
  return leading_number(modifier).value_or(0) / 8 *
         (times == string_view::npos ? 1 : leading_number(modifier.substr(times + 1)).value_or(1));
}

MachineInstruction decode(string_view mnemonic) {
  const std::vector<string_view> parts = split(mnemonic, ".");
  if (parts.empty()) throw RunError{"the disassembly has an instruction with no name"};
  const auto has = [&](string_view part) { return std::find(parts.begin(), parts.end(), part) != parts.end(); };
  MachineInstruction decoded{.mnemonic = std::string{mnemonic},
                             .effect = mnemonic == "CCTL.IVALL" ? Effect::invalidate : effect_of(parts.front()),
                             .bytes = 4,
                             .shared = parts.front().ends_with('S'),
                             .non_coherent = has("CONSTANT"),
                             .sequential = has("SC")};
  for (const string_view part : parts) {
    if (const int bytes = bytes_in(part); bytes > 0) decoded.bytes = bytes;
  }
  // On sm_75 even a weak access says .SYS.
  if (has("STRONG") || has("MMIO") || decoded.effect == Effect::fence) {
    decoded.reach = has("SYS") ? Reach::sys : has("GPU") ? Reach::gpu : Reach::cta;
  }
  return decoded;
}

std::vector<int> registers_in(string_view text) {
  std::vector<int> registers;
  for (const string_view word : split(text, " \t,.[]+-~|")) {
    if (word == "RZ") registers.push_back(zero_register);
    if (const auto number = leading_number(word.substr(1)); number && word.front() == 'R') registers.push_back(*number);
  }
  return registers;
}

class Parser {
 public:
  void read(string_view line) {
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    if (line.starts_with("//## File")) {
      if (!in_comment_ || !origin_) origin_ = origin_in(line);
      in_comment_ = true;
      caller_lost_ = line.find("/cuda/std/") != string_view::npos;
    } else if (line.starts_with("/*")) {
      read_instruction(line);
      in_comment_ = false;
    } else if (line.ends_with(':')) {
      labels_[line.substr(0, line.size() - 1)] = static_cast<int>(instructions_.size());
      ++block_;
    }
  }

  Listing finish() && {
    if (instructions_.empty()) throw RunError{"the disassembly holds no instructions"};
    const int count = static_cast<int>(instructions_.size());
    std::vector<std::vector<int>> successors(count);
    for (int node = 0; node < count; ++node) {
      if (exits_[node].falls_through && node + 1 < count) successors[node].push_back(node + 1);
      for (const string_view target : exits_[node].targets) {
        const auto found = labels_.find(target);
        if (found != labels_.end() && found->second < count) successors[node].push_back(found->second);
      }
    }
    return {std::move(instructions_), Graph{std::move(successors)}};
  }

 private:
  struct Exits {
    bool falls_through = true;
    std::vector<string_view> targets;
  };

  void read_instruction(string_view line) {
    const string_view text = between(line, "*/", ";");
    std::vector<string_view> words = split(text, " \t");
    const bool guarded = !words.empty() && words.front().starts_with('@');
    if (words.size() <= (guarded ? 1U : 0U)) throw RunError{"cannot read this SASS: " + std::string{line}};
    const string_view mnemonic = words[guarded ? 1 : 0];
    MachineInstruction& instruction = instructions_.emplace_back(decode(mnemonic));
    instruction.guard = guarded ? words.front() : "";
    instruction.origin = origin_;
    instruction.caller_lost = caller_lost_ && !origin_;
    instruction.block = block_;
    instruction.registers = registers_in(text);

    Exits& exits = exits_.emplace_back();
    const string_view opcode = mnemonic.substr(0, mnemonic.find('.'));
    if (opcode == "BRA" || opcode == "JMP" || opcode == "CALL") {
      // A branch may take its condition as an operand: `BRA.DIV UR4, label`.
      exits = {guarded || opcode == "CALL" || text.find(',') != string_view::npos, {between(text, "`(", ")")}};
      ++block_;
    } else if (opcode == "BRX" || opcode == "BRXU" || opcode == "EXIT" || opcode == "RET") {
      exits = {guarded || (opcode == "EXIT" && words.size() > 1), split(between(text, "BRANCH_TARGETS", "\""), " ,")};
      ++block_;
    }
  }

  std::vector<MachineInstruction> instructions_;
  std::vector<Exits> exits_;
  std::map<string_view, int> labels_;
  std::optional<Origin> origin_;
  bool in_comment_ = false;
  bool caller_lost_ = false;
  int block_ = 0;
};

// Since Volta an instruction has 128 bits. Bits 110 to 112 number the counter that its result signals, 7 for none, and
// bits 116 to 121 are the counters that it waits for.
void read_scheduling_bits(string_view machine_code, std::vector<MachineInstruction>& instructions) {
  constexpr std::size_t instruction_bytes = 16;
  constexpr unsigned all_counters = 0x3f;
  if (machine_code.size() != instructions.size() * instruction_bytes) return;
  for (std::size_t index = 0; index < instructions.size(); ++index) {
    const auto top = record_at<std::uint32_t>(machine_code, index * instruction_bytes + 12);
    instructions[index].signals = 1U << (top >> (110 - 96) & 7) & all_counters;
    instructions[index].awaits = top >> (116 - 96) & all_counters;
  }
}

}  // namespace

Listing parse_listing(string_view sass, string_view machine_code) {
  Parser parser;
  for (const string_view line : split(sass, "\n")) parser.read(line);
  Listing listing = std::move(parser).finish();
  read_scheduling_bits(machine_code, listing.instructions);
  return listing;
}

}  // namespace dogcat::audit
