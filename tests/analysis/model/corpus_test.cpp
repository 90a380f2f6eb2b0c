#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "analysis/model/verdicts.hpp"
#include "litmus/support/limits.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/parser.hpp"

namespace dogcat::model {
namespace {

using CsvRow = std::map<std::string, std::string>;

class Corpus : public testing::Test {
 protected:
  void SetUp() override {
    const char* folder = std::getenv("DOGCAT_CORPUS_DIR");
    if (folder == nullptr || !std::filesystem::is_directory(folder)) GTEST_SKIP() << "no corpus in DOGCAT_CORPUS_DIR";
    root_ = folder;
  }

  [[nodiscard]] std::vector<CsvRow> table(const std::string& path) const {
    std::ifstream file{root_ / path};
    std::string header;
    std::getline(file, header);
    const std::vector<std::string_view> columns = split(trim(header), ',');
    std::vector<CsvRow> rows;
    for (std::string line; std::getline(file, line);) {
      const std::vector<std::string_view> cells = split(trim(line), ',');
      CsvRow& row = rows.emplace_back();
      for (std::size_t at = 0; at < cells.size(); ++at) row[std::string{columns.at(at)}] = cells[at];
    }
    return rows;
  }

  [[nodiscard]] dogcat::Test load(const std::string& path) const {
    return parse_test(read_file(root_ / path, limits::file_bytes), path);
  }

 private:
  std::filesystem::path root_;
};

TEST_F(Corpus, AgreesWithEveryExpectedPtxVerdict) {
  const std::vector<CsvRow> rows = table("ptx/expected.csv");
  ASSERT_FALSE(rows.empty());
  for (const CsvRow& row : rows) {
    SCOPED_TRACE(row.at("file"));
    const Verdicts verdicts{load("ptx/" + row.at("file"))};
    EXPECT_TRUE(verdicts.findings().complete);
    EXPECT_NE(verdicts.findings().liveness, Liveness::unknown);
    if (!row.at("condition_holds").empty()) {
      EXPECT_EQ(verdicts.condition_holds(), row.at("condition_holds") == "yes");
    }
    if (!row.at("liveness").empty()) {
      EXPECT_EQ(to_string(verdicts.findings().liveness), row.at("liveness"));
    }
  }
}

TEST_F(Corpus, AgreesWithEveryPublishedHopperVerdict) {
  const std::vector<CsvRow> rows = table("hopper/published.csv");
  ASSERT_FALSE(rows.empty());
  for (const CsvRow& row : rows) {
    EXPECT_EQ(Verdicts{load("hopper/" + row.at("file"))}.target_allowed(), row.at("published_allowed") == "yes")
        << row.at("file");
  }
}

}  // namespace
}  // namespace dogcat::model
