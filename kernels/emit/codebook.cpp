#include "kernels/emit/codebook.hpp"

#include <algorithm>

#include "kernels/device/arguments.h"
#include "kernels/emit/likely_values.hpp"
#include "kernels/emit/loops.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

double combinations(const std::vector<Field>& fields) {
  double product = 1;
  for (const Field& field : fields) product *= static_cast<double>(field.expected.size());
  return product;
}

void assign(Outcome& outcome, const Field& field, Value value) {
  if (field.observable >= 0) {
    outcome.values[field.observable] = value;
  } else if (value != 0) {
    outcome.timed_out |= 1U << field.thread;
  }
}

}  // namespace

engine::Words Field::words_of(Value value) const {
  engine::Words pieces(words());
  for (int word = 0; word < words(); ++word) pieces[word] = static_cast<std::uint32_t>(value >> (32 * word));
  return pieces;
}

Codebook::Codebook(const Test& test) : observed_{observables(test)} {
  const std::vector<std::vector<Value>> likely = likely_values(test, observed_);
  const auto add_observed_by = [&](int thread) {
    for (int index = 0; index < std::ssize(observed_); ++index) {
      if (observed_[index].thread != thread) continue;
      fields_.push_back({thread, index, type_of(test, observed_[index]).bytes, likely[index]});
    }
  };
  for (int thread = 0; thread < std::ssize(test.threads); ++thread) {
    add_observed_by(thread);
    if (can_time_out(test.threads[thread])) fields_.push_back({.thread = thread, .expected = {0, 1}});
  }
  add_observed_by(-1);

  while (combinations(fields_) > engine::max_dense_outcomes) {
    const auto fewer = [](const Field& a, const Field& b) { return a.expected.size() < b.expected.size(); };
    std::max_element(fields_.begin(), fields_.end(), fewer)->expected.pop_back();
  }
  for (Field& field : fields_) {
    field.weight = dense_outcomes_;
    dense_outcomes_ *= field.expected.size();
    engine::Digit& digit = digits_.emplace_back(engine::Digit{field.thread, field.weight, {}});
    for (const Value value : field.expected) digit.values.push_back(field.words_of(value));
  }
}

std::vector<Field> Codebook::fields_of(int thread) const {
  std::vector<Field> own;
  std::copy_if(fields_.begin(), fields_.end(), std::back_inserter(own),
               [&](const Field& field) { return field.thread == thread; });
  return own;
}

int Codebook::words_of(int thread) const {
  int words = 0;
  for (const Field& field : fields_) words += field.thread == thread ? field.words() : 0;
  return words;
}

std::vector<int> Codebook::reporting_threads() const {
  std::vector<int> threads;
  for (const Field& field : fields_) {
    if (field.thread >= 0 && (threads.empty() || threads.back() != field.thread)) threads.push_back(field.thread);
  }
  return threads;
}

int Codebook::key_words() const {
  int words = static_cast<int>(reporting_threads().size());
  for (const Field& field : fields_) words += field.words();
  return std::max(words, 1);
}

Outcome Codebook::decode_dense(std::uint32_t index) const { return decode(index, nullptr); }

Outcome Codebook::decode_key(std::span<const std::uint32_t> key) const {
  return decode(engine::escape_code, key.data());
}

Outcome Codebook::decode(std::uint32_t code, const std::uint32_t* key) const {
  const std::optional<engine::Words> words = engine::decode(digits_, dense_outcomes_, code, key);
  if (!words) {
    throw RunError{
        "a thread did not report in its round, so the counts cannot be trusted",
        "a C++ body must not write outside its locations or end the thread; otherwise this is a bug in dogcat"};
  }
  Outcome outcome{std::vector<Value>(observed_.size())};
  auto next = words->begin();
  for (const Field& field : fields_) {
    Value value = 0;
    for (int word = 0; word < field.words(); ++word) value |= Value{*next++} << (32 * word);
    assign(outcome, field, value);
  }
  return outcome;
}

std::uint32_t Codebook::encode(int thread, std::span<const Value> registers, bool timed_out,
                               std::span<std::uint32_t> words) const {
  std::uint32_t code = 0;
  std::size_t next = 0;
  for (const Field& field : fields_) {
    if (field.thread != thread) continue;
    const Value value = field.observable >= 0 ? registers[observed_[field.observable].index] : Value{timed_out};
    const auto digit = std::find(field.expected.begin(), field.expected.end(), value) - field.expected.begin();
    code += digit < std::ssize(field.expected) ? digit * field.weight : engine::escape_code;
    for (int word = 0; word < field.words(); ++word) words[next++] = static_cast<std::uint32_t>(value >> (32 * word));
  }
  return std::min(code, engine::escape_code);
}

}  // namespace dogcat
