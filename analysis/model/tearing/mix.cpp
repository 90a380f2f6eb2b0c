#include "analysis/model/tearing/mix.hpp"

#include <algorithm>
#include <utility>

namespace dogcat::model {
namespace {

constexpr int value_bytes = sizeof(Value);

template <typename T>
void sort_unique(std::vector<T>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

Value with_byte(Value value, int index, std::uint8_t byte) {
  return (value & ~(Value{0xFF} << (8 * index))) | (Value{byte} << (8 * index));
}

bool contains(const std::vector<Value>& values, Value value) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

}  // namespace

Mix::Mix(std::vector<Value> sources) : sources_{std::move(sources)} { sort_unique(sources_); }

bool Mix::supplies(Value value) const {
  if (sources_.size() == 1) return sources_.front() == value;
  for (int byte = 0; byte < value_bytes; ++byte) {
    const auto same = [&](Value source) { return byte_of(source ^ value, byte) == 0; };
    if (std::none_of(sources_.begin(), sources_.end(), same)) return false;
  }
  return true;
}

bool Mix::has(Value value) const { return supplies(value) && !contains(excluded_, value); }

bool Mix::includes(const Mix& other) const {
  return std::all_of(other.sources_.begin(), other.sources_.end(), [&](Value value) { return supplies(value); }) &&
         std::none_of(excluded_.begin(), excluded_.end(), [&](Value value) { return other.has(value); });
}

std::vector<std::uint8_t> Mix::choices(int byte) const {
  std::vector<std::uint8_t> bytes;
  bytes.reserve(sources_.size());
  for (const Value source : sources_) bytes.push_back(byte_of(source, byte));
  sort_unique(bytes);
  return bytes;
}

double Mix::size() const {
  Value differences = 0;
  for (const Value source : sources_) differences |= source ^ sources_.front();
  double product = 1;
  for (int byte = 0; byte < value_bytes; ++byte) {
    if (byte_of(differences, byte) != 0) product *= static_cast<double>(choices(byte).size());
  }
  return product - static_cast<double>(excluded_.size());
}

bool Mix::tears() const {
  return size() > static_cast<double>(std::count_if(sources_.begin(), sources_.end(),
                                                    [&](Value source) { return !contains(excluded_, source); }));
}

std::vector<Value> Mix::members() const {
  std::vector<Value> values{0};
  for (int byte = 0; byte < value_bytes; ++byte) {
    std::vector<Value> longer;
    for (const std::uint8_t choice : choices(byte)) {
      for (const Value value : values) longer.push_back(with_byte(value, byte, choice));
    }
    values = std::move(longer);
  }
  std::erase_if(values, [&](Value value) { return contains(excluded_, value); });
  return values;
}

std::vector<Value> Mix::samples() const {
  if (sources_.size() == 1) return sources_;
  Value least = 0;
  Value greatest = 0;
  std::vector<int> differing;
  for (int byte = 0; byte < value_bytes; ++byte) {
    const std::vector<std::uint8_t> bytes = choices(byte);
    least = with_byte(least, byte, bytes.front());
    greatest = with_byte(greatest, byte, bytes.back());
    if (bytes.size() > 1) differing.push_back(byte);
  }
  const Value low_half = all_ones(differing[differing.size() / 2]);
  const Value all_but_top = all_ones(differing.back());
  std::vector<Value> wanted{(greatest & low_half) | (least & ~low_half),
                            (greatest & all_but_top) | (least & ~all_but_top),
                            (least & all_but_top) | (greatest & ~all_but_top), least, greatest};
  wanted.insert(wanted.end(), sources_.begin(), sources_.end());

  std::vector<Value> values;
  for (const Value value : wanted) {
    if (has(value) && !contains(values, value)) values.push_back(value);
  }
  return values;
}

Mix Mix::without(Value value) const {
  Mix rest = *this;
  if (has(value)) rest.excluded_.push_back(value);
  return rest;
}

Mix Mix::slice(int offset, Type from, Type to) const {
  std::vector<Value> parts;
  parts.reserve(sources_.size());
  for (const Value source : sources_) parts.push_back(convert(slice_of(source, offset, from.bytes), from, to));
  return Mix{std::move(parts)};
}

Mix Mix::joined(const Mix& high, int offset) const {
  std::vector<Value> wholes;
  for (std::size_t i = 0; i < std::max(sources_.size(), high.sources_.size()); ++i) {
    wholes.push_back(sources_[i % sources_.size()] | (high.sources_[i % high.sources_.size()] << (8 * offset)));
  }
  return Mix{std::move(wholes)};
}

bool matches(const Pattern& pattern, const std::vector<Value>& values) {
  return std::equal(pattern.begin(), pattern.end(), values.begin(), values.end(),
                    [](const Mix& mix, Value value) { return mix.has(value); });
}

bool includes(const Pattern& pattern, const Pattern& other) {
  return std::equal(pattern.begin(), pattern.end(), other.begin(),
                    [](const Mix& wide, const Mix& narrow) { return wide.includes(narrow); });
}

}  // namespace dogcat::model
