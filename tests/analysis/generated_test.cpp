// The generator and the suites idioms and machine, held against the model.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "analysis/grading/judge.hpp"
#include "litmus/catalog/selection.hpp"
#include "litmus/generator/conformance.hpp"
#include "litmus/generator/generator.hpp"
#include "litmus/mutate/weaken.hpp"

namespace dogcat::generator {
namespace {

bool forbids(const dogcat::Test& test) { return !Judge{test}.target_allowed().value(); }

bool is_minimal(const dogcat::Test& test) {
  if (!forbids(test)) return false;
  const std::vector<Weakening> weaker = one_step_weakenings(test);
  return std::none_of(weaker.begin(), weaker.end(), [](const Weakening& each) { return forbids(each.test); });
}

TEST(Generated, NoInterleavingClosesACycleAndWeakAccessesCan) {
  for (const Shape& shape : all_shapes()) {
    const auto test = make_test(VariantSpace{shape, {}}.at(0));
    const Judge judge{test};
    EXPECT_FALSE(judge.target_sequential()) << test.name;
    EXPECT_EQ(judge.target_allowed(), true) << test.name;
  }
}

TEST(Generated, NorInAnyOtherForm) {
  const std::vector forms{Form::atomics, Form::reductions, Form::barriers, Form::from_cpu, Form::to_cpu};
  for (const Variant& variant : generate({.threads = 3, .forms = forms, .limit = 250}, {})) {
    const auto test = make_test(variant);
    EXPECT_FALSE(Judge{test}.target_sequential()) << test.name;
  }
}

TEST(Generated, TheSearchFindsTheMinimalTestsThatBruteForceDoes) {
  for (Request request : std::vector<Request>{
           {.shapes = {"MP", "SB", "LB", "CoRR", "CoRW"}},
           {.threads = 3, .shapes = {"WRC"}, .scopes = {Scope::gpu}},
           {.shapes = {"MP"}, .scopes = {Scope::cluster, Scope::gpu}},
           {.shapes = {"MP", "S"}, .scopes = {Scope::gpu}, .forms = {Form::atomics, Form::reductions, Form::barriers}},
           {.shapes = {"MP"}, .scopes = {Scope::sys}, .forms = {Form::to_cpu}}}) {
    std::set<std::string> expected;
    for (const Variant& variant : generate(request, forbids)) {
      if (is_minimal(make_test(variant))) expected.insert(name_of(variant));
    }
    request.filter = Filter::minimal;
    std::set<std::string> found;
    for (const Variant& variant : generate(request, forbids)) found.insert(name_of(variant));
    EXPECT_EQ(found, expected);
    EXPECT_FALSE(found.empty());
  }
}

TEST(Generated, EveryConformanceTestIsMinimal) {
  const auto& suite = conformance_suite();
  EXPECT_GT(suite.size(), 100);
  for (const auto& test : suite) EXPECT_TRUE(is_minimal(test)) << test.name;
}

// A claim that is named as one rests on the hardware. The model must be behind every other.
TEST(Idioms, TheModelAllowsTheBrokenFormsAndForbidsTheFixedOnes) {
  const std::set<std::string> beyond_the_model = {"idioms/look-back-claim",      "idioms/flag-in-data-claim",
                                                  "idioms/sentinels-claim",      "machine/dsmem-tearing-v4",
                                                  "machine/host-tearing-cpu-v2", "machine/host-tearing-gpu-v2"};
  for (const auto& test : select_tests(std::vector<std::string>{"idioms", "machine", "ordering"})) {
    if (test.is_compiled()) continue;
    const bool ruled_out = Judge{test}.target_allowed() == false;
    EXPECT_EQ(ruled_out, test.quantifier != Quantifier::exists && !beyond_the_model.contains(test.name)) << test.name;
  }
}

}  // namespace
}  // namespace dogcat::generator
