#include "litmus/support/quantity.hpp"

#include <gtest/gtest.h>

#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

TEST(Quantity, ReadsCountsExactly) {
  struct Row {
    std::string_view text;
    std::uint64_t count;
  };
  for (const Row& row : {Row{"0", 0}, Row{"10k", 10'000}, Row{"10M", 10'000'000}, Row{"1e7", 10'000'000},
                         Row{"1E+07", 10'000'000}, Row{"10_000_000", 10'000'000}, Row{"10,000,000", 10'000'000},
                         Row{" 2.5 G", 2'500'000'000}, Row{"1T", 1'000'000'000'000},
                         Row{"9.007199254740993e15", 9'007'199'254'740'993}, Row{"18446744073709551615", UINT64_MAX}}) {
    EXPECT_EQ(parse_count(row.text), row.count) << row.text;
  }
}

TEST(Quantity, RefusesCountsThatAreWrongOrAmbiguous) {
  for (const char* text : {"", "k", "-1", "1.5", "1,5", "1,5k", "10.000", "0,100", "1e-3", "1e", "10x", "1 0",
                           "1.2345k", "18446744073709551616", "1e20", "1e999"}) {
    EXPECT_THROW(static_cast<void>(parse_count(text)), InputError) << text;
  }
}

TEST(Quantity, ReadsDurations) {
  struct Row {
    std::string_view text;
    double seconds;
  };
  for (const Row& row : {Row{"200ms", 0.2}, Row{"3s", 3}, Row{"5m", 300}, Row{"1.5 min", 90}, Row{"1h30m", 5400},
                         Row{"500us", 5e-4}, Row{"1e3ms", 1}, Row{"0", 0}}) {
    EXPECT_DOUBLE_EQ(parse_duration(row.text), row.seconds) << row.text;
  }
}

TEST(Quantity, RefusesDurationsThatAreWrongOrAmbiguous) {
  for (const char* text : {"", "200", "1m30", "s", "-1s", "infs", "nans", "3x", "1,5s", "1e300s"}) {
    EXPECT_THROW(static_cast<void>(parse_duration(text)), InputError) << text;
  }
}

}  // namespace
}  // namespace dogcat
