#include "analysis/banks/bank_cases.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace dogcat {
namespace {

constexpr int largest_stride = 33;
constexpr int reduced_words = 256;  // as in kernels/device/banks.cuh

std::string bits(int bytes) { return std::to_string(8 * bytes) + "-bit"; }

WarpAccess strided(int first, int stride, int lanes = warp_lanes, Direction direction = Direction::load) {
  WarpAccess access{.direction = direction};
  for (int lane = 0; lane < std::min(lanes, warp_lanes); ++lane) access.elements[lane] = first + lane * stride;
  return access;
}

BankCase single(const std::string& group, const std::string& label, const std::string& pattern, int bytes = 4,
                Direction direction = Direction::load) {
  return {.group = group, .label = label, .accesses = {{parse_warp_patterns(pattern).front(), bytes, direction}}};
}

// Each lane moves two words, `gap` apart. The destination starts on the same bank as the source.
std::vector<WarpAccess> copy(int stride, int gap) {
  return {strided(0, stride), strided(gap, stride), strided(0, stride, warp_lanes, Direction::store),
          strided(gap, stride, warp_lanes, Direction::store)};
}

// a[i * stride] += a[i * stride + gap], for i below `sums`.
void add_step(std::vector<WarpAccess>& accesses, int sums, int stride, int gap) {
  for (int done = 0; done < sums; done += warp_lanes) {
    accesses.push_back(strided(done * stride, stride, sums - done));
    accesses.push_back(strided(done * stride + gap, stride, sums - done));
    accesses.push_back(strided(done * stride, stride, sums - done, Direction::store));
  }
}

void add_routines(std::vector<BankCase>& cases) {
  const std::string copying = "Copying 64 words";
  cases.push_back({copying, "coalesced: lane, lane + 32", copy(1, warp_lanes), "copy_coalesced"});
  cases.push_back({copying, "stride 2: 2 * lane, 2 * lane + 1", copy(2, 1), "copy_stride_2"});

  const std::string summing = "Summing " + std::to_string(reduced_words) + " words";
  BankCase sequential{summing, "sequential: a[i] += a[i + s]", {}, "reduce_sequential"};
  BankCase interleaved{summing, "interleaved: a[2si] += a[2si + s]", {}, "reduce_interleaved"};
  for (int sums = reduced_words / 2; sums >= 1; sums /= 2) {
    add_step(sequential.accesses, sums, 1, sums);
    add_step(interleaved.accesses, sums, reduced_words / sums, reduced_words / sums / 2);
  }
  cases.push_back(sequential);
  cases.push_back(interleaved);
}

}  // namespace

std::vector<BankCase> builtin_bank_cases() {
  std::vector<BankCase> cases;
  for (int stride = 1; stride <= largest_stride; ++stride) {
    cases.push_back({"Strided 32-bit loads", "stride " + std::to_string(stride), {strided(0, stride)}});
  }
  const std::string sharing = "Lanes that share a word";
  cases.push_back(single(sharing, "all lanes load one word", "0"));
  cases.push_back(single(sharing, "lanes 0,1 load word 0; lanes 2,3 word 1; ...", "lane / 2"));
  cases.push_back(single(sharing, "lane pairs, all in one bank", "lane / 2 * 32"));
  cases.push_back(single(sharing, "all lanes store one word", "0", 4, Direction::store));
  for (const int bytes : {1, 2, 4, 8, 16}) {
    cases.push_back(single("Consecutive elements", bits(bytes) + " load", "lane", bytes));
    cases.push_back(single("Consecutive elements", bits(bytes) + " store", "lane", bytes, Direction::store));
  }
  for (const int bytes : {1, 2, 4, 8, 16}) {
    cases.push_back(single("Every second element", bits(bytes) + " load", "2 * lane", bytes));
  }
  for (const int bytes : {8, 16}) {
    cases.push_back(single("Lanes that share a wide element", bits(bytes) + ", all lanes", "0", bytes));
    cases.push_back(single("Lanes that share a wide element", bits(bytes) + ", lane pairs", "lane / 2", bytes));
  }
  add_routines(cases);
  return cases;
}

std::vector<BankCase> pattern_bank_cases(const std::string& pattern, int element_bytes, const PatternShape& shape) {
  const std::vector<LanePattern> warps = parse_warp_patterns(pattern, shape);
  const std::string group = pattern.find('[') == std::string::npos ? "a[" + pattern + "]" : pattern;
  const auto dearest = [&](Direction direction, const char* words) {
    const auto warp = std::ranges::max_element(
        warps, {}, [&](const LanePattern& lanes) { return predicted_cycles({lanes, element_bytes, direction}); });
    std::string label = bits(element_bytes) + words;
    if (warps.size() > 1) label += fmt::format(", warp {} (the dearest of {})", warp - warps.begin(), warps.size());
    return BankCase{group, label, {{*warp, element_bytes, direction}}};
  };
  return {dearest(Direction::load, " load"), dearest(Direction::store, " store")};
}

MeasurementRow predict(const BankCase& bank_case) {
  int cycles = 0;
  for (const WarpAccess& access : bank_case.accesses) cycles += predicted_cycles(access);
  return {.group = bank_case.group,
          .label = bank_case.label,
          .params = {{"width", std::to_string(8 * bank_case.accesses.front().element_bytes)},
                     {"accesses", std::to_string(bank_case.accesses.size())}},
          .unit = "cycles a warp",
          .predicted = cycles};
}

}  // namespace dogcat
