#include "kernels/emit/emitter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "kernels/emit/loops.hpp"
#include "kernels/emit/role.hpp"
#include "kernels/emit/runnable.hpp"
#include "litmus/ir/any_instruction.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

using emit::Context;
using emit::joined;

void require_runnable(const Test& test) {
  if (!test.launches.empty()) throw Unsupported{"a launch runs from its own PTX, which `dogcat show --ptx` prints"};
  require_ordinary_addresses(test);
  if (std::ssize(test.locations) > engine::max_locations) throw Unsupported{"a GPU run has room for 64 locations"};
  for (const Thread& thread : test.threads) {
    if (thread.body && thread.placement.host) throw Unsupported{"a C++ body cannot run on the host"};
  }
}

// The one block that must tally because only it can reach the shared locations, or -1 if all can.
int find_tally_block(const Test& test, const Seating& seating) {
  std::set<int> homes;
  for (const Location& location : test.locations) {
    if (location.space != Space::shared) continue;
    if (!seating.block_of_cta.contains(location.home_cta))
      throw Unsupported{"a shared location is in a block with no thread"};
    homes.insert(seating.block_of_cta.at(location.home_cta));
  }
  if (homes.empty() || seating.blocks == seating.cluster_blocks) return -1;
  if (test.has_cpp_bodies()) throw Unsupported{"C++ bodies with shared locations must all be in one block or cluster"};
  if (*homes.begin() / seating.cluster_blocks != *homes.rbegin() / seating.cluster_blocks) {
    throw Unsupported{"its shared locations are in blocks of different clusters"};
  }
  return *homes.begin();
}

engine::Layout make_layout(const Context& context) {
  const Test& test = context.test;
  engine::Layout layout{};
  layout.role_count = test.threads.size();
  layout.location_count = test.locations.size();
  layout.blocks = context.seating.blocks;
  layout.cluster_blocks = context.seating.cluster_blocks;
  layout.units = context.seating.units;
  layout.lanes = context.seating.lanes;
  layout.dense_outcomes = context.codebook.dense_outcomes();
  layout.key_words = context.codebook.key_words();
  const auto is_split = [](const Instruction& step) { return step.split; };
  layout.has_gaps = emit::needs_gaps(context.seating) || any_instruction(test, is_split) ? 1 : 0;
  layout.has_barriers = context.barriers.empty() ? 0 : 1;
  layout.has_barrier_flags = context.barrier_flags ? 1 : 0;
  for (int thread = 0; thread < std::ssize(test.threads); ++thread) {
    layout.roles[thread].warp_leader = context.seating.warp_leader[thread];
    layout.roles[thread].report_words = context.codebook.words_of(thread);
    if (can_time_out(test.threads[thread])) layout.has_spins = 1;
    if (test.threads[thread].placement.host) layout.host_roles |= 1U << thread;
  }
  layout.has_host_memory = layout.host_roles != 0 ? 1 : 0;
  for (int location = 0; location < std::ssize(test.locations); ++location) {
    layout.locations[location].bytes = test.locations[location].bytes();
    layout.locations[location].shared = test.locations[location].space == Space::shared ? 1 : 0;
    if (test.locations[location].space == Space::host) layout.has_host_memory = 1;
  }
  return layout;
}

std::string emit_seats(const Context& context) {
  std::vector<std::string> seats;
  std::string lanes;
  seats.reserve(context.seating.seats.size());
  for (const Seat& seat : context.seating.seats) seats.push_back(fmt::format("{{{}, {}}}", seat.thread, seat.copy));
  for (int thread = 0; thread < std::ssize(context.test.threads); ++thread) {
    const std::uint64_t mask = ((std::uint64_t{1} << context.test.threads[thread].lanes) - 1)
                               << context.seating.first_lane[thread];
    if (context.test.has_cpp_bodies()) lanes += fmt::format("role == {} ? {:#x}U : ", thread, mask);
  }
  return fmt::format(R"(  DOGCAT_DEVICE static void seat(u32 number, Actor& actor) {{
    static const short role_and_copy[][2] = {{{}}};
    actor.role = role_and_copy[number][0];
    actor.copy = role_and_copy[number][1];
  }}
  DOGCAT_DEVICE static u32 copy_lanes([[maybe_unused]] int role) {{ return {}0; }}
)",
                     joined(seats), lanes);
}

std::string emit_play(const Test& test) {
  std::string text = "  DOGCAT_DEVICE static void play(const Instance& at, Actor& actor, u32 delay, bool live) {\n   ";
  for (int thread = 0; thread < std::ssize(test.threads); ++thread) {
    if (test.threads[thread].placement.host) continue;
    text += fmt::format(" if (actor.role == {0}) {{\n      play_P{0}(at, actor, delay, live);\n    }} else", thread);
  }
  return text + " {\n    }\n  }\n";
}

std::string emit_warm(const Context& context) {
  std::string loads = "0";
  for (int location = 0; location < std::ssize(context.test.locations); ++location) {
    if (context.test.locations[location].space == Space::shared) continue;
    loads +=
        fmt::format(" ^ warming_load(wanted >> {} & 1, {})", location, emit::location_pointer(context, location, -1));
  }
  return fmt::format(
      "  DOGCAT_DEVICE static u32 warm([[maybe_unused]] const Instance& at, [[maybe_unused]] u64 wanted) {{\n    "
      "return {};\n  }}\n",
      loads);
}

std::string emit_reset(const Context& context, int index) {
  const Location& location = context.test.locations[index];
  const int bytes = location.type.bytes;
  const std::string array =
      fmt::format("reinterpret_cast<{}*>({})", emit::bits_type(bytes), emit::location_pointer(context, index, -1));
  const Value common = location.initial.back();
  std::string text = location.count == 1 ? fmt::format("    *{} = {};\n", array, emit::literal(common, bytes))
                                         : fmt::format("    for (int i = 0; i < {}; ++i) {}[i] = {};\n", location.count,
                                                       array, emit::literal(common, bytes));
  for (int element = 0; element < location.count; ++element) {
    const Value initial = location.initial[element];
    if (initial != common) text += fmt::format("    {}[{}] = {};\n", array, element, emit::literal(initial, bytes));
  }
  return text;
}

std::string emit_initialise(const Context& context) {
  std::string text = "  DOGCAT_DEVICE static void initialise([[maybe_unused]] const Instance& at) {\n";
  for (int location = 0; location < std::ssize(context.test.locations); ++location)
    text += emit_reset(context, location);
  return text + "  }\n";
}

std::string emit_tally(const Context& context) {
  const Codebook& codebook = context.codebook;
  std::string text =
      "  DOGCAT_DEVICE static void tally(const Instance& at, u32 callers, Tally<dense_outcomes>& counts) {\n";
  std::vector<std::string> digits{"0"};
  std::vector<std::string> key;
  for (const int thread : codebook.reporting_threads()) {
    const char* arena = context.test.threads[thread].placement.host ? "at.arguments.host_arena" : "at.arguments.arena";
    text += fmt::format("    const u32 code{0} = at.code({1}, {0});\n", thread, arena);
    digits.push_back(fmt::format("code{}", thread));
    key.push_back(digits.back());
    for (int word = 0; word < codebook.words_of(thread); ++word) {
      key.push_back(fmt::format("at.spilled({1}, {0}, code{0}, {2})", thread, arena, word));
    }
  }
  for (const Field& field : codebook.fields_of(-1)) {
    const Observable& observed = codebook.observed()[field.observable];
    const std::string variable = fmt::format("final{}", field.observable);
    text += fmt::format("    const auto {} = read_final<{}>({} + {});\n", variable, emit::bits_type(field.bytes),
                        emit::location_pointer(context, observed.index, -1), observed.element * field.bytes);
    digits.push_back(emit::digit_expression(field, variable));
    key.push_back(joined(emit::word_expressions(field, variable)));
  }
  return text + fmt::format(
                    "    initialise(at);\n    counts.count(at.arguments, callers, {},\n                 [&] {{ return "
                    "Key<{}>{{{{{}}}}}; }});\n  }}\n",
                    joined(digits, " + "), codebook.key_words(), joined(key));
}

std::string emit_program(const Context& context, const engine::Layout& layout) {
  // The read-only cache behind ld.global.nc is emptied only by an acquire.
  const bool needs_cold_cache =
      layout.has_host_memory != 0 || context.test.has_cpp_bodies() ||
      any_instruction(context.test, [](const Instruction& step) { return step.proxy == Proxy::non_coherent; });
  return fmt::format(R"(struct Program {{
  static constexpr u32 blocks = {}, cluster_blocks = {}, units = {}, lanes = {}, dense_outcomes = {}, host_roles = {};
  static constexpr int tally_block = {};
  static constexpr bool has_spins = {}, has_host_memory = {}, needs_cold_cache = {};
)",
                     layout.blocks, layout.cluster_blocks, layout.units, layout.lanes, layout.dense_outcomes,
                     layout.host_roles, find_tally_block(context.test, context.seating), layout.has_spins != 0,
                     layout.has_host_memory != 0, needs_cold_cache) +
         emit_seats(context) + emit_play(context.test) + emit_warm(context) + emit_initialise(context) +
         emit_tally(context) + "};\n";
}

std::string number_own_lines(const std::string& source) {
  std::istringstream lines{source};
  std::string numbered;
  int number = 1;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    numbered += (line == emit::resume_own_lines ? fmt::format("#line {} \"kernel.cu\"", number) : line) + '\n';
  }
  return numbered;
}

}  // namespace

KernelSource emit_kernel(const Test& written) {
  const PlayedTest played = plan_barriers(written);
  const Test& test = played.test;
  require_runnable(test);
  const Seating seating = seat_threads(test);
  KernelSource kernel{.codebook = Codebook{test}};
  const Context context{test, seating, kernel.codebook, played.barriers, played.barrier_flags};
  kernel.layout = make_layout(context);
  if (seating.cluster_blocks > 1) kernel.min_arch = 90;
  const std::string program = emit_program(context, kernel.layout);

  // No name or description goes into the source, so tests that do the same share one cached kernel.
  std::string source = test.spelling == Spelling::atomic_ref ? "#include <cuda/atomic>\n" : "";
  source += "#include \"engine.cuh\"\n";
  if (test.has_cpp_bodies()) source += "#include \"cpp_body.cuh\"\n" + emit::emit_user_code(test);
  source += "\nnamespace dogcat::engine {\n\n";
  for (int thread = 0; thread < std::ssize(test.threads); ++thread) {
    if (test.threads[thread].placement.host) continue;
    const emit::Statement role = emit::emit_role(context, thread);
    kernel.min_arch = std::max(kernel.min_arch, role.min_arch);
    source += role.text + "\n";
  }
  source += program + "\n";
  source += fmt::format(
      "extern \"C\" __global__ void DOGCAT_LAUNCH_BOUNDS {}(const __grid_constant__ Arguments arguments) {{\n",
      kernel.entry);
  if (test.has_cpp_bodies()) source += "  prepare_bodies(arguments);\n";
  source += "  run_engine<Program>(arguments);\n}\n\n}  // namespace dogcat::engine\n";
  kernel.source = number_own_lines(source);
  return kernel;
}

}  // namespace dogcat
