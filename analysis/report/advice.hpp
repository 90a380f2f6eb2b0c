// advice.hpp: a result in a CUDA programmer's words, and what to do about it. Nothing here is escaped.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "results/results.hpp"

namespace dogcat::report {

// A built-in test that passed by showing that its pattern goes wrong, or by luck where the model lets it.
[[nodiscard]] bool is_unsafe(const TestResult& test);

// For such a test, what to write instead.
[[nodiscard]] std::string cure_of(const TestResult& test);

// How well `other` shows that cure: 0 if it does not, and more the more it is like `test`.
[[nodiscard]] int likeness_as_cure(const TestResult& test, const TestResult& other);

// What the test's instructions are called in CUDA: "atomicAdd", "__threadfence()", "64 bits".
[[nodiscard]] std::vector<std::string> cuda_words(const TestResult& test);

// Quoted for a shell.
[[nodiscard]] std::string command_text(std::span<const std::string> words);

// The command that runs this test alone.
[[nodiscard]] std::string command_for(const TestResult& test, const Results& results);

}  // namespace dogcat::report
