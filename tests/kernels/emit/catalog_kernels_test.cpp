// Emits every built-in test, and compiles and audits a seeded sample of each family. Slow while the kernel cache is
// cold. DOGCAT_SAMPLE_SEED draws another sample; DOGCAT_SAMPLE_SEED=all takes every test.
#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>
#include <thread>

#include "kernels/audit/audit.hpp"
#include "kernels/emit/emitter.hpp"
#include "kernels/toolchain/compiler.hpp"
#include "kernels/toolchain/disassembler.hpp"
#include "kernels/toolchain/nvrtc.hpp"
#include "kernels/toolchain/requirements.hpp"
#include "litmus/catalog/catalog.hpp"
#include "litmus/catalog/selection.hpp"
#include "litmus/generator/shuffle.hpp"
#include "litmus/support/error.hpp"
#include "needs_tool.hpp"

namespace dogcat {
namespace {

constexpr int audited_arch = 90;
constexpr std::array other_archs{75, 80, 100};
constexpr std::size_t generated_sample = 24;  // a generated suite is a few kinds of instruction in many orders

std::string sample_seed() {
  const char* seed = std::getenv("DOGCAT_SAMPLE_SEED");
  return seed == nullptr ? "1" : seed;
}

// `core` is drawn from the others, and `async` is not for this engine.
std::vector<std::string> suites() {
  std::vector<std::string> names = suite_names();
  std::erase(names, "core");
  std::erase(names, "async");
  return names;
}

// Every built-in test runs on a GPU. The only excuses are an architecture or a compiler older than an instruction.
bool can_target(const Test& test, int arch) {
  if (!test.launches.empty()) return false;  // tests/cli/test_kernels.py has these
  if (emit_kernel(test).min_arch > arch) {
    EXPECT_LT(arch, audited_arch) << test.name;
    return false;
  }
  try {
    require_assembles(test, arch);
    return true;
  } catch (const Unsupported& reason) {
    EXPECT_THAT(reason.what(), ::testing::ContainsRegex("it needs NVRTC 12\\.[0-9] or later|needs sm_80 or later"));
    return false;
  }
}

// In a seeded order: the first `least` tests, and with `every_value` each that brings a new value of a parameter.
void draw(const std::vector<Test>& family, int arch, std::size_t least, bool every_value, std::vector<Test>& sample) {
  const bool takes_all = sample_seed() == "all";
  const std::uint64_t seed = takes_all ? 0 : (std::stoull(sample_seed()) * 1000) + arch;
  const std::size_t enough = sample.size() + least;
  std::set<std::pair<std::string, std::string>> values;
  for (std::size_t index = 0; index < family.size(); ++index) {
    const Test& test = family[generator::shuffled(index, family.size(), seed)];
    const bool is_new =
        std::any_of(test.params.begin(), test.params.end(), [&](const auto& value) { return !values.contains(value); });
    if (!(takes_all || sample.size() < enough || (every_value && is_new)) || !can_target(test, arch)) continue;
    values.insert(test.params.begin(), test.params.end());
    sample.push_back(test);
  }
}

// Each family on each architecture, and on the audited one each value of each of its parameters.
std::vector<Test> sample_of(const std::string& suite, int arch) {
  std::vector<Test> sample;
  for (const Family& family : catalog()) {
    if (family.suite() == suite) draw(family.instantiate(family.members()), arch, 1, arch == audited_arch, sample);
  }
  for (const GeneratedSuite& generated : generated_suites()) {
    if (generated.name != suite) continue;
    draw(generated.generate(), arch, arch == audited_arch ? generated_sample : generated_sample / 4, false, sample);
  }
  return sample;
}

// The kernels of all families are much alike, so each of the other architectures takes a third of its sample.
std::vector<Test> share_of(int arch) {
  const bool takes_all = sample_seed() == "all";
  std::size_t turn = takes_all ? 0 : std::stoull(sample_seed());
  std::vector<Test> share;
  for (const std::string& suite : suites()) {
    for (Test& test : sample_of(suite, arch)) {
      if (takes_all || other_archs.at(turn++ % other_archs.size()) == arch) share.push_back(std::move(test));
    }
  }
  return share;
}

// A cubin for each test; an empty one for a failure.
std::vector<std::string> compile_all(const std::vector<Test>& tests, int arch) {
  std::vector<std::string> cubins(tests.size());
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> workers(std::max(std::thread::hardware_concurrency(), 1U));
  for (std::jthread& worker : workers) {
    worker = std::jthread{[&] {
      for (std::size_t index = next++; index < tests.size(); index = next++) {
        try {
          cubins[index] = compile_kernel({.source = emit_kernel(tests[index]).source, .arch = arch}).cubin;
        } catch (const Error& error) {
          ADD_FAILURE() << tests[index].name << ": " << error.what();
        }
      }
    }};
  }
  workers.clear();
  return cubins;
}

TEST(Catalog, EveryTestHasAKernel) {
  for (const dogcat::Test& test : select_tests(suites())) {
    if (!test.launches.empty()) continue;
    try {
      EXPECT_LE(emit_kernel(test).min_arch, audited_arch) << test.name;
      require_assembles(test, audited_arch, {13, 0});
    } catch (const Unsupported& reason) {
      ADD_FAILURE() << test.name << ": " << reason.what();
    }
  }
}

class CatalogCompiles : public ::testing::TestWithParam<int> {
  void SetUp() override { skip_without({"compiler", "libcu++"}); }
};

TEST_P(CatalogCompiles, ToACubin) {
  const int arch = GetParam();
  if (arch > nvrtc_installation().archs.back()) GTEST_SKIP() << compiler_version() << " is too old";
  const std::vector<dogcat::Test> tests = share_of(arch);
  EXPECT_FALSE(tests.empty());
  EXPECT_THAT(compile_all(tests, arch), ::testing::Each(::testing::StartsWith("\177ELF")));
}

INSTANTIATE_TEST_SUITE_P(Slow, CatalogCompiles, ::testing::ValuesIn(other_archs), ::testing::PrintToStringParamName());

class CatalogAudit : public ::testing::TestWithParam<std::string> {
  void SetUp() override { skip_without({"compiler", "libcu++", "disassembler"}); }
};

void expect_intact(const Test& test, const std::string& cubin) {
  if (test.has_cpp_bodies()) return;  // tests/cli/test_kernels.py has these
  EXPECT_EQ(disassemble(cubin).find(" BRX"), std::string::npos)
      << test.name << ": a jump table keeps it out of batches";
  const Audit audit = audit_kernel(test, cubin);
  const std::string findings = test.name + ": " + ::testing::PrintToString(audit.findings);
  EXPECT_NE(audit.state, Audit::State::not_audited) << findings;
  if (test.about_compiler) return;
  EXPECT_NE(audit.state, Audit::State::changed) << findings;
  EXPECT_THAT(findings, ::testing::Not(::testing::HasSubstr("waits for"))) << "the harness adds no ordering";
}

TEST_P(CatalogAudit, FindsEveryHardwareTestIntact) {
  const std::vector<dogcat::Test> tests = sample_of(GetParam(), audited_arch);
  EXPECT_FALSE(tests.empty());
  const std::vector<std::string> cubins = compile_all(tests, audited_arch);
  disassemble_ahead(std::vector<std::string_view>{cubins.begin(), cubins.end()});
  for (std::size_t index = 0; index < tests.size(); ++index) expect_intact(tests[index], cubins[index]);
}

INSTANTIATE_TEST_SUITE_P(Slow, CatalogAudit, ::testing::ValuesIn(suites()), [](const auto& row) { return row.param; });

}  // namespace
}  // namespace dogcat
