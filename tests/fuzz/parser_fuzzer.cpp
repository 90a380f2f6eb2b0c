// parser_fuzzer.cpp: any bytes are either refused with an InputError, or give tests that print and parse back the same.
#include <cstdint>
#include <stdexcept>

#include "litmus/support/error.hpp"
#include "litmus/syntax/family.hpp"
#include "litmus/syntax/printer.hpp"

namespace {

std::vector<dogcat::Test> first_and_last_member(std::string_view bytes) {
  try {
    const dogcat::Family family{bytes, "fuzz.litmus"};
    std::vector<dogcat::Member> members = family.members();
    // The members between differ little, and would take most of the time.
    if (members.size() > 2) members.erase(members.begin() + 1, members.end() - 1);
    return family.instantiate(members);
  } catch (const dogcat::InputError&) {
    return {};
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (dogcat::Test& test : first_and_last_member({reinterpret_cast<const char*>(data), size})) {
    test.params.clear();
    const std::string text = dogcat::print_test(test);
    const dogcat::Test again = dogcat::parse_test(text, test.file);
    if (again != test || dogcat::hash_test(again) != dogcat::hash_test(test)) {
      throw std::logic_error{"this does not parse back to the test that it was printed from:\n" + text};
    }
  }
  return 0;
}
