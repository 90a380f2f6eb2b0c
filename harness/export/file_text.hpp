// file_text.hpp: the parts that the exported files of both engines have.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <string>
#include <vector>

#include "harness/backend.hpp"
#include "kernels/emit/text.hpp"

namespace dogcat {

struct ExportSettings {
  std::vector<StressSettings> candidates;  // at least one; the program keeps to the one that works best
  std::string origin;                      // completes "The stress settings are ..."
  CppOptions cpp;
};

// The comment at the top. `guide` says where the test's own code is.
[[nodiscard]] std::string preamble(const Test& test, const ExportSettings& settings, const std::string& nvcc_options,
                                   std::string_view guide);

// Opens `main`, and declares `experiment`.
[[nodiscard]] std::string main_opening(const Test& test, std::string_view experiment_type);

// Adds `literal` to the experiment's candidates, with the settings that it stands for in words.
[[nodiscard]] std::string candidate_line(const std::vector<Knob>& knobs, const StressSettings& stress,
                                         const std::string& literal);

// By words and not by members, so that a new knob needs no change here.
template <typename Struct>
std::string struct_literal(const char* type, const Struct& value) {
  std::array<std::uint32_t, sizeof(Struct) / 4> words{};
  std::memcpy(words.data(), &value, sizeof words);
  std::vector<std::string> pairs;
  for (std::size_t place = 0; place < words.size(); ++place) {
    if (words[place] != 0) pairs.push_back(fmt::format("{{{}, {}U}}", place, words[place]));
  }
  return fmt::format("from_words<{}>({{{}}})", type, emit::joined(pairs));
}

}  // namespace dogcat
