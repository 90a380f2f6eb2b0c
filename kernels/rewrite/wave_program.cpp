#include "kernels/rewrite/wave_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernels/rewrite/body_snippets.hpp"
#include "kernels/rewrite/followers.hpp"
#include "kernels/rewrite/function_rewriter.hpp"
#include "litmus/support/error.hpp"
#include "litmus/workload/compiled_code.hpp"

namespace dogcat {
namespace {

using rewrite::Item;
using rewrite::Piece;

constexpr std::size_t most_stressed_lines = 48;  // each costs ptxas some 20 ms
constexpr int static_shared_limit = 48 << 10;

bool is_global_variable(const Item& item) {
  return item.kind == Item::Kind::variable && item.head.find(".global") != std::string::npos;
}

// The names of the kernels, and of all that they call or use.
std::set<std::string> reachable_names(const std::vector<Item>& items, std::vector<std::string> open) {
  std::multimap<std::string, const Item*> named;
  for (const Item& item : items) named.emplace(item.name, &item);
  std::set<std::string> reached{open.begin(), open.end()};
  const auto follow = [&](const std::string& text) {
    for (std::string& name : rewrite::identifiers(text)) {
      if (named.contains(name) && reached.insert(name).second) open.push_back(std::move(name));
    }
  };
  while (!open.empty()) {
    const auto [first, last] = named.equal_range(open.back());
    open.pop_back();
    for (auto each = first; each != last; ++each) {
      const Item& item = *each->second;
      const std::size_t value = item.kind == Item::Kind::variable ? item.head.find('=') : std::string::npos;
      if (value != std::string::npos && !rewrite::identifiers(item.head.substr(value)).empty()) {
        throw Unsupported{"dogcat cannot give each instance its own " + item.name + ", which starts as an address"};
      }
      for (const Piece& piece : item.body) {
        for (const std::string& operand : piece.operands) follow(operand);
      }
    }
  }
  return reached;
}

bool counts_threads(const Piece& piece) {
  return rewrite::is_block_barrier(piece) && piece.operands.size() > (piece.has("red") ? 3U : 1U);
}

// The snippets need PTX 6.3 and sm_70.
std::string raised_directive(const std::string& directive) {
  const std::size_t digit = directive.find_first_of("0123456789");
  const double number = digit == std::string::npos ? 0 : std::strtol(directive.c_str() + digit, nullptr, 10);
  if (directive.starts_with(".version") && number < 7) return ".version 7.0";
  if (directive.starts_with(".target")) return number < 70 ? ".target sm_70" : directive.substr(0, directive.find(','));
  return directive;
}

// One module: a launch, or the bodies of one grid. It is launched with the blocks of all bodies, so that each keeps its
// index.
class ModuleWriter {
 public:
  ModuleWriter(const Test& test, const std::vector<Item>& items, std::vector<int> grids,
               const rewrite::GridStart& start, const rewrite::CodeFacts& facts, WaveProgram& program)
      : test_{test},
        items_{items},
        grids_{std::move(grids)},
        program_{program},
        context_{.setting = {test.workload->grids[grids_.front()], program.memory, start},
                 .facts = facts,
                 .stops = program.plan.stops,
                 .unaligns_barriers = test.has_cpp_bodies()} {
    std::vector<std::string> roots;
    roots.reserve(grids_.size());
    for (const int grid : grids_) roots.push_back(test.code->kernels[grid]);
    used_ = reachable_names(items, roots);
    classify_used_items();
    choose_stressed_lines();
  }

  WaveKernel write() {
    const Grid& grid = context_.setting.grid;
    std::string ptx;
    bool declared = false;
    for (const Item& item : items_) {
      const bool is_header = item.kind == Item::Kind::directive && !item.head.starts_with(".file");
      if (!is_header && !std::exchange(declared, true))
        ptx += rewrite::module_declarations(context_.setting, has_functions_);
      if (is_header) ptx += raised_directive(item.head) + "\n";
      if (!used_.contains(item.name) || context_.relocated.contains(item.name) ||
          context_.undefined.contains(item.name))
        continue;
      if (item.kind == Item::Kind::variable) ptx += item.head + "\n";
      if (item.kind == Item::Kind::function) ptx += function(item);
    }
    return {.ptx = ptx + kernel() + ".file 1 \"kernel.ptx\"\n",
            .entry = std::string{rewrite::entry_name},
            .blocks = volume(grid.blocks),
            .threads = context_.setting.threads(),
            .cluster_blocks = volume(grid.cluster),
            .dynamic_shared_bytes = grid.dynamic_shared_bytes,
            .queue = context_.setting.start.queue};
  }

 private:
  void classify_used_items() {
    for (const Item& item : items_) {
      if (!used_.contains(item.name)) continue;
      if (item.kind == Item::Kind::variable)
        (is_global_variable(item) ? context_.relocated : context_.other_variables).insert(item.name);
      if (item.kind == Item::Kind::function && item.head.starts_with(".extern")) context_.undefined.insert(item.name);
      has_functions_ |= item.kind == Item::Kind::function && item.has_body;
      for (const Piece& piece : item.body) {
        if (piece.kind == Piece::Kind::instruction) instructions_.push_back(&piece);
      }
    }
    for (const Piece* piece : instructions_) {
      stops_trap_ |= counts_threads(*piece);
      has_barriers_ |= piece->name() == "bar" || piece->name() == "barrier";
      context_.has_generic_constants |= piece->name() == "cvta" && piece->has("const");
    }
    program_.plan.stops_trap |= stops_trap_;
    context_.setting.has_followers = !has_functions_ && rewrite::can_have_followers(test_, grids_);
    int shared_bytes = context_.setting.grid.dynamic_shared_bytes;
    for (const Variable& variable : test_.workload->module.variables) {
      if (variable.space == StateSpace::shared) shared_bytes += variable.bytes + 128;
    }
    context_.setting.has_conflict_scratch = shared_bytes + 2 * rewrite::conflict_bytes <= static_shared_limit;
  }

  // The racing lines come first, then those that synchronise, then any access.
  void choose_stressed_lines() {
    std::map<int, int>& sites = context_.stress_sites;
    const auto take = [&](const auto& is_wanted) {
      for (const Piece* piece : instructions_) {
        if (is_wanted(*piece) && sites.size() < most_stressed_lines) sites.emplace(piece->line, sites.size());
      }
      return static_cast<int>(sites.size());
    };
    take([&](const Piece& piece) {
      return test_.code->racing_lines.contains(piece.line) && rewrite::is_visible_access(piece);
    });
    context_.setting.aimed_sites = take(rewrite::synchronises);
    context_.setting.stress_sites = take(rewrite::is_visible_access);
  }

  [[nodiscard]] std::string prologue(bool in_kernel) const {
    return rewrite::prologue(context_.setting, in_kernel) +
           (test_.has_cpp_bodies() ? rewrite::find_body(test_, context_.setting) : "");
  }

  [[nodiscard]] std::string ending() const {
    if (!test_.has_cpp_bodies()) return "";
    return rewrite::finish_body(test_, context_.setting, !has_barriers_ || test_.code->has_balanced_barriers);
  }

  [[nodiscard]] std::string function(const Item& item) const {
    if (!item.has_body) return item.head + ";\n";
    return fmt::format("{}{{\n{}\t{{\n{}\t}}\n\tret;\n{}}}\n", item.head, prologue(false),
                       rewrite::rewrite_body(item, context_, ending().empty() ? "" : "$dc_end"),
                       rewrite::stop_handler(context_.setting, stops_trap_ ? "\ttrap;\n" : "\texit;\n"));
  }

  // Leaves the argument in %dc_a.
  [[nodiscard]] std::string argument(int grid_index, std::size_t index, const Variable& parameter) const {
    const Grid& grid = test_.workload->grids[grid_index];
    std::uint64_t value = 0;
    for (int byte = parameter.bytes; byte-- > 0;) value = value << 8 | grid.arguments[parameter.address + byte];
    if (test_.has_cpp_bodies() && index < test_.locations.size() && test_.locations[index].space == Space::shared) {
      return rewrite::shared_argument(test_, grid_index, static_cast<int>(index));
    }
    if (!test_.has_cpp_bodies() && test_.launches[grid_index].arguments[index].location < 0) {
      return fmt::format("\tmov.u64 %dc_a, {:#x};\n", value);
    }
    const std::uint64_t offset = program_.memory.offset_of(value);
    return fmt::format("\tadd.u64 %dc_a, {}, {};\n",
                       rewrite::memory_of(context_.setting, offset >> program_.memory.slot_bits()), offset);
  }

  // The kernel's parameters become local variables, which ptxas keeps in registers.
  [[nodiscard]] std::string inlined_kernel(int grid, const std::string& end) const {
    const Item& item = *std::find_if(items_.begin(), items_.end(), [&](const Item& each) {
      return each.has_body && each.name == test_.code->kernels[grid];
    });
    const std::vector<Variable>& parameters =
        test_.workload->module.kernels[test_.workload->grids[grid].kernel].parameters;
    const std::vector<std::string> names = rewrite::parameter_names(item);
    std::string text = "\t{\n";
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      if (parameters[index].bytes > 8) throw Unsupported{"dogcat cannot pass a 128-bit number on the GPU"};
      text += fmt::format("\t.local .align 8 .b8 {0}[8];\n{1}\tst.local.u64 [{0}], %dc_a;\n", names.at(index),
                          argument(grid, index, parameters[index]));
    }
    return text + rewrite::rewrite_body(item, context_, end) + "\t}\n" +
           (end.empty() ? "\tret;\n" : "\tbra " + end + ";\n");
  }

  [[nodiscard]] std::string kernel() const {
    std::string text = rewrite::entry_head(context_.setting) + "{\n" + prologue(true);
    if (has_functions_) text += rewrite::share_arguments();
    const std::string end = ending().empty() ? "" : "$dc_end";
    if (test_.has_cpp_bodies()) text += rewrite::fill_shared_locations(test_, context_.setting);
    text += rewrite::meet_other_grids(context_.setting);
    if (test_.has_cpp_bodies()) {
      for (const int grid : grids_)
        text += fmt::format("\tsetp.eq.u32 %dc_p, %dc_who, {}; @%dc_p bra $dc_body{};\n", 1U << grid, grid);
      text += "\texit;\n";
    }
    for (const int grid : grids_) text += fmt::format("$dc_body{}:\n{}", grid, inlined_kernel(grid, end));
    return text + rewrite::stop_handler(context_.setting, stops_trap_ ? "\ttrap;\n" : "") + "$dc_end:\n" + ending() +
           "\texit;\n}\n";
  }

  const Test& test_;
  const std::vector<Item>& items_;
  std::vector<int> grids_;
  WaveProgram& program_;
  rewrite::ModuleContext context_;
  std::set<std::string> used_;
  std::vector<const Piece*> instructions_;
  bool has_functions_ = false;
  bool has_barriers_ = false;
  bool stops_trap_ = false;
};

}  // namespace

WaveProgram rewrite_for_waves(const Test& test) {
  if (!test.workload) throw Unsupported{test.problem ? *test.problem : "it has not been compiled"};
  if (std::ranges::count(test.locations, Space::host, &Location::space) != 0)
    throw Unsupported{"it runs in waves, which have no host memory"};
  const std::vector<Item> items = rewrite::cut_into_items(test.code->ptx);
  const rewrite::CodeFacts facts{test.workload->module, test.code->file};
  WaveProgram program{InstanceMemory{test, reachable_names(items, test.code->kernels)}};
  WavePlan& plan = program.plan;
  const std::vector<rewrite::GridStart> starts = rewrite::grid_starts(test);
  std::vector<std::vector<int>> modules(starts.size());
  for (int grid = 0; grid < std::ssize(test.workload->grids); ++grid) {
    modules[test.workload->grids[grid].submission].push_back(grid);
  }
  for (std::size_t index = 0; index < starts.size(); ++index) {
    plan.kernels.push_back(ModuleWriter{test, items, std::move(modules[index]), starts[index], facts, program}.write());
  }
  plan.gpus = program.memory.gpus();
  plan.instance_bytes = program.memory.bytes();
  plan.slots = program.memory.slot_spans();
  plan.image = program.memory.image();
  plan.key_words = program.memory.key_words();
  return program;
}

}  // namespace dogcat
