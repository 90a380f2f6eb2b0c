#include "kernels/emit/emitter.hpp"

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "kernels/emit/seating.hpp"
#include "litmus/support/error.hpp"
#include "litmus/syntax/parser.hpp"

namespace dogcat {
namespace {

auto two_threads(const std::string& places, const std::string& rows) {
  return parse_test("PTX t { x = 0; } " + places + " ; " + rows + " exists (x == 0)");
}

TEST(Seating, ThreadsShareOnlyWhatTheTestSays) {
  struct Row {
    const char* places;
    int blocks, cluster_blocks, units, lanes;
  };
  for (const Row& row :
       {Row{"P0@cta 0 | P1@cta 1", 2, 1, 1, 1}, Row{"P0@cta 3 | P1@cta 3", 1, 1, 2, 1},
        Row{"P0@cta 0,warp 0 | P1@cta 0,warp 0", 1, 1, 1, 2}, Row{"P0@cta 0,warp 0 | P1@cta 0,warp 1", 1, 1, 2, 1},
        Row{"P0@cta 0,cluster 0 | P1@cta 1,cluster 0", 2, 2, 1, 1},
        Row{"P0@cta 0,cluster 0 | P1@cta 1,cluster 1", 2, 1, 1, 1}, Row{"P0@cta 0 | P1@host", 1, 1, 1, 1}}) {
    const Seating seating = seat_threads(two_threads(row.places, "st.weak x, 1 | ld.weak r0, x ;"));
    EXPECT_EQ(std::tie(seating.blocks, seating.cluster_blocks, seating.units, seating.lanes),
              std::tie(row.blocks, row.cluster_blocks, row.units, row.lanes))
        << row.places;
  }
}

TEST(Emitter, RefusesWhatOneGpuCannotRun) {
  const char* one_block = "P0@cta 0 | P1@cta 0";
  struct Row {
    const char* places;
    const char* rows;
    const char* reason;
  };
  for (const Row& row : {Row{"P0@cta 0,gpu 0 | P1@cta 0,gpu 1", "st.weak x, 1 | ld.weak r0, x ;", "several GPUs"},
                         Row{one_block, "sust.weak x, 1 | ld.weak r0, x ;", "proxies"},
                         Row{one_block, "bar.cta.sync 1, 1, 2 | bar.cta.sync 1, 1, 2 ;", "quorum"},
                         Row{one_block, "ld.weak r0, x | ; bar.cta.sync 1, r0 | bar.cta.sync 1, 0 ;", "run time"},
                         Row{one_block, "atom.relaxed.gpu.mul r0, x, 2 | ;", "no atomic mul"}}) {
    const auto test = two_threads(row.places, row.rows);
    EXPECT_THAT([&] { static_cast<void>(emit_kernel(test)); },
                testing::ThrowsMessage<Unsupported>(testing::HasSubstr(row.reason)));
  }
}

TEST(Emitter, UsesTheHardwaresBarrierOnlyWhereItCannotHangTheCard) {
  const char* one_block = "P0@cta 0 | P1@cta 0";
  struct Row {
    const char* places;
    const char* rows;
    bool hardware;
    const char* why;
  };
  for (const Row& row : {
           Row{one_block, "bar.sync 0 | bar.sync 0 ; bar.sync 0 | bar.sync 0 ;", true, "both use it twice"},
           Row{one_block, "L: | ; ld r0, x | ; beq r0, 0, L | ; bar.sync 0 | bar.sync 0 ;", true, "a spin is bounded"},
           Row{one_block, "bar.sync 0 | bar.sync 0 ; bar.sync 0 | ;", false, "one use has no partner"},
           Row{one_block, "bar.sync 0 | bar.cta.arrive 0 ; bar.sync 0 | bar.cta.arrive 0 ;", false, "P1 can run ahead"},
           Row{one_block, "bar.sync 0 | bar.sync 1 ; bar.sync 1 | bar.sync 0 ;", false, "they deadlock"},
           Row{one_block, "bar.sync 0 | bar.sync 0 ; bar.sync 0 | bar.sync 1 ; bar.sync 1 | bar.sync 0 ;", false,
               "they deadlock at a second use"},
           Row{one_block, "ld r0, x | ; beq r0, 1, L | ; bar.sync 1 | bar.sync 1 ; L: | ;", false, "it may be skipped"},
           Row{one_block, "L: | ; bar.sync 1 | bar.sync 1 ; ld r0, x | ; beq r0, 1, L | ;", false, "or repeated"},
           Row{"P0@cta 0,warp 0 | P1@cta 0,warp 0", "bar.sync 1 | bar.sync 1 ;", false, "the hardware counts warps"},
       }) {
    const KernelSource kernel = emit_kernel(two_threads(row.places, row.rows));
    EXPECT_EQ(kernel.source.find("barrier.sync") != std::string::npos, row.hardware) << row.why;
    EXPECT_EQ(kernel.layout.has_barrier_flags == 0, row.hardware) << row.why;
  }
}

TEST(Emitter, ATestsOwnWordsNeverReachItsKernel) {
  auto test = two_threads("P0@cta 0 | P1@cta 1", "st.weak x, 1 | ld.weak r0, x ;");
  const std::string plain = emit_kernel(test).source;
  test.name = test.description = "*/\n#error";
  EXPECT_EQ(emit_kernel(test).source, plain);
}

engine::Settings random_settings(std::mt19937& random) {
  engine::Settings settings{.instances = 32U << random() % 6,
                            .steps = 1 + static_cast<unsigned>(random() % 32),
                            .blocks_per_sm = 1 + static_cast<unsigned>(random() % 32),
                            .fill_percent = 100,
                            .layout_seed = static_cast<unsigned>(random() % 12),
                            .padding = static_cast<unsigned>(random() % 5000)};
  for (auto& location : settings.locations) location = {1U << random() % 7, static_cast<unsigned>(random() % 5)};
  return settings;
}

// An overlap here would let one instance see another's writes, which reads as a forbidden outcome.
TEST(Plan, InstancesNeverOverlapAndLaunchesFitTheirMemory) {
  const engine::Layout layout = emit_kernel(parse_test(R"(PTX t { b128 a; u8 b; u32 c[3]; shared u64 d; }
      P0@cta 0 | P1@cta 0 | P2@cta 1 ; st.weak a, 1 | ld.weak r0, d | ld.weak r0, b ; st.weak c[1], 1 | | ;
      exists (P1:r0 == 0 /\ P2:r0 == 0))"))
                                    .layout;
  const engine::Resources resources{132, 1024, 40000, 8U << 20, 8U << 20};
  std::mt19937 random{1};
  for (int trial = 0; trial < 200; ++trial) {
    const engine::Plan plan = engine::plan_launch(layout, random_settings(random), resources,
                                                  [](unsigned threads, unsigned) { return 132 * (2048 / threads); });
    const engine::Arguments& arguments = plan.arguments;
    const std::uint64_t instances = 1U << arguments.instances_log2;
    const std::uint64_t slabs = std::uint64_t{2} * arguments.groups * arguments.steps;
    ASSERT_GT(plan.blocks, 0U);
    EXPECT_LE(plan.threads, resources.max_threads);
    EXPECT_LE(plan.shared_bytes, resources.shared_bytes);
    EXPECT_LE(slabs * arguments.slab_bytes, resources.arena_bytes);
    EXPECT_LE((engine::log_soft_limit + slabs * instances) * 4 * (layout.key_words + 2), resources.log_bytes);

    std::array<std::uint64_t, 2> ends{};
    for (unsigned index = 0; index < layout.location_count; ++index) {
      const engine::LocationArguments& where = arguments.locations[index];
      std::uint64_t& end = ends.at(layout.locations[index].shared);
      EXPECT_GE(where.offset, end);
      EXPECT_EQ(where.offset % 128, 0U);
      EXPECT_GE(1U << where.stride_log2, layout.locations[index].bytes);
      EXPECT_EQ(where.shuffle.multiplier % 2, 1U) << "only an odd multiplier permutes";
      end = where.offset + (instances << where.stride_log2);
    }
    EXPECT_LE(ends[0], arguments.roles[0].codes);
    EXPECT_LE(ends[1], arguments.shared_slab_bytes);
  }
}

}  // namespace
}  // namespace dogcat
