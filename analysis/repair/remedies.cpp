#include "analysis/repair/remedies.hpp"

#include <algorithm>
#include <tuple>

#include "analysis/diagnose/read_use.hpp"
#include "analysis/repair/ptx_text.hpp"
#include "litmus/mutate/ladder.hpp"

namespace dogcat::repair {
namespace {

constexpr std::size_t most_joint_barriers = 200;
constexpr int farthest_fence = 3;  // in spots from the access that it serves

constexpr std::int64_t alteration_cost = 1;
constexpr std::int64_t wait_cost = 2;
constexpr std::int64_t warp_barrier_cost = 3;
constexpr std::int64_t block_fence_cost = 4;
constexpr std::int64_t block_barrier_cost = 5;
constexpr std::int64_t fence_cost = 6;
constexpr std::int64_t cluster_barrier_cost = 8;

Instruction block_barrier() {
  return {.opcode = Opcode::barrier_sync,
          .type = {TypeKind::unsigned_int, 4},
          .operands = {Operand{}, Operand{}},
          .barrier_kind = BarrierKind::block};
}

Instruction warp_barrier() {
  return {.opcode = Opcode::collective, .type = {TypeKind::bits, 4}, .operands = {Operand{.constant = 0xffffffff}}};
}

Instruction wait_by(AsyncAction action) {
  const bool counts = action == AsyncAction::bulk_wait || action == AsyncAction::bulk_wait_read;
  return {.opcode = Opcode::asynchronous, .operands = std::vector<Operand>(counts ? 1 : 0), .action = action};
}

Instruction proxy_fence_for(StateSpace space) {
  return {.opcode = Opcode::proxy_fence,
          .scope = space == StateSpace::shared ? Scope::cta : Scope::sys,
          .proxy = Proxy::async,
          .address = {.space = space}};
}

class RemedyFinder {
 public:
  RemedyFinder(const Medium& medium, const Workload& workload, const CodeUsage& usage)
      : medium_{medium}, workload_{workload}, usage_{usage} {
    const Placement& first = workload.lanes.front().placement;
    for (const Lane& lane : workload.lanes) {
      if (!reaches(Scope::cta, first, lane.placement)) widest_ = std::max(widest_, Scope::gpu);
      if (!reaches(Scope::gpu, first, lane.placement)) widest_ = Scope::sys;
    }
    for (std::size_t kernel = 0; kernel < workload.module.kernels.size(); ++kernel) {
      const std::vector<Instruction>& code = workload.module.kernels[kernel].code;
      flows_.emplace_back(code);
      for (std::size_t index = 0; index < code.size(); ++index) {
        if (is_marker(code[index])) {
          markers_[code[index].barrier].push_back({kernel, index});
        } else if (code[index].opcode == Opcode::fence ||
                   (code[index].accesses_memory() && code[index].address.space <= StateSpace::shared)) {
          sites_.push_back({kernel, index});
        } else if (code[index].opcode == Opcode::asynchronous || code[index].barrier_kind == BarrierKind::cluster) {
          asynchronous_sites_.push_back({kernel, index});
        }
      }
    }
  }

  Remedies run(RemedyOptions options) && {
    find_flags(options.any_volatile);
    for (const Site site : sites_) alter(site);
    for (const Site site : asynchronous_sites_) alter_signal(site);
    add_proxy_fences();
    add_waits();
    add_fences(options.fence_order);
    add_barriers();
    add_cluster_barriers();
    add_joint_barriers();
    std::ranges::stable_sort(found_.all, {}, &Remedy::kind);
    return std::move(found_);
  }

 private:
  [[nodiscard]] const Instruction& at(Site site) const {
    return workload_.module.kernels[site.thread].code[site.index];
  }

  [[nodiscard]] const std::set<const Variable*>& variables_of(Site site) const {
    static const std::set<const Variable*> none;
    const auto found = usage_.variables.find(&at(site));
    return found == usage_.variables.end() ? none : found->second;
  }

  [[nodiscard]] bool polls(Site site) const {
    if (!at(site).reads()) return false;
    return usage_.failed_polls.contains(&at(site)) ||
           diagnose::use_of_read(workload_.module.kernels[site.thread].code, flows_[site.thread],
                                 static_cast<int>(site.index))
               .polls;
  }

  // A compiler may copy a spin's first round out of the loop, and then only that copy need have run.
  void find_flags(bool any_volatile) {
    std::set<const Variable*> flags;
    for (const Site site : sites_) {
      if (usage_.raced.empty() || !polls(site)) continue;
      for (const Site copy : sites_) {
        const SourceLine* one = at(site).position.source.get();
        const SourceLine* other = at(copy).position.source.get();
        const bool is_same_line =
            one != nullptr && other != nullptr && one->line == other->line && one->file == other->file;
        if (copy != site && !(is_same_line && at(copy).reads() && variables_of(site).empty())) continue;
        flags.insert(variables_of(copy).begin(), variables_of(copy).end());
        if (!variables_of(copy).empty()) flag_of_.emplace(site, *variables_of(copy).begin());
      }
    }
    for (const Site site : sites_) {
      for (const Variable* variable : variables_of(site)) {
        if (any_volatile || flags.contains(variable)) flag_of_.emplace(site, variable);
      }
    }
    std::erase_if(flag_of_, [&](const auto& entry) { return !usage_.raced.contains(entry.second); });
  }

  // Every instruction that the same words made changes with them.
  Remedy* add_alteration(std::vector<Remedy>& list, Remedy::Kind kind, Site site, Alteration alteration) const {
    const auto flag = flag_of_.find(site);
    std::optional<Rewrite> rewrite =
        medium_.alter(at(site), flag == flag_of_.end() ? nullptr : flag->second, alteration);
    if (!rewrite) return nullptr;
    auto remedy =
        std::ranges::find_if(list, [&](const Remedy& known) { return known.rewrite.patches == rewrite->patches; });
    if (remedy == list.end()) {
      remedy = list.insert(remedy, {.kind = kind, .rewrite = std::move(*rewrite), .cost = alteration_cost});
    }
    for (Mutation& change : changes_for(at(site), alteration)) remedy->edits.push_back({site, std::move(change)});
    return &*remedy;
  }

  void alter(Site site) {
    using enum Remedy::Kind;
    const Instruction& one = at(site);
    if (has_scope(one) && one.scope < widest_) {
      add_alteration(found_.all, correction, site,
                     widest_ == Scope::sys ? Alteration::sys_scope : Alteration::gpu_scope);
    }
    if (one.opcode == Opcode::fence) return;
    if (one.opcode == Opcode::reduction) add_alteration(found_.all, correction, site, Alteration::atom);
    if (one.proxy == Proxy::non_coherent) add_alteration(found_.all, correction, site, Alteration::coherent);
    if (one.order == Order::weak) {
      if (!flag_of_.contains(site) ||
          add_alteration(found_.all, strong_access, site, Alteration::make_volatile) == nullptr)
        return;
    } else if (one.opcode == Opcode::load) {
      if (!acquires(one.order)) add_alteration(found_.all, order, site, Alteration::acquire);
    } else if (one.opcode != Opcode::atomic) {
      if (!releases(one.order)) add_alteration(found_.all, order, site, Alteration::release);
    } else if (one.order < Order::acq_rel) {
      Remedy* both = add_alteration(found_.all, order, site, Alteration::acq_rel);
      for (const Alteration half : {Alteration::acquire, Alteration::release}) {
        if (both != nullptr && one.order == Order::relaxed) add_alteration(both->cheaper, order, site, half);
      }
    }
    for (const bool forward : {false, true}) find_fence_spots(site, forward);
  }

  // An arrival or a wait, at an mbarrier or a cluster's barrier.
  void alter_signal(Site site) {
    const Instruction& one = at(site);
    const bool waits = one.action == AsyncAction::test_token || one.action == AsyncAction::test_parity;
    const bool arrives = one.action == AsyncAction::arrive || one.action == AsyncAction::arrive_drop ||
                         one.opcode == Opcode::barrier_arrive;
    if (!waits && !arrives) return;
    if (one.scope < Scope::cluster && widest_ > Scope::cta)
      add_alteration(found_.all, Remedy::Kind::correction, site, Alteration::cluster_scope);
    if (one.order == Order::relaxed)
      add_alteration(found_.all, Remedy::Kind::order, site, waits ? Alteration::acquire : Alteration::release);
    if (one.order == Order::relaxed || one.scope < Scope::cluster) find_fence_spots(site, waits);
  }

  template <typename Is>
  [[nodiscard]] bool has_asynchronous(const Is& is) const {
    return std::ranges::any_of(asynchronous_sites_, [&](Site site) { return is(at(site)); });
  }

  // Those that an execution passed, in the order of the code.
  [[nodiscard]] std::vector<int> passed_spots() const {
    std::vector<int> spots;
    spots.reserve(usage_.spots.size());
    for (const auto& [spot, use] : usage_.spots) spots.push_back(spot);
    std::ranges::stable_sort(spots, {}, [&](int spot) { return markers_.at(spot).front(); });
    return spots;
  }

  // The earliest comes first, which is where the programming guide has it: after the accesses, in their own threads.
  void add_proxy_fences() {
    if (!has_asynchronous([](const Instruction& one) { return one.copies() && one.action != AsyncAction::copy; }))
      return;
    std::vector<int> spots = passed_spots();
    std::ranges::stable_sort(spots, {}, [&](int spot) { return medium_.awkwardness(spot); });
    for (const int spot : spots) {
      const auto fence = [&](StateSpace space) {
        return insertion(Remedy::Kind::wait, spot, proxy_fence_for(space), wait_cost);
      };
      found_.all.emplace_back(fence(StateSpace::generic)).cheaper = {fence(StateSpace::shared),
                                                                     fence(StateSpace::global)};
    }
  }

  // The latest comes first, since it leaves most time for the work to end.
  void add_waits() {
    const bool has_copies = has_asynchronous([](const Instruction& one) { return one.action == AsyncAction::copy; });
    const bool has_groups = has_asynchronous(
        [](const Instruction& one) { return one.copies() && one.action != AsyncAction::copy && !one.signal; });
    const bool has_dependent = std::ranges::any_of(workload_.submissions, &Submission::dependent);
    std::vector<int> spots = passed_spots();
    std::ranges::reverse(spots);
    std::ranges::stable_sort(spots, {}, [&](int spot) { return medium_.awkwardness(spot); });
    for (const int spot : spots) {
      const auto wait = [&](AsyncAction action) {
        return insertion(Remedy::Kind::wait, spot, wait_by(action), wait_cost);
      };
      if (has_copies) found_.all.push_back(wait(AsyncAction::wait_all));
      if (has_groups)
        found_.all.emplace_back(wait(AsyncAction::bulk_wait)).cheaper = {wait(AsyncAction::bulk_wait_read)};
      if (has_dependent) found_.all.push_back(wait(AsyncAction::wait_for_grids));
    }
  }

  void add_cluster_barriers() {
    const Lane& first = workload_.lanes.front();
    if (first.test_thread >= 0 ||
        std::ranges::none_of(workload_.grids, [](const Grid& grid) { return volume(grid.cluster) > 1; }))
      return;
    const Instruction barrier{.opcode = Opcode::barrier_sync,
                              .order = Order::acquire,
                              .scope = Scope::cluster,
                              .barrier_kind = BarrierKind::cluster};
    for (const auto& [spot, use] : usage_.spots) {
      const bool is_everyones = use.passes % std::ssize(workload_.lanes) == 0;
      if (use.suits_block_barrier && is_everyones)
        found_.all.push_back(insertion(Remedy::Kind::barrier, spot, barrier, cluster_barrier_cost));
    }
  }

  // The spots that are nearest an access, in one direction.
  void find_fence_spots(Site site, bool forward) {
    const FlowGraph& flow = flows_[site.thread];
    std::set<int> seen;
    std::vector<std::pair<int, int>> reached{{static_cast<int>(site.index), 0}};
    for (std::size_t next = 0; next < reached.size(); ++next) {
      const auto [from, passed] = reached[next];
      for (const int node : forward ? flow.successors(from) : flow.predecessors(from)) {
        if (node == flow.end() || !seen.insert(node).second) continue;
        const Instruction& one = at({site.thread, static_cast<std::size_t>(node)});
        if (passed > 0 && one.accesses_memory() && one.address.space <= StateSpace::shared) continue;
        if (is_marker(one)) {
          // An acquire belongs just after its read, and a release just before its write.
          const int distance = 2 * passed + ((forward ? at(site).reads() : at(site).writes()) ? 0 : 1);
          int& nearest = fence_spots_.try_emplace(one.barrier, distance).first->second;
          nearest = std::min(nearest, distance);
        }
        if (const int count = passed + (is_marker(one) ? 1 : 0); count < farthest_fence)
          reached.emplace_back(node, count);
      }
    }
  }

  [[nodiscard]] std::int64_t passes(int spot) const {
    const auto use = usage_.spots.find(spot);
    return use == usage_.spots.end() ? 1 : use->second.passes;
  }

  [[nodiscard]] bool is_in_loop(int spot) const {
    const Site site = markers_.at(spot).front();
    return flows_[site.thread].in_loop(static_cast<int>(site.index));
  }

  [[nodiscard]] Remedy insertion(Remedy::Kind kind, int spot, Instruction added, std::int64_t cost) const {
    Remedy remedy{.kind = kind, .rewrite = medium_.insert(spot, added), .cost = cost};
    remedy.passes = passes(spot);
    added.barrier = spot + 1;
    for (const Site site : markers_.at(spot)) {
      added.guard = at(site).guard;
      for (Instruction& part : parts_of(added)) remedy.edits.push_back({site, Insert{std::move(part)}});
    }
    return remedy;
  }

  void add_fences(Order order) {
    std::vector<std::tuple<bool, std::int64_t, int, int, int>> ranked;
    ranked.reserve(fence_spots_.size());
    for (const auto& [spot, distance] : fence_spots_) {
      ranked.emplace_back(is_in_loop(spot), passes(spot), distance, medium_.awkwardness(spot), spot);
    }
    std::ranges::sort(ranked);
    for (const auto& [in_loop, count, distance, awkwardness, spot] : ranked) {
      Instruction fence{.opcode = Opcode::fence, .order = order, .scope = std::max(widest_, Scope::gpu)};
      Remedy& remedy = found_.all.emplace_back(insertion(Remedy::Kind::fence, spot, fence, fence_cost));
      fence.scope = Scope::cta;
      remedy.cheaper.push_back(insertion(Remedy::Kind::fence, spot, fence, block_fence_cost));
    }
  }

  void add_barriers() {
    std::vector<std::tuple<bool, std::int64_t, int, int>> ranked;
    for (const auto& [spot, use] : usage_.spots) {
      if (use.suits_warp_barrier)
        ranked.emplace_back(!use.suits_block_barrier, use.passes, medium_.awkwardness(spot), spot);
    }
    std::ranges::sort(ranked);
    for (const auto& [only_warp, count, awkwardness, spot] : ranked) {
      Remedy warp = insertion(Remedy::Kind::barrier, spot, warp_barrier(), warp_barrier_cost);
      if (only_warp) {
        found_.all.push_back(std::move(warp));
        continue;
      }
      found_.all.emplace_back(insertion(Remedy::Kind::barrier, spot, block_barrier(), block_barrier_cost))
          .cheaper.push_back(std::move(warp));
    }
  }

  void add_joint_barriers() {
    std::map<int, std::map<int, std::vector<int>>> spots_by_block;  // and by body
    for (const auto& [spot, use] : usage_.spots) {
      if (use.lanes.empty()) continue;
      const Lane& lane = workload_.lanes[use.lanes.front()];
      const auto copies = std::ranges::count(workload_.lanes, lane.test_thread, &Lane::test_thread);
      const auto is_copy = [&](int other) { return workload_.lanes[other].test_thread == lane.test_thread; };
      if (lane.test_thread >= 0 && use.passes == copies && std::ranges::count_if(use.lanes, is_copy) == copies) {
        spots_by_block[lane.placement.cta][lane.test_thread].push_back(spot);
      }
    }
    for (const auto& [block, bodies] : spots_by_block) {
      if (bodies.size() < 2) continue;
      std::vector<Remedy> joint{{.kind = Remedy::Kind::barrier, .cost = block_barrier_cost}};
      for (const auto& [body, spots] : bodies) joint = with_one_of(joint, spots);
      std::ranges::move(joint, std::back_inserter(found_.joint_barriers));
    }
  }

  [[nodiscard]] std::vector<Remedy> with_one_of(const std::vector<Remedy>& joint, const std::vector<int>& spots) const {
    std::vector<Remedy> longer;
    for (const int spot : spots) {
      const Remedy part = insertion(Remedy::Kind::barrier, spot, block_barrier(), 0);
      for (Remedy remedy : joint) {
        if (longer.size() == most_joint_barriers) return longer;
        remedy.rewrite.words.append(remedy.edits.empty() ? "" : "\n").append(part.rewrite.words);
        std::ranges::copy(part.rewrite.patches, std::back_inserter(remedy.rewrite.patches));
        std::ranges::copy(part.edits, std::back_inserter(remedy.edits));
        longer.push_back(std::move(remedy));
      }
    }
    return longer;
  }

  const Medium& medium_;
  const Workload& workload_;
  const CodeUsage& usage_;
  Scope widest_ = Scope::cta;
  std::vector<FlowGraph> flows_;
  std::vector<Site> sites_;
  std::vector<Site> asynchronous_sites_;
  std::map<int, std::vector<Site>> markers_;
  std::map<Site, const Variable*> flag_of_;
  std::map<int, int> fence_spots_;  // how far each is from an access that it could serve
  Remedies found_;
};

}  // namespace

std::vector<Mutation> changes_for(const Instruction& instruction, Alteration alteration) {
  switch (alteration) {
    case Alteration::acquire: return {ChangeOrder{Order::acquire}};
    case Alteration::release: return {ChangeOrder{Order::release}};
    case Alteration::acq_rel: return {ChangeOrder{Order::acq_rel}};
    case Alteration::make_volatile: return {ChangeOrder{Order::volatile_}};
    case Alteration::cluster_scope: return {ChangeScope{Scope::cluster}};
    case Alteration::gpu_scope: return {ChangeScope{Scope::gpu}};
    case Alteration::sys_scope: return {ChangeScope{Scope::sys}};
    case Alteration::atom: return {KeepResult{}};
    case Alteration::coherent: break;
  }
  Instruction load = instruction;
  load.proxy = Proxy::generic;
  return {Drop{}, Insert{load}};
}

Remedies find_remedies(const Medium& medium, const Workload& workload, const CodeUsage& usage, RemedyOptions options) {
  return RemedyFinder{medium, workload, usage}.run(options);
}

}  // namespace dogcat::repair
