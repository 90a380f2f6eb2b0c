// advice.hpp: a result in a CUDA programmer's words, and what to do about it. Nothing here is escaped.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/report/findings/assessment.hpp"

namespace dogcat::report {

// What to write instead of a pattern that is unsafe: "put `__threadfence()` on both sides".
[[nodiscard]] std::string cure_of(const Pattern& pattern);

// How well `other` shows that cure: 0 if it does not, and more the more it is like `unsafe`.
[[nodiscard]] int likeness_as_cure(const Assessment& unsafe, const Assessment& other);

// What a test's instructions are called in CUDA: "atomicAdd", "__threadfence()", "64 bits".
[[nodiscard]] std::vector<std::string> cuda_words(std::string_view source);

// Quoted for a shell.
[[nodiscard]] std::string command_text(std::span<const std::string> words);

// The command that runs this test alone.
[[nodiscard]] std::string command_for(const TestResult& test, const Results& results);

}  // namespace dogcat::report
