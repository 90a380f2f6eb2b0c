// Compiles and audits every built-in test. Slow while the kernel cache is cold.
#include <gmock/gmock.h>

#include <atomic>
#include <functional>
#include <thread>

#include "kernels/audit/audit.hpp"
#include "kernels/emit/emitter.hpp"
#include "kernels/toolchain/compiler.hpp"
#include "kernels/toolchain/nvrtc.hpp"
#include "kernels/toolchain/requirements.hpp"
#include "litmus/catalog/selection.hpp"
#include "litmus/support/error.hpp"
#include "needs_tool.hpp"

namespace dogcat {
namespace {

using Visit = std::function<void(const Test&, const std::string& cubin)>;

void compile_one(const Test& test, int arch, const Visit& visit) {
  try {
    const KernelSource kernel = emit_kernel(test);
    require_assembles(test, arch);
    if (kernel.min_arch <= arch) visit(test, compile_kernel({.source = kernel.source, .arch = arch}).cubin);
  } catch (const Unsupported&) {
    return;  // `run` skips such a test too
  } catch (const Error& error) {
    ADD_FAILURE() << test.name << ": " << error.what();
  }
}

// The generated suite is a few kinds of instruction in many orders, so a sample of it will do.
std::vector<Test> tests_of(const std::string& suite) {
  constexpr std::size_t sample_size = 32;
  std::vector<Test> tests = select_tests(std::vector{suite});
  if (suite != "conformance") return tests;
  std::vector<Test> sample;
  sample.reserve(sample_size);
  for (std::size_t index = 0; index < sample_size; ++index) sample.push_back(tests[index * tests.size() / sample_size]);
  return sample;
}

// `core` is drawn from the others.
std::vector<std::string> suites() {
  std::vector<std::string> names = suite_names();
  std::erase(names, "core");
  return names;
}

// Returns how many kernels there were.
int compile_suite(const std::string& suite, int arch, const Visit& visit) {
  const std::vector<Test> tests = tests_of(suite);
  std::atomic<std::size_t> next = 0;
  std::atomic<int> compiled = 0;
  std::vector<std::jthread> workers(std::max(std::thread::hardware_concurrency(), 1U));
  for (std::jthread& worker : workers) {
    worker = std::jthread{[&] {
      for (std::size_t index = next++; index < tests.size(); index = next++) {
        compile_one(tests[index], arch, [&](const Test& test, const std::string& cubin) {
          ++compiled;
          visit(test, cubin);
        });
      }
    }};
  }
  workers.clear();
  return compiled;
}

class CatalogCompiles : public ::testing::TestWithParam<std::tuple<std::string, int>> {
  void SetUp() override { skip_without({"compiler", "libcu++"}); }
};

TEST_P(CatalogCompiles, ToACubin) {
  const auto& [suite, arch] = GetParam();
  if (arch > nvrtc_installation().archs.back()) GTEST_SKIP() << compiler_version() << " is too old";
  const auto is_cubin = [](const dogcat::Test& test, const std::string& cubin) {
    EXPECT_TRUE(cubin.starts_with("\177ELF")) << test.name;
  };
  EXPECT_GT(compile_suite(suite, arch, is_cubin), 0);
}

INSTANTIATE_TEST_SUITE_P(Slow, CatalogCompiles,
                         ::testing::Combine(::testing::ValuesIn(suites()), ::testing::Values(75, 80, 90, 100)),
                         [](const auto& row) {
                           return std::get<0>(row.param) + "_sm_" + std::to_string(std::get<1>(row.param));
                         });

class CatalogAudit : public ::testing::TestWithParam<std::string> {
  void SetUp() override { skip_without({"compiler", "libcu++", "disassembler"}); }
};

void expect_intact(const Test& test, const std::string& cubin) {
  const Audit audit = audit_kernel(test, cubin);
  const std::string findings = test.name + ": " + ::testing::PrintToString(audit.findings);
  EXPECT_EQ(audit.state == Audit::State::not_audited, test.has_cpp_bodies()) << findings;
  if (test.about_compiler) return;
  EXPECT_NE(audit.state, Audit::State::changed) << findings;
  EXPECT_THAT(findings, ::testing::Not(::testing::HasSubstr("waits for"))) << "the harness adds no ordering";
}

TEST_P(CatalogAudit, FindsEveryHardwareTestIntact) { EXPECT_GT(compile_suite(GetParam(), 90, expect_intact), 0); }

INSTANTIATE_TEST_SUITE_P(Slow, CatalogAudit, ::testing::ValuesIn(suites()), [](const auto& row) { return row.param; });

}  // namespace
}  // namespace dogcat
