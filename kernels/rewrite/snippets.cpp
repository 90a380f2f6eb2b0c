#include "kernels/rewrite/snippets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>

#include "kernels/rewrite/followers.hpp"

namespace dogcat::rewrite {
namespace {

using wave::KernelArguments;
using wave::Record;

constexpr auto vector_specials = std::to_array<std::string_view>(
    {"tid", "ntid", "ctaid", "nctaid", "clusterid", "nclusterid", "cluster_ctaid", "cluster_nctaid"});

// Sets the three parts of a special register's stand-in from an index that counts x fastest.
std::string set_coordinates(std::string_view special, std::string_view index, const Dim3& size) {
  if (volume(size) == size[0]) {
    return fmt::format("\tmov.u32 %dc_{0}_x, {1}; mov.u32 %dc_{0}_y, 0; mov.u32 %dc_{0}_z, 0;\n", special, index);
  }
  return fmt::format(
      "\trem.u32 %dc_{0}_x, {1}, {2}; div.u32 %dc_{0}_z, {1}, {2};\n"
      "\trem.u32 %dc_{0}_y, %dc_{0}_z, {3}; div.u32 %dc_{0}_z, %dc_{0}_z, {3};\n",
      special, index, size[0], size[1]);
}

std::string set_constants(std::string_view special, const Dim3& size) {
  return fmt::format("\tmov.u32 %dc_{0}_x, {1}; mov.u32 %dc_{0}_y, {2}; mov.u32 %dc_{0}_z, {3};\n", special, size[0],
                     size[1], size[2]);
}

// ptxas drops those that nothing uses, and reads a kernel's own straight from constant memory.
std::string load_arguments(const Setting& setting, bool in_kernel) {
  std::string text;
  const auto load = [&](std::string_view name, std::size_t offset, std::size_t bytes) {
    text +=
        fmt::format("\t.reg .b{0} %dc_{1}; ld.{2}.u{0} %dc_{1}, [{3}+{4}];\n", 8 * bytes, name,
                    in_kernel ? "param" : "shared", in_kernel ? "dogcat_arguments" : "dogcat_shared_arguments", offset);
  };
#define DOGCAT_LOAD(field) load(#field, offsetof(KernelArguments, field), sizeof(KernelArguments::field))
  DOGCAT_LOAD(memory), DOGCAT_LOAD(records), DOGCAT_LOAD(scratch), DOGCAT_LOAD(seed), DOGCAT_LOAD(loop_limit);
  DOGCAT_LOAD(time_limit), DOGCAT_LOAD(patient), DOGCAT_LOAD(spread), DOGCAT_LOAD(aim), DOGCAT_LOAD(delay);
  DOGCAT_LOAD(delay_chance), DOGCAT_LOAD(warm_chance), DOGCAT_LOAD(warm_slot), DOGCAT_LOAD(traffic_chance);
  DOGCAT_LOAD(traffic_kind), DOGCAT_LOAD(apart_chance), DOGCAT_LOAD(zero), DOGCAT_LOAD(own_records);
#undef DOGCAT_LOAD
  for (int gpu = 0; gpu < setting.memory.gpus(); ++gpu) {
    load(fmt::format("memory{}", gpu), offsetof(KernelArguments, memories) + gpu * sizeof(wave::u64),
         sizeof(wave::u64));
  }
  return text;
}

// Spreads the bits of %dc_h, with the help of %dc_t.
constexpr std::string_view mix =
    "\tmul.lo.u32 %dc_h, %dc_h, 0x85EBCA6B; shr.u32 %dc_t, %dc_h, 15; xor.b32 %dc_h, %dc_h, %dc_t;\n"
    "\tmul.lo.u32 %dc_h, %dc_h, 0xC2B2AE35; shr.u32 %dc_t, %dc_h, 16; xor.b32 %dc_h, %dc_h, %dc_t;\n";

// At which the harness's own accesses reach all of the test's threads.
std::string_view record_scope(const Setting& setting) { return setting.memory.gpus() > 1 ? "sys" : "gpu"; }

// Leaves in %dc_t the nanoseconds since the instance was made ready.
std::string elapsed() {
  return fmt::format(
      "\tld.relaxed.gpu.global.u32 %dc_u, [%dc_own_records+{}]; mov.u32 %dc_t, %globaltimer_lo; sub.u32 %dc_t, %dc_t, "
      "%dc_u;\n",
      offsetof(Record, start));
}

// Does nothing unless %dc_p is set. What a thread does after a stop is a mere consequence of it, and does not count.
// Its result is used at once, or ptxas would wait for it later, among the test's own accesses.
std::string note_progress(const Setting& setting, bool even_after_a_stop = false) {
  const std::string unless_stopped =
      fmt::format("\tld.relaxed.{}.global.u32 %dc_u, [%dc_records+{}]; setp.eq.u32 %dc_p, %dc_u, 0;\n",
                  record_scope(setting), offsetof(Record, stop));
  return fmt::format(
      "\t{{ @!%dc_p bra $dc_noted;\n{}{}\t@%dc_p atom.relaxed.{}.global.max.u32 %dc_u, [%dc_records+{}], %dc_t;\n"
      "\tand.b32 %dc_u, %dc_u, %dc_zero; add.u32 %dc_rounds, %dc_rounds, %dc_u;\n$dc_noted: }}\n",
      elapsed(), even_after_a_stop ? "" : unless_stopped, record_scope(setting), offsetof(Record, progress));
}

// Leaves in %dc_b the instance's memory on the GPU that holds the slot whose number is in %dc_t.
std::string find_holder(const Setting& setting) {
  std::string text = "\tmov.u64 %dc_b, %dc_memory;\n";
  for (std::size_t slot = 0; slot < setting.memory.slots().size(); ++slot) {
    const std::string base = memory_of(setting, slot);
    if (base != "%dc_memory")
      text += fmt::format("\tsetp.eq.u32 %dc_p, %dc_t, {}; @%dc_p mov.u64 %dc_b, {};\n", slot, base);
  }
  return text;
}

// Goes to `otherwise` unless a byte of %dc_h is below the chance.
std::string by_chance(int byte, std::string_view chance, std::string_view otherwise) {
  return fmt::format("\tbfe.u32 %dc_t, %dc_h, {}, 8; setp.ge.u32 %dc_p, %dc_t, %dc_{}; @%dc_p bra {};\n", 8 * byte,
                     chance, otherwise);
}

// Each lane loads a sector of one slot. The branch on its value keeps the load, and waits for it.
std::string warm_lines(const Setting& setting) {
  const InstanceMemory& memory = setting.memory;
  if (memory.slots().empty()) return "";
  return by_chance(0, "warm_chance", "$dc_warm") +
         fmt::format(
             "\tshr.u32 %dc_t, %dc_dice, 8; rem.u32 %dc_t, %dc_t, {0}; setp.ne.u32 %dc_p, %dc_warm_slot, 0;\n"
             "\t@%dc_p sub.u32 %dc_t, %dc_warm_slot, 1;\n"
             "\tmov.u64 %dc_a, dogcat_slot_bytes; mad.wide.u32 %dc_a, %dc_t, 4, %dc_a; ld.const.u32 %dc_u, [%dc_a];\n"
             "{2}\tmad.wide.u32 %dc_a, %dc_t, {1}, %dc_b;\n"
             "\tshr.u32 %dc_t, %dc_dice, 16; mov.u32 %dc_v, %laneid; add.u32 %dc_t, %dc_t, %dc_v; and.b32 %dc_t, "
             "%dc_t, 0xFFFF;\n"
             "\tadd.u32 %dc_u, %dc_u, 31; shr.u32 %dc_u, %dc_u, 5; max.u32 %dc_u, %dc_u, 1; rem.u32 %dc_t, %dc_t, "
             "%dc_u;\n"
             "\tmad.wide.u32 %dc_a, %dc_t, 32, %dc_a; ld.global.ca.u32 %dc_t, [%dc_a];\n"
             "\tand.b32 %dc_t, %dc_t, %dc_zero; setp.ne.u32 %dc_p, %dc_t, 0; @%dc_p bra $dc_stressed;\n$dc_warm:\n",
             memory.slots().size(), 1U << memory.slot_bits(), find_holder(setting));
}

std::string delay_warp() {
  return by_chance(1, "delay_chance", "$dc_delayed") +
         "\tand.b32 %dc_v, %dc_dice, 255; mul.lo.u32 %dc_v, %dc_v, %dc_delay; shr.u32 %dc_v, %dc_v, 8;\n"
         "\tmov.u32 %dc_u, %clock;\n$dc_waiting:\n\t.pragma \"nounroll\";\n"
         "\tmov.u32 %dc_t, %clock; sub.u32 %dc_t, %dc_t, %dc_u; setp.lt.u32 %dc_p, %dc_t, %dc_v; @%dc_p bra "
         "$dc_waiting;\n"
         "$dc_delayed:\n";
}

// Some lanes sleep, and the rest of their warp may go on without them.
std::string set_lanes_apart() {
  return by_chance(2, "apart_chance", "$dc_apart") +
         "\tmov.u32 %dc_t, %lanemask_eq; and.b32 %dc_t, %dc_t, %dc_dice; setp.eq.u32 %dc_p, %dc_t, 0; @%dc_p bra "
         "$dc_apart;\n"
         "\tmov.u32 %dc_u, %clock;\n$dc_sleeping:\n\t.pragma \"nounroll\";\n\tnanosleep.u32 100;\n"
         "\tmov.u32 %dc_t, %clock; sub.u32 %dc_t, %dc_t, %dc_u; setp.lt.u32 %dc_p, %dc_t, 600; @%dc_p bra "
         "$dc_sleeping;\n"
         "$dc_apart:\n";
}

// Slow stores to scratch memory, behind which the test's next access queues. The warp must run on ahead of them, and it
// would wait for the queue to drain if ptxas reused one of their registers. So they have no result, and their addresses
// are in registers that later sites still need.
std::string queue_traffic(bool has_conflict_scratch) {
  constexpr int accesses = 8;
  std::string text = by_chance(3, "traffic_chance", "$dc_stressed");
  if (has_conflict_scratch) {
    text += "\tsetp.ne.u32 %dc_p, %dc_traffic_kind, 0; @%dc_p bra $dc_scatter;\n";
    for (int access = 0; access < accesses; ++access) {
      text += fmt::format("\tst.volatile.shared.u32 [%dc_conflict+{}], 0;\n", 16 * access);
    }
    text += "\tbra $dc_stressed;\n$dc_scatter:\n";
  }
  for (int access = 0; access < accesses; ++access) {
    text += fmt::format("\tst.global.u32 [%dc_scratch+{}], 0;\n", access * 4224);
  }
  return text;
}

// All lanes get one bank, and each a line of its own. The clock keeps ptxas from working them out anew at each use.
std::string find_traffic_addresses(const Setting& setting) {
  return fmt::format(
      "\tmov.u32 %dc_u, %clock; and.b32 %dc_u, %dc_u, %dc_zero; mov.u32 %dc_v, %laneid; add.u32 %dc_v, %dc_v, %dc_u;\n"
      "\t.reg .b32 %dc_conflict; mov.u32 %dc_conflict, {}; mad.lo.u32 %dc_conflict, %dc_v, 128, %dc_conflict;\n"
      "\tmad.lo.u32 %dc_t, %dc_v, 0x9E3779B1, %dc_key; and.b32 %dc_t, %dc_t, {};\n"
      "\tmad.wide.u32 %dc_scratch, %dc_t, 1, %dc_scratch;\n",
      setting.has_conflict_scratch ? "dogcat_conflicts" : "0", wave::scratch_bytes / 2 - 128);
}

// Leaves in %dc_sites a bit for each site that the instance stresses, given its luck in %dc_h. Even a site that draws
// no stress takes a hundred cycles, in which a copy that was about to overtake a store loses its lead. So with the
// narrowest aim, an instance passes straight through all but two.
std::string choose_sites(const Setting& setting) {
  if (setting.stress_sites == 0) return "";
  return fmt::format(
      "\t.reg .b64 %dc_sites; setp.eq.u32 %dc_p, %dc_aim, 1; selp.b64 %dc_sites, {:#x}, -1, %dc_p;\n"
      "\tbfe.u32 %dc_t, %dc_h, 8, 12; rem.u32 %dc_t, %dc_t, {}; mov.b64 %dc_a, 1; shl.b64 %dc_a, %dc_a, %dc_t;\n"
      "\tbfe.u32 %dc_t, %dc_h, 20, 12; rem.u32 %dc_t, %dc_t, {}; mov.b64 %dc_b, 1; shl.b64 %dc_b, %dc_b, %dc_t;\n"
      "\tsetp.eq.u32 %dc_p, %dc_aim, 2; @%dc_p or.b64 %dc_sites, %dc_a, %dc_b;\n",
      (std::uint64_t{1} << setting.aimed_sites) - 1,
      setting.aimed_sites > 0 ? setting.aimed_sites : setting.stress_sites, setting.stress_sites);
}

}  // namespace

std::string module_declarations(const Setting& setting, bool has_functions) {
  std::string sizes;
  // A compiler may update a narrow value by way of the whole word around it.
  for (const Variable& slot : setting.memory.slots()) sizes += fmt::format("{}, ", (slot.bytes + 3) / 4 * 4);
  std::string text =
      fmt::format(".const .align 4 .u32 dogcat_slot_bytes[{}] = {{{}0}};\n", setting.memory.slots().size() + 1, sizes);
  if (setting.has_conflict_scratch)
    text += fmt::format(".shared .align 128 .b8 dogcat_conflicts[{}];\n", conflict_bytes);
  if (has_functions)
    text += fmt::format(".shared .align 16 .b8 dogcat_shared_arguments[{}];\n", sizeof(KernelArguments));
  return text;
}

std::string entry_head(const Setting& setting) {
  return fmt::format(".visible .entry {}(.param .align 16 .b8 dogcat_arguments[{}])\n.maxntid {}, 1, 1\n", entry_name,
                     sizeof(KernelArguments), setting.threads());
}

std::string share_arguments() {
  std::string text;
  for (std::size_t offset = 0; offset < sizeof(KernelArguments); offset += 8) {
    text += fmt::format(
        "\tld.param.u64 %dc_a, [dogcat_arguments+{0}]; st.shared.u64 [dogcat_shared_arguments+{0}], %dc_a;\n", offset);
  }
  return text;
}

std::string prologue(const Setting& setting, bool in_kernel) {
  const Grid& grid = setting.grid;
  const Dim3 clusters{grid.blocks[0] / grid.cluster[0], grid.blocks[1] / grid.cluster[1],
                      grid.blocks[2] / grid.cluster[2]};
  std::string text =
      std::string{own_line} + load_arguments(setting, in_kernel) +
      "\t.reg .pred %dc_p, %dc_q; .reg .b64 %dc_a, %dc_b;\n"
      "\t.reg .b32 %dc_t, %dc_u, %dc_v, %dc_h, %dc_dice, %dc_key, %dc_rounds, %dc_work, %dc_stop, %dc_who;\n"
      "\t.reg .b32 %dc_instance, %dc_unit, %dc_rank, %dc_block, %dc_thread, %dc_envreg1, %dc_envreg2;\n";
  for (const std::string_view special : vector_specials) {
    text += fmt::format("\t.reg .b32 %dc_{0}_x, %dc_{0}_y, %dc_{0}_z;\n", special);
  }
  // A unit is a cluster, or a block that is in none. An instance's units are neighbours, far apart, or also rotated.
  text += fmt::format(
      "\tmov.u32 %dc_t, %ctaid.x; rem.u32 %dc_rank, %dc_t, {0}; div.u32 %dc_t, %dc_t, {0};\n"
      "\tmov.u32 %dc_u, %nctaid.x; div.u32 %dc_u, %dc_u, {2};\n"
      "\tdiv.u32 %dc_unit, %dc_t, %dc_u; rem.u32 %dc_instance, %dc_t, %dc_u; setp.eq.u32 %dc_p, %dc_spread, 0;\n"
      "\t@%dc_p rem.u32 %dc_unit, %dc_t, {1}; @%dc_p div.u32 %dc_instance, %dc_t, {1};\n"
      "\tsetp.eq.u32 %dc_p, %dc_spread, 2; @%dc_p add.u32 %dc_unit, %dc_unit, %dc_instance; rem.u32 %dc_unit, "
      "%dc_unit, {1};\n"
      "\tmad.lo.u32 %dc_block, %dc_unit, {0}, %dc_rank; mov.u32 %dc_thread, %tid.x;\n"
      "\tmad.wide.u32 %dc_memory, %dc_instance, {3}, %dc_memory; mad.wide.u32 %dc_records, %dc_instance, {4}, "
      "%dc_records;\n"
      "\tmov.u32 %dc_rounds, 0; mov.u32 %dc_work, 0; mov.u32 %dc_stop, 0; mov.u32 %dc_who, 1;\n"
      // Instances differ in the scale of their delays, and warps in their luck.
      "\tadd.u32 %dc_h, %dc_seed, %dc_instance;\n{5}\tand.b32 %dc_t, %dc_h, 3; shr.u32 %dc_delay, %dc_delay, "
      "%dc_t;\n{6}"
      "\tshr.u32 %dc_t, %dc_thread, 5; mad.lo.u32 %dc_t, %dc_block, 32, %dc_t; add.u32 %dc_h, %dc_h, %dc_t;\n{5}"
      "\tmov.u32 %dc_key, %dc_h;\n",
      volume(grid.cluster), volume(clusters), volume(grid.blocks), setting.memory.bytes(), sizeof(Record), mix,
      choose_sites(setting));
  text += fmt::format("\tmad.wide.u32 %dc_own_records, %dc_instance, {}, %dc_own_records;\n", sizeof(Record));
  for (int gpu = 0; gpu < setting.memory.gpus(); ++gpu) {
    text +=
        fmt::format("\tmad.wide.u32 %dc_memory{0}, %dc_instance, {1}, %dc_memory{0};\n", gpu, setting.memory.bytes());
  }
  text += find_traffic_addresses(setting);
  if (setting.has_followers) text += find_leader();
  text += set_coordinates("tid", "%dc_thread", grid.threads) + set_coordinates("clusterid", "%dc_unit", clusters) +
          set_coordinates("cluster_ctaid", "%dc_rank", grid.cluster) + set_constants("ntid", grid.threads) +
          set_constants("nctaid", grid.blocks) + set_constants("nclusterid", clusters) +
          set_constants("cluster_nctaid", grid.cluster);
  for (const char axis : {'x', 'y', 'z'}) {
    text += fmt::format(
        "\tmad.lo.u32 %dc_ctaid_{0}, %dc_clusterid_{0}, %dc_cluster_nctaid_{0}, %dc_cluster_ctaid_{0};\n", axis);
  }
  text += grid.cooperative ? fmt::format("\tadd.u64 %dc_a, %dc_memory, {};\n", setting.memory.offset_of(grid.workspace))
                           : "\tmov.u64 %dc_a, 0;\n";
  return text + "\tmov.b64 {%dc_envreg2, %dc_envreg1}, %dc_a;\n";
}

std::string memory_of(const Setting& setting, std::size_t slot) {
  const int holder = setting.memory.holder(slot);
  return holder < 0 || holder == setting.start.queue.gpu ? "%dc_memory" : fmt::format("%dc_memory{}", holder);
}

// CUDA does not promise that grids overlap. So a block's start counts as progress whenever it comes, and a wait for a
// grid that had not begun is no hang. The handshake comes before all of the test's accesses, and orders none.
std::string meet_other_grids(const Setting& setting) {
  constexpr int most_polls = 256;
  const GridStart& start = setting.start;
  if (!start.is_concurrent) return "";
  std::string text = "\tsetp.ne.u32 %dc_p, %dc_patient, 0;\n" + note_progress(setting, true);
  if (start.partners == 0) return text;
  return text +
         fmt::format(
             "\tsetp.ne.u32 %dc_p, %dc_thread, 0; @%dc_p bra $dc_met;\n\tsetp.eq.u32 %dc_p, %dc_block, 0;\n"
             "\t@%dc_p red.relaxed.{0}.global.or.b32 [%dc_records+{1}], {2:#x};\n"
             "\tmov.u32 %dc_u, 0;\n$dc_meeting:\n\t.pragma \"nounroll\";\n"
             "\tld.relaxed.{0}.global.u32 %dc_t, [%dc_records+{1}]; and.b32 %dc_t, %dc_t, {3:#x};\n"
             "\tadd.u32 %dc_u, %dc_u, 1; setp.ne.u32 %dc_p, %dc_t, {3:#x}; setp.lt.and.u32 %dc_p, %dc_u, {4}, %dc_p;\n"
             "\t@%dc_p bra $dc_meeting;\n$dc_met:\n\tbarrier.sync 0;\n",
             record_scope(setting), offsetof(Record, arrivals), start.own_bit, start.partners, most_polls);
}

std::string stand_in(const std::string& special) {
  if (special == "%envreg1" || special == "%envreg2") return "%dc_" + special.substr(1);
  const std::size_t dot = special.find('.');
  if (!special.starts_with('%') || dot == std::string::npos) return "";
  const std::string name = special.substr(1, dot - 1);
  if (std::count(vector_specials.begin(), vector_specials.end(), name) == 0) return "";
  return "%dc_" + name + "_" + special.substr(dot + 1);
}

std::string stop_if(const Setting& setting, const std::string& guard, int stop) {
  const Guarded guarded = setting.has_followers ? for_any_lane(guard) : Guarded{.guard = guard};
  return guarded.before + fmt::format("\t{0}mov.u32 %dc_stop, {1}; {0}bra $dc_stop;\n",
                                      guarded.guard.empty() ? "" : "@" + guarded.guard + " ", stop);
}

std::string bound_loop(const Setting& setting, int stop, bool only_waits) {
  std::string text = "\tadd.u32 %dc_rounds, %dc_rounds, 1; setp.gt.u32 %dc_p, %dc_rounds, %dc_loop_limit;\n" +
                     stop_if(setting, "%dc_p", stop);
  if (only_waits) return text;
  return text +
         "\tadd.u32 %dc_work, %dc_work, %dc_patient; and.b32 %dc_t, %dc_work, 63; setp.eq.u32 %dc_p, %dc_t, 1;\n" +
         note_progress(setting);
}

std::string bound_time(const Setting& setting, int stop, int free_rounds) {
  return fmt::format(
      "\t{{ setp.lt.u32 %dc_p, %dc_rounds, {}; @%dc_p bra $dc_in_time;\n{}"
      "\tsetp.gt.u32 %dc_p, %dc_t, %dc_time_limit;\n{}$dc_in_time: }}\n",
      free_rounds, elapsed(), stop_if(setting, "%dc_p", stop));
}

std::string check_bounds(const Setting& setting, const CheckedAccess& access, int stop) {
  const InstanceMemory& memory = setting.memory;
  std::string text = fmt::format("\tmov.u64 %dc_a, {}; add.s64 %dc_a, %dc_a, {};\n", access.base, access.offset);
  if (access.generic) text += "\tisspacep.global %dc_q, %dc_a;\n";
  text += "\tmov.u64 %dc_b, %dc_memory;\n";
  for (int gpu = 0; gpu < memory.gpus(); ++gpu) {
    if (gpu == setting.start.queue.gpu) continue;
    text += fmt::format(
        "\t{{ .reg .b64 %dc_into; sub.u64 %dc_into, %dc_a, %dc_memory{0}; setp.lt.u64 %dc_p, %dc_into, {1};\n"
        "\t@%dc_p mov.u64 %dc_b, %dc_memory{0}; }}\n",
        gpu, memory.bytes());
  }
  text += fmt::format(
      "\tsub.s64 %dc_a, %dc_a, %dc_b; cvt.u32.u64 %dc_t, %dc_a; shr.u64 %dc_a, %dc_a, {0}; min.u64 %dc_a, %dc_a, "
      "{1};\n"
      "\tmov.u64 %dc_b, dogcat_slot_bytes; mad.lo.u64 %dc_a, %dc_a, 4, %dc_b; ld.const.u32 %dc_u, [%dc_a];\n"
      "\tand.b32 %dc_t, %dc_t, {2}; add.u32 %dc_v, %dc_t, {3}; setp.gt.u32 %dc_p, %dc_v, %dc_u;\n"
      "\tand.b32 %dc_t, %dc_t, {4}; setp.ne.or.u32 %dc_p, %dc_t, 0, %dc_p;\n",
      memory.slot_bits(), memory.slots().size(), (1U << memory.slot_bits()) - 1, access.bytes, access.bytes - 1);
  if (access.generic) text += "\tand.pred %dc_p, %dc_p, %dc_q;\n";
  if (!access.guard.empty()) text += fmt::format("\tand.pred %dc_p, %dc_p, {};\n", access.guard);
  return text + stop_if(setting, "%dc_p", stop);
}

// The fence lets no thread see this one gone before the stop is on record.
std::string stop_handler(const Setting& setting, const std::string& leave) {
  return fmt::format(
      "$dc_stop:\n{1}\tatom.relaxed.{0}.global.cas.b32 %dc_u, [%dc_records+{2}], 0, %dc_stop; setp.eq.u32 %dc_p, "
      "%dc_u, 0;\n"
      "\t@%dc_p st.relaxed.{0}.global.u32 [%dc_records+{3}], %dc_t;\n"
      "\tred.relaxed.{0}.global.or.b32 [%dc_records+{4}], %dc_who; fence.acq_rel.{0};\n{5}",
      record_scope(setting), elapsed(), offsetof(Record, stop), offsetof(Record, stopped), offsetof(Record, threads),
      leave);
}

std::string stress(const Setting& setting, const StressSite& site) {
  std::string text = site.in_wait ? "" : "\tsetp.ne.u32 %dc_p, %dc_patient, 0;\n" + note_progress(setting);
  text += fmt::format("\t{{ and.b64 %dc_a, %dc_sites, {:#x}; setp.eq.u64 %dc_p, %dc_a, 0; @%dc_p bra $dc_stressed;\n",
                      std::uint64_t{1} << site.number);
  // A long loop is stressed in its first rounds only, or it would take for ever.
  text += fmt::format(
      "\tsetp.gt.u32 %dc_p, %dc_rounds, 64; @%dc_p bra $dc_stressed;\n"
      "\tmad.lo.u32 %dc_h, %dc_rounds, 0x9E3779B1, %dc_key; add.u32 %dc_h, %dc_h, {};\n{}"
      "\tmul.lo.u32 %dc_dice, %dc_h, 0x27D4EB2F; shr.u32 %dc_t, %dc_dice, 16; xor.b32 %dc_dice, %dc_dice, %dc_t;\n",
      static_cast<wave::u32>(site.number) * 0x7FEB352DU, mix);
  return text + warm_lines(setting) + delay_warp() + set_lanes_apart() + queue_traffic(setting.has_conflict_scratch) +
         "$dc_stressed:\n\t}\n";
}

}  // namespace dogcat::rewrite
