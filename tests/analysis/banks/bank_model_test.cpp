#include "analysis/banks/bank_model.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "analysis/banks/bank_cases.hpp"
#include "analysis/banks/lane_pattern.hpp"
#include "analysis/report/measurement.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

TEST(BankModel, AStrideCostsItsGreatestCommonDivisorWithTheBanks) {
  for (int stride = 1; stride <= 64; ++stride) {
    EXPECT_EQ(predicted_cycles({parse_warp_patterns("lane * " + std::to_string(stride)).front()}),
              std::gcd(stride, 32));
  }
}

TEST(BankModel, CountsDistinctWordsInTheBusiestBankOfEachPass) {
  struct Row {
    const char* pattern;
    int bytes;
    Direction direction;
    int cycles;
    const char* why;
  };
  for (const Row& row :
       std::vector<Row>{{"0", 4, Direction::load, 1, "one word is broadcast"},
                        {"0,0,1,1", 4, Direction::load, 1, "several words are broadcast at once"},
                        {"lane / 2 * 32", 4, Direction::load, 16, "sixteen words of one bank"},
                        {"0,-,32", 4, Direction::load, 2, "an idle lane costs nothing"},
                        {"lane", 1, Direction::load, 1, "bytes of one word do not conflict"},
                        {"lane * 128", 1, Direction::store, 32, "bytes of different words do"},
                        {"lane", 8, Direction::load, 2, "256 bytes take two passes"},
                        {"lane", 16, Direction::store, 4, "512 bytes take four"},
                        {"lane / 2", 8, Direction::load, 1, "lanes that load in pairs share a pass"},
                        {"lane % 16", 8, Direction::load, 2, "half warps do not share a broadcast otherwise"},
                        {"0", 16, Direction::load, 2, "a 128-bit broadcast still goes by half warps"},
                        {"0,-", 8, Direction::store, 2, "an empty pass takes a cycle too"},
                        {"0,-", 16, Direction::load, 2, "a lone lane loads as if in a pair"},
                        {"0,1,2,3,4,5,6,7", 16, Direction::load, 4, "a quarter warp costs as much as a whole one"},
                        {"0,32", 16, Direction::store, 4, "a small conflict hides behind the empty passes"},
                        {"0,16,32,48,64,80,96,112", 16, Direction::store, 8, "and they hide behind a large one"},
                        {"2147483647", 4, Direction::load, 1, "the largest index does not overflow"}}) {
    EXPECT_EQ(predicted_cycles({parse_warp_patterns(row.pattern).front(), row.bytes, row.direction}), row.cycles)
        << row.why;
  }
}

TEST(BankModel, RoutinesCostTheSumOfTheirAccesses) {
  std::map<std::string, double> cycles;
  for (const BankCase& bank_case : builtin_bank_cases()) cycles[bank_case.routine] = *predict(bank_case).predicted;
  EXPECT_EQ(cycles["copy_coalesced"], 4);
  EXPECT_EQ(cycles["copy_stride_2"], 8);
  EXPECT_EQ(cycles["reduce_sequential"], 3 * (4 + 2 + 1 + 1 + 1 + 1 + 1 + 1));
  EXPECT_EQ(cycles["reduce_interleaved"], 3 * (8 + 8 + 8 + 8 + 8 + 4 + 2 + 1));
}

TEST(LanePattern, FollowsThePrecedenceOfC) {
  const std::vector<std::pair<const char*, std::optional<int>>> lane_5{
      {"1 + lane * 2", 11},     {"(1 + lane) * 2", 12}, {"lane ^ 1 << 2", 1}, {"lane & ~1 | 0x10", 20},
      {"62 - tid - tid", 52},   {"threadIdx.x % 3", 2}, {" lane >> 1 ", 2},   {"-lane + 31", 26},
      {"0, 1, -, 3, - , 9", 9}, {"0,1,2,3,4,-", {}},    {"0,1", {}}};
  for (const auto& [text, index] : lane_5) EXPECT_EQ(parse_warp_patterns(text).front()[5], index) << text;
}

TEST(LanePattern, ATileComesToTheLanesOfItsDearestWarp) {
  struct Row {
    std::string pattern;
    std::string block;
    std::string array;
    int cycles;
    std::string_view why;
  };
  for (const Row& row : std::initializer_list<Row>{
           {"t[threadIdx.y][threadIdx.x]", "32x8", "32x32", 1, "a warp is a row"},
           {"t[threadIdx.x][threadIdx.y]", "16,16", "16x16", 8, "a warp is two columns of 16, in two banks each"},
           {"t[tx][ty];", "{16, 16}", "float t[16][16 + 1]", 2, "padding leaves one pair in one bank"},
           {"threadIdx.x * (1 + 31 * threadIdx.z)", "32x1x2", "1", 32, "only the second warp conflicts"},
           {"s[tid * blockDim.x]", "4x2", "32", 1, "a block of 8 threads leaves the other lanes idle"}}) {
    const PatternShape shape{parse_block_shape(row.block), parse_array_shape(row.array)};
    EXPECT_EQ(predict(pattern_bank_cases(row.pattern, 4, shape).front()).predicted, row.cycles) << row.why;
  }
  for (const char* pattern : {"t[tx][ty + 9]", "t[tx]", "t[tx][ty] + 1", "x = t[tx][ty]"}) {
    EXPECT_THROW(static_cast<void>(parse_warp_patterns(pattern, {Dim3{16, 8, 1}, {16, 16}})), InputError) << pattern;
  }
  EXPECT_THROW(static_cast<void>(parse_warp_patterns("threadIdx.y")), InputError) << "no block is assumed";
  for (const char* block : {"", "0", "64x32", "2x2x2x2", "1024x1024x1024"}) {
    EXPECT_THROW(static_cast<void>(parse_block_shape(block)), InputError) << block;
  }
}

TEST(LanePattern, SaysWhatIsWrong) {
  std::string too_many = "0";
  for (int lane = 0; lane < warp_lanes; ++lane) too_many += ",0";
  const std::vector<std::pair<std::string, const char*>> rows{{"", "expected a number"},
                                                              {"warp", "column 1: expected a number"},
                                                              {"2 lane", "column 3: expected an operator"},
                                                              {"(lane", "expected ')'"},
                                                              {"3 - lane", "for lane 4: the index -1 is negative"},
                                                              {"1 / lane", "division by zero"},
                                                              {"1 << 32", "a shift"},
                                                              {"65536 * 65536", "too large"},
                                                              {"99999999999", "too large"},
                                                              {"-,-", "no lane takes part"},
                                                              {too_many, "33 indices"},
                                                              {std::string(5000, '('), "at most"}};
  for (const auto& row : rows) {
    EXPECT_THAT([&] { static_cast<void>(parse_warp_patterns(row.first).front()); },
                ThrowsMessage<InputError>(HasSubstr(row.second)));
  }
}

TEST(Measurement, GivesQuartilesAndMarksAMissedPrediction) {
  const MeasurementRow row = with_samples({.group = "g", .label = "l", .predicted = 3}, {100, 2, 1, 4, 3});
  EXPECT_EQ(std::tie(row.lower_quartile, row.median, row.upper_quartile, row.samples), std::tuple(2.0, 3.0, 4.0, 5));
  EXPECT_THAT(measurement_table({.rows = {row}}), Not(HasSubstr("from the prediction")));
  EXPECT_THAT(measurement_table({.rows = {with_samples(row, {4.5})}}), HasSubstr("+50% from the prediction"));
}

}  // namespace
}  // namespace dogcat
