#include "analysis/diagnose/narrator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "litmus/support/text.hpp"
#include "litmus/syntax/printer.hpp"
#include "litmus/workload/compiled_code.hpp"
#include "litmus/workload/user_line.hpp"

namespace dogcat::diagnose {
namespace {

std::string index_words(const Dim3& index, const Dim3& size) {
  if (size[2] > 1) return fmt::format("({}, {}, {})", index[0], index[1], index[2]);
  return size[1] > 1 ? fmt::format("({}, {})", index[0], index[1]) : std::to_string(index[0]);
}

std::string with_single_spaces(std::string_view text) {
  std::string result{trim(text)};
  std::ranges::replace_if(result, [](char letter) { return letter == '\t' || letter == '\n' || letter == '\r'; }, ' ');
  const auto repeated = std::ranges::unique(result, [](char one, char other) { return one == ' ' && other == ' '; });
  result.erase(repeated.begin(), repeated.end());
  return result;
}

// nvcc gives the `cvta` of a kernel's pointer the line of the kernel's first statement, wherever it puts it, and gives
// a load that it has moved no line at all. Such a load seems to be on the line of the `cvta` before it.
bool has_borrowed_line(std::span<const Instruction> code, int node) {
  const Position& position = code[node].position;
  int first = node;
  while (first > 0 && code[first - 1].position.source == position.source) --first;
  const std::shared_ptr<const std::string>& opening = code[first].position.text;
  if (!position.source || first == 0 || !opening || !opening->starts_with("cvta.to.global")) return false;
  const SourceLine* before = user_line(code[first - 1].position);
  return before != nullptr && before->file == position.source->file && before->line > position.source->line;
}

}  // namespace

std::string fence_words(Language language, Scope scope) {
  if (language != Language::cpp) return "fence.acq_rel." + to_string(scope);
  if (scope == Scope::cta) return "__threadfence_block()";
  return scope == Scope::sys ? "__threadfence_system()" : "__threadfence()";
}

std::string barrier_words(Language language, Distance distance) {
  if (language == Language::triton) return "tl.debug_barrier()";
  if (distance == Distance::warp) return language == Language::cpp ? "__syncwarp()" : "bar.warp.sync";
  return language == Language::cpp ? "__syncthreads()" : "bar.sync";
}

Narrator::Narrator(const Test& test, const Workload& workload) : test_{test}, workload_{workload} {
  flows_.reserve(workload.module.kernels.size());
  for (const Kernel& kernel : workload.module.kernels) flows_.emplace_back(kernel.code);
}

Distance Narrator::distance(int lane, int other) const {
  const Placement& from = placement(lane);
  const Placement& to = placement(other);
  if (reaches(Scope::cta, from, to)) return from.warp == to.warp ? Distance::warp : Distance::block;
  if (reaches(Scope::cluster, from, to)) return Distance::cluster;
  if (!reaches(Scope::gpu, from, to)) return Distance::system;
  const bool same_launch = submission(lane) == submission(other);
  return same_launch ? Distance::grid : Distance::launches;
}

const ReadUse& Narrator::use(LanePosition read) const {
  const auto [known, is_new] = uses_.try_emplace(read.instruction);
  if (is_new && read.instruction->reads()) {
    const std::span<const Instruction> code = code_of(read.lane);
    known->second = use_of_read(code, flows_[kernel_of(read.lane)], static_cast<int>(read.instruction - code.data()));
  }
  return known->second;
}

bool Narrator::loops_blindly(LanePosition at) const {
  const std::span<const Instruction> code = code_of(at.lane);
  const auto loop = loop_around(flows_[kernel_of(at.lane)], static_cast<int>(at.instruction - code.data()));
  return loop && std::none_of(&code[loop->first], &code[loop->last], std::mem_fn(&Instruction::reads));
}

std::string Narrator::thread(int lane) const {
  const Lane& one = workload_.lanes[lane];
  if (one.test_thread < 0) {
    return fmt::format("thread {} of {}", index_words(one.thread_index, workload_.grids[one.grid].threads),
                       block(lane));
  }
  const Thread& body = test_.threads[one.test_thread];
  if (body.blocks * body.lanes == 1) return fmt::format("P{}", one.test_thread);
  const auto first = std::ranges::find(workload_.lanes, one.test_thread, &Lane::test_thread);
  return fmt::format("copy {} of P{}", lane - (first - workload_.lanes.begin()), one.test_thread);
}

std::string Narrator::block(int lane) const {
  const Lane& one = workload_.lanes[lane];
  if (one.test_thread >= 0) return fmt::format("block {}", one.placement.cta);
  const std::string words = "block " + index_words(one.block_index, workload_.grids[one.grid].blocks);
  return test_.launches.size() > 1 ? fmt::format("{} of launch {}", words, one.grid + 1) : words;
}

const Position& Narrator::true_position(LanePosition at) const {
  if (!test_.is_compiled()) return at.instruction->position;
  const std::span<const Instruction> code = code_of(at.lane);
  auto node = static_cast<int>(at.instruction - code.data());
  if (const int loop = use(at).emptied_loop; loop >= 0) return code[loop].position;
  // A label has the line of whatever stands before it.
  while (code[node].opcode == Opcode::label && node + 1 < std::ssize(code)) ++node;
  if (code[node].opcode != Opcode::load || !has_borrowed_line(code, node)) return code[node].position;
  const auto next = std::find_if(code.begin() + node, code.end(), [&](const Instruction& one) {
    return one.position.source != code[node].position.source;
  });
  return next == code.end() ? code[node].position : next->position;
}

SourcePlace Narrator::place_of(const SourceLine& line) const {
  std::filesystem::path file = line.file;
  if (reads_ptx_file()) file = (std::filesystem::path{test_.code->file}.parent_path() / file).lexically_normal();
  return {file, line.line, line.column};
}

SourcePlace Narrator::place(LanePosition at) const {
  const Position& position = true_position(at);
  if (!test_.is_compiled()) return {test_.file, position.line, position.column};
  if (const SourceLine* line = user_line(position)) return place_of(*line);
  if (reads_ptx_file()) return {test_.code->file, position.line, position.column};
  const int grid = workload_.lanes[at.lane].grid;
  return {test_.file,
          (test_.launches.empty() ? test_.threads[grid].body->position : test_.launches[grid].position).line};
}

std::string Narrator::place_with_caller(LanePosition at) const {
  const SourceLine* inner = user_line(true_position(at));
  const SourceLine* outer = inner;
  for (const SourceLine* line = inner; line != nullptr; line = line->inlined_at.get()) {
    if (!line->in_library && line->line > 0) outer = line;
  }
  std::string words = place(at).brief();
  if (outer == inner || place_of(*outer).brief() == words) return words;
  return outer->file == inner->file ? fmt::format("{}, from line {}", words, outer->line)
                                    : fmt::format("{}, from {}", words, place_of(*outer).brief());
}

Language Narrator::language(LanePosition at) const {
  if (!reads_ptx_file()) return test_.is_compiled() ? Language::cpp : Language::ptx;
  const SourceLine* line = user_line(at.instruction->position);
  if (line == nullptr) return Language::ptx;
  if (line->file.ends_with(".py")) return Language::triton;
  return line->file.ends_with(".cu") || line->file.ends_with(".cuh") ? Language::cpp : Language::ptx;
}

std::string Narrator::instruction(LanePosition at) const {
  if (!test_.is_compiled()) return print_instruction(test_, workload_.lanes[at.lane].test_thread, *at.instruction);
  return at.instruction->position.text ? with_single_spaces(*at.instruction->position.text) : "";
}

Party Narrator::party(LanePosition at, std::string location) const {
  const int column = workload_.lanes[at.lane].test_thread;
  const Kernel& kernel = workload_.module.kernels[workload_.grids[workload_.lanes[at.lane].grid].kernel];
  return {.thread = column >= 0 ? fmt::format("P{}", column) : thread(at.lane),
          .instruction = instruction(at),
          .place = place(at),
          .ptx_line = test_.is_compiled() ? at.instruction->position.line : 0,
          .location = std::move(location),
          .step = test_.is_compiled() ? 0 : static_cast<int>(at.instruction - kernel.code.data())};
}

std::string Narrator::value(const TracedAccess& access, Value value) const {
  const auto location = std::ranges::find(test_.locations, access.variable->name, &Location::name);
  if (location != test_.locations.end() && location->type.bytes == access.operation.bytes) {
    return format_value(value, location->type);
  }
  const Type type = access.operation.instruction->type;
  const bool is_typed = type.bytes == access.operation.bytes && type.kind != TypeKind::bits;
  return format_value(value, is_typed ? type : Type{TypeKind::unsigned_int, access.operation.bytes});
}

std::string Narrator::verb(const TracedAccess& access) {
  if (!access.written) return "reads";
  return access.operation.updates() ? "updates" : "writes";
}

}  // namespace dogcat::diagnose
