#include "kernels/toolchain/disk_cache.hpp"

#include <gmock/gmock.h>

#include <fstream>
#include <thread>

#include "kernels/toolchain/search.hpp"

namespace dogcat {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

class DiskCacheTest : public ::testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = ::testing::TempDir() + "dogcat-cache-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    scratch = pattern;
    folder = scratch / "made" / "on demand";
  }
  void TearDown() override { fs::remove_all(scratch); }
  [[nodiscard]] Paths files() const { return entries_starting_with(folder, ""); }
  static Digest key(int number) { return Digest{}.add(std::to_string(number)); }

  fs::path scratch;
  fs::path folder;
  const DiskCache::Entry entry{std::string{"cu\0bin", 6}, "", "ptx"};
};

TEST_F(DiskCacheTest, AnotherProcessFindsAnEntryByItsKeyAlone) {
  DiskCache{folder, 1000}.store(key(1), entry);
  const DiskCache later{folder, 1000};
  EXPECT_EQ(later.find(key(1)), entry);
  EXPECT_EQ(later.find(key(2)), std::nullopt);
  EXPECT_NE(Digest{}.add("ab").add("c").hex(), Digest{}.add("a").add("bc").hex());
}

TEST_F(DiskCacheTest, OnlyItsOwnerHasAccess) {
  DiskCache{folder, 1000}.store(key(1), entry);
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(files().at(0)).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(DiskCacheTest, AnyDamageIsAMissThatTheNextStoreHeals) {
  DiskCache cache{folder, 1000};
  cache.store(key(1), entry);
  const fs::path file = files().at(0);
  for (std::uintmax_t place = 0, size = fs::file_size(file); place < size; ++place) {
    std::fstream{file}.seekp(static_cast<std::streamoff>(place)).put('\xff');
    EXPECT_EQ(cache.find(key(1)), std::nullopt) << "overwritten at " << place;
    fs::resize_file(file, place);
    EXPECT_EQ(cache.find(key(1)), std::nullopt) << "cut off at " << place;
    cache.store(key(1), entry);
    EXPECT_EQ(cache.find(key(1)), entry);
  }
}

TEST_F(DiskCacheTest, AnEntryUnderAnotherKeysNameIsAMiss) {
  DiskCache cache{folder, 1000};
  cache.store(key(2), entry);
  const fs::path second_name = files().at(0);
  fs::remove(second_name);
  cache.store(key(1), entry);
  fs::rename(files().at(0), second_name);
  EXPECT_EQ(cache.find(key(2)), std::nullopt);
}

TEST_F(DiskCacheTest, DoesNotClaimToHoldAnEntryWithTheOlderChecksum) {
  const DiskCache cache{folder, 1000};
  std::ofstream{folder / ("kernel-" + key(1).hex())} << key(1).add("").hex();
  EXPECT_FALSE(cache.holds(key(1)));
}

TEST_F(DiskCacheTest, ConcurrentWritersLeaveOneWholeEntry) {
  std::vector<std::jthread> writers;
  for (const char letter : {'a', 'b', 'c', 'd'}) {
    writers.emplace_back([this, letter] {
      DiskCache cache{folder, 1 << 30};
      for (int turn = 0; turn < 30; ++turn) {
        cache.store(key(1), {std::string(20000, letter)});
        const std::string found = cache.find(key(1)).value_or(DiskCache::Entry{"?"}).at(0);
        EXPECT_EQ(found, std::string(20000, found.front()));
      }
    });
  }
  writers.clear();
  EXPECT_EQ(files().size(), 1);
}

TEST_F(DiskCacheTest, StaysWithinItsSizeAndKeepsWhatIsInUse) {
  constexpr std::uintmax_t limit = 20000;
  DiskCache cache{folder, limit};
  std::ofstream{folder / "not ours"} << "kept";
  for (int number = 0; number < 100; ++number) {
    for (const fs::path& file : files()) fs::last_write_time(file, fs::last_write_time(file) - std::chrono::seconds{1});
    cache.store(key(number), {std::string(1000, 'x')});
    EXPECT_TRUE(cache.find(key(0)));
    EXPECT_LE((files().size() - 1) * 1000, limit);
  }
  EXPECT_FALSE(cache.find(key(1)));
  EXPECT_TRUE(fs::exists(folder / "not ours"));
}

TEST_F(DiskCacheTest, IsOffWhereItCannotBeUsedOrTrusted) {
  DiskCache{folder, 1000}.store(key(1), entry);
  fs::permissions(folder, fs::perms::others_write, fs::perm_options::add);
  std::ofstream{scratch / "file"} << "in the way";
  const std::vector<std::pair<fs::path, const char*>> rows{
      {folder, "other users can write"}, {scratch / "file", "not a folder"}, {scratch / "file" / "below", "Not a dir"}};
  for (const auto& [place, problem] : rows) {
    DiskCache cache{place, 1000};
    EXPECT_THAT(cache.problem(), HasSubstr(problem));
    cache.store(key(1), entry);
    EXPECT_EQ(cache.find(key(1)), std::nullopt) << place;
  }
}

}  // namespace
}  // namespace dogcat
