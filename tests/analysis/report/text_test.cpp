#include <gtest/gtest.h>

#include "analysis/report/escape.hpp"
#include "analysis/report/wording.hpp"
#include "sample_results.hpp"

namespace dogcat::report {
namespace {

TEST(ReportText, HostileTextStaysText) {
  struct Row {
    std::string (*escape)(std::string_view);
    std::string text;
    std::string expected;
    std::string_view why;
  };
  const std::string right_to_left{'\xE2', '\x80', '\xAE'};
  for (const Row& row :
       {Row{printable, "é\t犬\r\n🐈", "é\t犬\n🐈", "real text is kept"},
        Row{printable, "\x1b[2J\r", "\uFFFD[2J\uFFFD", "terminal controls"},
        Row{printable, "\xC0\xBC\xE2\x82", "\uFFFD\uFFFD\uFFFD\uFFFD", "overlong and cut UTF-8"},
        Row{printable, right_to_left + "\xEF\xBF\xBF", "\uFFFD\uFFFD", "direction, and what XML bars"},
        Row{xml_text, "]]><a b='\"'>&", "]]&gt;&lt;a b=&#39;&quot;&#39;&gt;&amp;", "markup"},
        Row{markdown_text, "a|b\n<i>", "a&#124;b &#60;i&#62;", "a cell stays one cell"},
        Row{markdown_text, "![x](http://www.y) @z", R"(\!\[x\](http\://www\.y) \@z)", "images, links and mentions"},
        Row{csv_field, "=1+1", "'=1+1", "a formula"},
        Row{csv_field, "\t@SUM(A1)", "\"'\t@SUM(A1)\"", "a formula behind white space"},
        Row{csv_field, "a,\"b\"", "\"a,\"\"b\"\"\"", "quotes and commas"},
        Row{csv_field, "2+2W", "2+2W", "an ordinary name"},
        Row{file_name, "../../etc/x", "_.._.._etc_x", "no way out of the folder"},
        Row{file_name, "-rf", "_-rf", "no option"},
        Row{file_name, std::string(999, 'a'), std::string(150, 'a'), "fits a file system"}}) {
    EXPECT_EQ(row.escape(row.text), row.expected) << row.why;
  }
  EXPECT_EQ(printable("\xED\xA0\x80").find('\xED'), std::string::npos) << "a surrogate";
  EXPECT_EQ(single_line("ééé", 2), "éé…");
}

TEST(ReportText, ARateIsNeverRoundedToAllOrNothing) {
  constexpr std::uint64_t n = 10'000'000'000;
  for (const auto& [count, text] : {std::pair{std::uint64_t{0}, "0%"},
                                    {1, "1.0e-10"},
                                    {n / 2000, "0.05%"},
                                    {n / 32, "3.1%"},
                                    {n - 1, ">99.9%"},
                                    {n, "100%"}}) {
    EXPECT_EQ(rate_text(count, n), text);
  }
  EXPECT_EQ(with_commas(~std::uint64_t{0}), "18,446,744,073,709,551,615");
}

TEST(ReportText, AFindingUsesTheTestsOwnWords) {
  TestResult seen = sample::passing("MP", 31'000'000);
  seen.outcomes[1].words = "flag seen, data stale";
  EXPECT_EQ(finding(seen), "flag seen, data stale: 3.1%, allowed");
  TestResult unseen = sample::passing("MP", 0);
  unseen.condition = "exists x == 1";
  EXPECT_EQ(finding(unseen), "x == 1: 0 in 1.0e9, though allowed");
  unseen.unseen.clear();
  unseen.target.allowed = false;
  unseen.source = "  @outcome \"fresh\" x == 0;\n  @outcome \"stale\" x == 1;\n";
  EXPECT_EQ(finding(unseen), "stale: 0 in 1.0e9, forbidden; no control");
}

TEST(ReportText, DevicesAreToldApartAndACpuSaysSo) {
  EXPECT_EQ(device_labels({sample::gpu("a"), {.kind = "cpu", .name = "Xeon"}, sample::gpu("b")}),
            (std::vector<std::string>{"Sample GPU #0", "CPU: Xeon", "Sample GPU #2"}));
}

}  // namespace
}  // namespace dogcat::report
