// results_fuzzer.cpp: any bytes are either refused with an InputError, or give results that can be written and read
// again.
#include <cstdint>
#include <stdexcept>

#include "litmus/support/error.hpp"
#include "results/json.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  dogcat::Results results;
  try {
    results = dogcat::parse_results({reinterpret_cast<const char*>(data), size}, "fuzz.json");
  } catch (const dogcat::InputError&) {
    return 0;
  }
  // The first writing may tidy what it was given; from then on nothing may change.
  const std::string text = dogcat::write_results(dogcat::parse_results(dogcat::write_results(results), "first.json"));
  if (dogcat::write_results(dogcat::parse_results(text, "second.json")) != text) {
    throw std::logic_error{"these results change when they are read and written:\n" + text};
  }
  return 0;
}
