// reproducer.h: what every file from `dogcat export` does on the host: it tries stress settings, and prints a
// histogram.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace dogcat::standalone {

using u32 = unsigned;
using u64 = unsigned long long;
using Words = std::vector<u32>;

// How to print a part of an outcome.
struct Column {
  const char* name;
  char format;  // 'u', 's', 'f', 'b' for bits, 't' for a time-out, or 'h' for hidden
  int bytes;
};

struct Grade {
  bool target;  // the test asks about this outcome
  const char* words;
};

struct Question {
  const char* name;
  const char* condition;
  std::vector<Column> columns;
  std::map<Words, Grade> grades;
};

using Counts = std::map<Words, u64>;

// A struct from the places and values of its non-zero 32-bit words.
template <typename Struct>
Struct from_words(const std::map<u32, u32>& words) {
  Struct value{};
  for (const auto& [place, word] : words) std::memcpy(reinterpret_cast<char*>(&value) + 4 * place, &word, 4);
  return value;
}

[[noreturn]] inline void fail(const char* problem) {
  std::fprintf(stderr, "error: %s\n", problem);
  std::exit(3);
}

inline std::string format_column(const Column& column, const u32* words) {
  char text[64];
  u64 low = 0;
  std::memcpy(&low, words, std::min(column.bytes, 8));
  const int spare_bits = 64 - 8 * std::min(column.bytes, 8);
  if (column.format == 'h') return "";
  if (column.format == 't') return low != 0 ? std::string{column.name} + " timed out " : "";
  if (column.bytes == 16) {
    std::snprintf(text, sizeof text, "0x%08x%08x%016llx", words[3], words[2], low);
  } else if (column.format == 'f') {
    float single;
    double twice;
    std::memcpy(&single, &low, sizeof single);
    std::memcpy(&twice, &low, sizeof twice);
    std::snprintf(text, sizeof text, "%.*g", column.bytes == 4 ? 9 : 17, column.bytes == 4 ? single : twice);
  } else if (column.format == 's') {
    std::snprintf(text, sizeof text, "%lld", static_cast<long long>(low << spare_bits) >> spare_bits);
  } else {
    std::snprintf(text, sizeof text, column.format == 'u' ? "%.*llu" : "0x%.*llx",
                  column.format == 'u' ? 1 : 2 * column.bytes, low);
  }
  return std::string{column.name} + "=" + text + " ";
}

// An outcome that was not graded may be one that the test asks about, so it never counts as one that is not.
inline void print_conclusion(u64 iterations, u64 targets, u64 ungraded) {
  if (ungraded == 0) {
    std::printf("\n%llu of %llu iterations gave an outcome that the test asks about (*).\n", targets, iterations);
    return;
  }
  std::printf(
      "\n%llu of %llu iterations gave unforeseen values (?), which the test may ask about; `dogcat run` grades them.\n",
      ungraded, iterations);
  if (targets != 0) std::printf("%llu others gave an outcome that it does ask about (*).\n", targets);
}

inline void print_histogram(const Question& question, const Counts& counts) {
  constexpr size_t most_ungraded_rows = 32;
  std::vector<std::pair<Words, u64>> rows{counts.begin(), counts.end()};
  std::stable_sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  u64 iterations = 0, targets = 0, ungraded = 0, ungraded_rows = 0;
  for (const auto& [outcome, count] : rows) {
    const auto found = question.grades.find(outcome);
    const bool graded = found != question.grades.end();
    const Grade grade = graded ? found->second : Grade{false, "not graded"};
    iterations += count;
    targets += grade.target ? count : 0;
    ungraded += graded ? 0 : count;
    if (!graded && ++ungraded_rows > most_ungraded_rows) continue;
    std::string state;
    const u32* words = outcome.data();
    for (const Column& column : question.columns) {
      if (words == outcome.data() + outcome.size()) break;
      state += format_column(column, words);
      words += (column.bytes + 3) / 4;
    }
    const char mark = grade.target ? '*' : ' ';
    std::printf("%c %15llu  %s %s\n", graded ? mark : '?', count, state.c_str(), grade.words);
  }
  if (ungraded_rows > most_ungraded_rows)
    std::printf("? and %llu rarer outcomes\n", ungraded_rows - most_ungraded_rows);
  if (iterations == 0) fail("no launch finished, perhaps because other programs hold the GPU");
  print_conclusion(iterations, targets, ungraded);
}

inline double seconds_asked(int argc, char** argv) {
  const double seconds = argc > 1 ? std::atof(argv[1]) : 1;
  if (argc <= 2 && seconds > 0) return seconds;
  std::fprintf(stderr, "usage: %s [SECONDS]\n", argv[0]);
  std::exit(2);
}

// Takes the candidate settings in turn until one shows the outcome, and then stays with the best.
// `sample(candidate, seed)` says how often it showed.
template <typename Sample>
void sample_the_best(size_t candidates, double seconds, const Sample& sample) {
  std::vector<u64> yields(candidates);
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>{seconds};
  for (u32 launch = 0; launch == 0 || std::chrono::steady_clock::now() < end; ++launch) {
    const auto best = std::max_element(yields.begin(), yields.end());
    const size_t chosen = launch < yields.size() || *best == 0 ? launch % yields.size() : best - yields.begin();
    yields[chosen] = sample(chosen, launch + 1);
  }
}

}  // namespace dogcat::standalone
