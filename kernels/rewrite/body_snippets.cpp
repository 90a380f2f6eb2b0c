#include "kernels/rewrite/body_snippets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "litmus/workload/body_grid.hpp"
#include "litmus/workload/compiled_code.hpp"

namespace dogcat::rewrite {
namespace {

constexpr std::string_view meet_cluster = "\tbarrier.cluster.arrive; barrier.cluster.wait;\n";

const Lane& lane_at_home(const Test& test, const Location& location) {
  const std::vector<Lane>& lanes = test.workload->lanes;
  return *std::find_if(lanes.begin(), lanes.end(), [&](const Lane& lane) {
    return lane.placement.cta == location.home_cta && lane.placement.gpu == test.threads.front().placement.gpu;
  });
}

int words_in(const Location& location) { return (location.bytes() + 3) / 4; }

// Copies a location's words, from the one in %dc_u on and in steps of `stride`, if the thread is in its home block.
std::string copy_location(const Test& test, const InstanceMemory& memory, int index, bool inwards, int stride) {
  const Location& location = test.locations[index];
  return fmt::format(
      "\t{{ setp.ne.u32 %dc_p, %dc_block, {0}; @%dc_p bra $dc_copied;\n$dc_copy:\n\t.pragma \"nounroll\";\n"
      "\tsetp.ge.u32 %dc_p, %dc_u, {1}; @%dc_p bra $dc_copied;\n"
      "\tmov.u32 %dc_t, dogcat_location{2}; mad.lo.u32 %dc_t, %dc_u, 4, %dc_t; mad.wide.u32 %dc_a, %dc_u, 4, "
      "%dc_memory;\n\t{3}\n"
      "\tadd.u32 %dc_u, %dc_u, {4}; bra $dc_copy;\n$dc_copied: }}\n",
      lane_at_home(test, location).block_index[0], words_in(location), index,
      fmt::format(fmt::runtime(inwards ? "ld.global.u32 %dc_v, [%dc_a+{}]; st.shared.u32 [%dc_t], %dc_v;"
                                       : "ld.shared.u32 %dc_v, [%dc_t]; st.global.u32 [%dc_a+{}], %dc_v;"),
                  static_cast<std::uint64_t>(index) << memory.slot_bits()),
      stride);
}

bool has_shared_locations(const Test& test) {
  return std::any_of(test.locations.begin(), test.locations.end(),
                     [](const Location& each) { return each.space == Space::shared; });
}

bool has_clusters(const Test& test) { return test.workload->grids.front().cluster[0] > 1; }

// A test may well end with a copy in flight, and another block would then get the shared memory under it.
std::string end_copies(const std::string& ptx) {
  const auto has = [&](std::string_view words) { return ptx.find(words) != std::string::npos; };
  return std::string{has("cp.async.ca") || has("cp.async.cg") ? "\tcp.async.wait_all;\n" : ""} +
         (has(".bulk_group") ? "\tcp.async.bulk.commit_group; cp.async.bulk.wait_group 0;\n" : "");
}

}  // namespace

std::string find_body(const Test& test, const Setting& setting) {
  const BodyGrid grid = place_bodies(test);
  std::string text = "\tmov.u32 %dc_who, 0;\n";
  for (std::size_t index = 0; index < grid.bodies.size(); ++index) {
    const BodyPlace& place = grid.bodies[index];
    text += fmt::format(
        "\tsub.u32 %dc_t, %dc_thread, {}; setp.lt.u32 %dc_p, %dc_t, {};\n"
        "\tsub.u32 %dc_t, %dc_block, {}; setp.lt.and.u32 %dc_p, %dc_t, {}, %dc_p;\n"
        "\trem.u32 %dc_t, %dc_t, {}; setp.eq.and.u32 %dc_p, %dc_t, 0, %dc_p; @%dc_p mov.u32 %dc_who, {};\n",
        place.first_thread, setting.has_followers ? 32 : test.threads[index].lanes, place.first_block,
        test.threads[index].blocks * place.block_stride, place.block_stride, 1U << index);
  }
  return text;
}

std::string shared_argument(const Test& test, int body, int location) {
  std::string own = fmt::format("\tmov.u64 %dc_a, dogcat_location{};\n", location);
  switch (shared_reach(test, test.threads[body], test.locations[location])) {
    case SharedReach::own_block: return own;
    case SharedReach::cluster:
      return own + fmt::format("\tcvta.shared.u64 %dc_a, %dc_a; mapa.u64 %dc_a, %dc_a, {};\n",
                               lane_at_home(test, test.locations[location]).cluster_rank);
    case SharedReach::none: break;
  }
  return "\tmov.u64 %dc_a, 0;\n";
}

std::string fill_shared_locations(const Test& test, const Setting& setting) {
  if (!has_shared_locations(test)) return "";
  std::string text = "\t.shared .align 4 .u32 dogcat_finished; st.shared.u32 [dogcat_finished], 0;\n";
  for (int index = 0; index < std::ssize(test.locations); ++index) {
    if (test.locations[index].space != Space::shared) continue;
    text += fmt::format("\t.shared .align 128 .b8 dogcat_location{}[{}]; mov.u32 %dc_u, %dc_thread;\n{}", index,
                        4 * words_in(test.locations[index]),
                        copy_location(test, setting.memory, index, true, setting.threads()));
  }
  // Initial values are there for every proxy.
  if (test.code->ptx.find(".async.bulk") != std::string::npos) text += "\tfence.proxy.async;\n";
  return text.append(has_clusters(test) ? meet_cluster : "\tbarrier.sync 0;\n");
}

std::string finish_body(const Test& test, const Setting& setting, bool may_meet) {
  std::string copies;
  std::string count_threads;
  const std::vector<Observable> observed = observables(test);
  const std::vector<Lane>& lanes = test.workload->lanes;
  for (int index = 0; index < std::ssize(test.locations); ++index) {
    const Location& location = test.locations[index];
    const auto names_it = [&](const Observable& each) { return !each.is_register() && each.index == index; };
    if (location.space != Space::shared || std::none_of(observed.begin(), observed.end(), names_it)) continue;
    const int home = lane_at_home(test, location).block_index[0];
    const auto threads =
        std::count_if(lanes.begin(), lanes.end(), [&](const Lane& lane) { return lane.block_index[0] == home; });
    count_threads += fmt::format("\tsetp.eq.u32 %dc_p, %dc_block, {}; @%dc_p mov.u32 %dc_v, {};\n", home, threads - 1);
    copies.append("\tmov.u32 %dc_u, 0;\n").append(copy_location(test, setting.memory, index, false, 1));
  }
  std::string text = end_copies(test.code->ptx);
  if (has_clusters(test) && has_shared_locations(test) && may_meet) text += meet_cluster;
  if (copies.empty()) return text;
  if (setting.has_followers) text += "\t@!%dc_leads exit;\n";
  return text + "\tmov.u32 %dc_v, 0;\n" + count_threads +
         "\tatom.acq_rel.cta.shared.add.u32 %dc_t, [dogcat_finished], 1; setp.ne.u32 %dc_p, %dc_t, %dc_v; @%dc_p "
         "exit;\n" +
         copies;
}

}  // namespace dogcat::rewrite
