// The checker runs what a GPU would be given: a table's rewritten kernels, with one instance and no stress. They must
// allow just the outcomes that the table does, so the harness has neither broken the test nor added any ordering.
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <cstring>

#include "analysis/model/exploration/exploration.hpp"
#include "kernels/frontend/column_bodies.hpp"
#include "kernels/frontend/engine_choice.hpp"
#include "kernels/rewrite/ptx_pieces.hpp"
#include "kernels/rewrite/wave_program.hpp"
#include "litmus/catalog/selection.hpp"
#include "litmus/support/error.hpp"
#include "litmus/syntax/parser.hpp"
#include "litmus/workload/compiled_workload.hpp"
#include "litmus/workload/table_workload.hpp"
#include "needs_tool.hpp"

namespace dogcat {
namespace {

using ValueSets = std::set<std::vector<Value>>;

// Each GPU has two locations: the instance's memory, and its record.
std::uint64_t memory_of(int gpu) { return addresses::of_location(2 * gpu); }
std::uint64_t record_of(int gpu) { return addresses::of_location(2 * gpu + 1); }

Location bytes_location(const std::string& name, const std::vector<std::uint8_t>& bytes) {
  Location location{.name = name, .type = {TypeKind::unsigned_int, 4}, .count = static_cast<int>(bytes.size() / 4)};
  location.initial.assign(location.count, 0);
  for (std::size_t at = 0; at < bytes.size(); ++at) location.initial[at / 4] |= Value{bytes[at]} << (at % 4 * 8);
  return location;
}

// With names of its own, and with its arguments in a constant, since a test cannot pass a struct.
std::string callable_kernel(const WavePlan& plan, std::size_t index) {
  const WaveKernel& kernel = plan.kernels[index];
  wave::KernelArguments arguments{.memory = memory_of(kernel.queue.gpu),
                                  .records = record_of(0),
                                  .own_records = record_of(kernel.queue.gpu),
                                  .loop_limit = 3,
                                  .time_limit = ~0U};
  for (int gpu = 0; gpu < plan.gpus; ++gpu) arguments.memories[gpu] = memory_of(gpu);
  std::array<std::uint8_t, sizeof arguments> bytes{};
  std::memcpy(bytes.data(), &arguments, sizeof arguments);
  std::string ptx = kernel.ptx;
  const auto replace = [&](const std::string& old, const std::string& with) {
    for (std::size_t at = ptx.find(old); at != std::string::npos; at = ptx.find(old, at + with.size()))
      ptx.replace(at, old.size(), with);
  };
  const std::string declaration = fmt::format(".align 16 .b8 dogcat_arguments[{}]", sizeof arguments);
  replace("(.param " + declaration + ")", "()");
  replace(".visible .entry", fmt::format(".const {} = {{{}}};\n.visible .entry", declaration, fmt::join(bytes, ",")));
  replace("ld.param", "ld.const");
  replace("%dc_u, 256, %dc_p", "%dc_u, 2, %dc_p");  // the polls of the handshake between grids
  if (index > 0) ptx = ptx.substr(ptx.find(".const"), ptx.rfind(".file") - ptx.find(".const"));
  return rewrite::map_identifiers(ptx, [&](const std::string& name) {
    return name.starts_with("dogcat_") ? fmt::format("{}_{}", name, index) : name;
  });
}

Test one_wave(const WavePlan& plan) {
  Test wave;
  wave.name = "wave";
  wave.also_observed = {{.index = 1}};
  wave.quantifier = Quantifier::forall;
  std::vector<std::uint8_t> memory(plan.instance_bytes);
  auto image = plan.image.begin();
  for (const wave::Span& slot : plan.slots) {
    std::copy_n(image, slot.bytes, memory.begin() + slot.offset);
    image += slot.bytes;
  }
  for (int gpu = 0; gpu < plan.gpus; ++gpu) {
    wave.locations.push_back(bytes_location(fmt::format("memory{}", gpu), memory));
    wave.locations.push_back(
        bytes_location(fmt::format("record{}", gpu), std::vector<std::uint8_t>(sizeof(wave::Record))));
  }
  for (const KeyWord& word : plan.key_words)
    wave.also_observed.push_back({.index = 2 * word.gpu, .element = static_cast<int>(word.span.offset / 4)});
  CompiledCode code{.file = "wave.ptx"};
  for (std::size_t index = 0; index < plan.kernels.size(); ++index) {
    const WaveKernel& kernel = plan.kernels[index];
    code.ptx += callable_kernel(plan, index);
    code.kernels.push_back(fmt::format("{}_{}", kernel.entry, index));
    KernelLaunch& launch = wave.launches.emplace_back(
        KernelLaunch{.blocks = {kernel.blocks, 1, 1},
                     .threads = {kernel.threads, 1, 1},
                     .submission = {kernel.queue.gpu, 1 + kernel.queue.stream, kernel.queue.is_dependent}});
    if (kernel.cluster_blocks > 1) launch.cluster = Dim3{kernel.cluster_blocks, 1, 1};
  }
  return with_code(wave, std::move(code));
}

ValueSets outcomes_of_table(const Test& table) {
  ValueSets values;
  for (const Outcome& outcome : exploration::explore(std::make_shared<Workload>(table_workload(table)), {}).outcomes)
    values.insert(outcome.values);
  return values;
}

// The search goes on only briefly once it has seen all that is `expected`.
ValueSets outcomes_in_a_wave(const Test& table, const ValueSets& expected) {
  const WaveProgram program = rewrite_for_waves(table_for_waves(table, 90));
  const Test wave = one_wave(program.plan);
  if (!wave.workload) throw std::logic_error{*wave.problem};
  const std::vector<Observable> order = observables(wave);
  ValueSets values;
  const auto note = [&](const Outcome& outcome) {
    std::vector<wave::u32> words;
    words.reserve(wave.also_observed.size());
    for (const Observable& each : wave.also_observed)
      words.push_back(static_cast<wave::u32>(outcome.values[std::ranges::find(order, each) - order.begin()]));
    const bool has_stopped = words.front() != 0;
    if (!has_stopped) values.insert(program.memory.values(std::span{words}.subspan(1)));
    return std::ranges::includes(values, expected);
  };
  const exploration::Exploration found = exploration::explore(wave.workload, {.is_target = note, .steps = 30'000'000});
  EXPECT_FALSE(found.hang) << table.name;
  for (const exploration::Fault& fault : found.faults) {
    // Loops get three rounds here, and a thread that then stops leaves its copies and mbarriers in disorder.
    EXPECT_EQ(fault.kind, exploration::Fault::Kind::undefined) << table.name << ": " << fault.what;
  }
  for (const Outcome& outcome : found.outcomes) note(outcome);
  return values;
}

class RewrittenTable : public testing::TestWithParam<std::string> {
  void SetUp() override { skip_without({"compiler"}); }
};

TEST_P(RewrittenTable, AllowsJustWhatTheTableAllows) {
  const std::vector<dogcat::Test> tables =
      GetParam().starts_with("PTX") ? parse_tests(GetParam(), "t.litmus") : select_tests(std::array{GetParam()});
  for (const dogcat::Test& table : tables) {
    if (table.is_compiled()) continue;
    const ValueSets expected = outcomes_of_table(table);
    EXPECT_THAT(expected, testing::Not(testing::IsEmpty())) << table.name;
    EXPECT_EQ(outcomes_in_a_wave(table, expected), expected) << table.name;
  }
}

INSTANTIATE_TEST_SUITE_P(Course, RewrittenTable,
                         testing::Values("async/copy-wait-broken", "async/bulk-store-broken", "async/bulk-store-fixed",
                                         "async/arrive-remote-broken", "async/dependent-launch-before-broken",
                                         "async/shuffle-broken"));

INSTANTIATE_TEST_SUITE_P(
    Others, RewrittenTable,
    testing::Values(
        // The handshake between two GPUs orders nothing, and each location is sought on its own.
        R"(PTX gpus { @param scope = gpu, sys; u32 x = 0 @ gpu 1; u32 y = 0 @ gpu 0; }
           P0@cta 0,gpu 0 | P1@cta 0,gpu 1 ;
           st.relaxed.sys x, 1 | ld.acquire.${scope} r0, y ; st.release.${scope} y, 2 | ld.relaxed.sys r1, x ;
           locations [x; y;] exists (P1:r0 == 2 /\ P1:r1 == 0))",
        // Grids in one stream follow each other, and those in two do not.
        R"(PTX streams { @param stream = 1, 2; u32 x; }
           P0@cta 0,grid 0,stream 1 | P1@cta 1,grid 1,stream ${stream} ;
           st.relaxed.gpu x, 1 | ld.relaxed.gpu r0, x ; exists (P1:r0 == 0))",
        // A barrier of two threads out of three, names that are C++'s, and a shared location that is observed.
        R"(PTX part { u32 copy = 5; shared u32 class = 1; }
           P0@cta 0 | P1@cta 0 | P2@cta 0 ;
           cp.async.ca.shared.global [class], [copy], 4 | bar.sync 1 | nanosleep.u32 1 ;
           cp.async.wait_all | ld.weak r0, class | ;
           bar.sync 1 | st.weak class, 6 | ;
           locations [class;] exists (P1:r0 == 1))",
        // A thread whose spin runs out waits for its cluster, so its block must not wait for it without a bound.
        R"(PTX stopped { shared u32 x @ cta 1; u32 flag; }
           P0@cta 0,cluster 0 | P1@cta 1,cluster 0 | P2@cta 1,cluster 0 ;
           st.relaxed.cluster x, 1 | L: | bar.sync 0 ;
           st.release.cluster flag, 1 | ld.acquire.cluster r1, flag | ld.weak r0, x ;
           barrier.cluster.arrive | beq r1, 0, L | barrier.cluster.arrive ;
           barrier.cluster.wait | bar.sync 0 | barrier.cluster.wait ;
           | barrier.cluster.arrive | ; | barrier.cluster.wait | ;
           exists (P2:r0 == 0))",
        // An address through mapa, and an mbarrier's token.
        R"(PTX mapped { shared u32 own = 3 @ cta 0; shared b64 bar @ cta 1; }
           P0@cta 0,cluster 0 | P1@cta 1,cluster 0 ;
           st.weak own, 4 | mbarrier.init.shared.b64 [bar], 1 ;
           barrier.cluster.arrive | mbarrier.arrive.shared.b64 token, [bar] ;
           barrier.cluster.wait | mbarrier.test_wait.shared.b64 p, [bar], token ;
           | barrier.cluster.arrive ; | barrier.cluster.wait ;
           | mov.u32 %r1, own ; | mapa.shared::cluster.u32 %r2, %r1, 0 ; | @p ld.shared::cluster.u32 r0, [%r2] ;
           barrier.cluster.arrive | barrier.cluster.arrive ; barrier.cluster.wait | barrier.cluster.wait ;
           exists (P1:r0 == 4))"),
    [](const auto& row) { return row.param.substr(4, row.param.find(" {") - 4); });

TEST(RewrittenTables, ThatCouldNotEndSafelyAreRefused) {
  const std::string two_blocks = "PTX t { shared u32 x @ cta 1; u32 flag; } P0@cta 0,cluster 0 | P1@cta 1,cluster 0 ;";
  const std::string spin = "st.relaxed.gpu flag, 1 | L: ; | ld.relaxed.gpu r0, flag ; | beq r0, 0, L ;";
  const std::string arrive = "barrier.cluster.arrive | barrier.cluster.arrive ;";
  const std::string wait = "barrier.cluster.wait | barrier.cluster.wait ;";
  const std::string store = "st.relaxed.cluster x, 1 | ;";
  const std::vector<std::pair<std::vector<std::string>, std::string>> rows{
      {{arrive, spin, wait}, "out of step"},
      {{spin, arrive, wait, arrive, wait}, "out of step"},
      {{spin, arrive, wait, store}, "out of step"},
      {{spin, "| bar.warp.sync 1 ;"}, "hold up its warp"},
      {{"bar.sync 1, 32 | ;", store}, "exiting early"},
      {{arrive, wait, store, spin, arrive, wait}, ""}};
  for (const auto& [steps, reason] : rows) {
    const std::string text = fmt::format("{} {} exists (x == 0)", two_blocks, fmt::join(steps, " "));
    const auto convert = [&] { return columns_as_bodies(parse_tests(text, "t.litmus").at(0)); };
    if (reason.empty()) {
      EXPECT_NO_THROW(convert()) << text;
    } else {
      EXPECT_THAT(convert, testing::ThrowsMessage<Unsupported>(testing::HasSubstr(reason))) << text;
    }
  }
}

}  // namespace
}  // namespace dogcat
