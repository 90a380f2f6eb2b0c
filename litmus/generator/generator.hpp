// generator.hpp: enumerates or samples the tests of a space of critical cycles.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "litmus/generator/minimal.hpp"

namespace dogcat::generator {

inline constexpr std::uint64_t most_tests = 100'000;
// A filter that few variants pass must not keep the checker busy for days.
inline constexpr std::uint64_t most_candidates = 2'000'000;

// `minimal`: forbidden, and allowed after any one weakening.
enum class Filter : std::uint8_t { all, allowed, forbidden, minimal };

struct Request {
  int threads = fewest_threads;     // at most
  std::vector<std::string> shapes;  // by name; empty for all
  std::vector<Scope> scopes = {Scope::cta, Scope::gpu};
  std::vector<Form> forms = {Form::plain};
  Filter filter = Filter::all;
  // A sample, to which every shape, in each form, gives the same number of tests as long as it has any left.
  std::optional<std::uint64_t> limit;
  std::uint64_t seed = 1;
};

// By shape and then by name, with no two alike but for the numbering of threads. Only filters call `forbids`.
// Throws InputError for a request that is malformed, or past one of the bounds above.
[[nodiscard]] std::vector<Variant> generate(const Request& request, const Forbids& forbids);

}  // namespace dogcat::generator
