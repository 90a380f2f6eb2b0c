#include "results/output_file.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

namespace fs = std::filesystem;

class OutputFile : public ::testing::Test {
 protected:
  OutputFile() { fs::create_directories(folder); }
  ~OutputFile() override { fs::remove_all(folder); }
  [[nodiscard]] std::string content() const { return read_file(file, 100); }
  [[nodiscard]] auto entries() const { return std::distance(fs::directory_iterator{folder}, {}); }

  fs::path folder = fs::path{::testing::TempDir()} / ("dogcat-output-" + std::to_string(::getpid()));
  fs::path file = folder / "résumé 1.json";
};

TEST_F(OutputFile, ReplacingKeepsPermissionsAndLeavesNothingElse) {
  write_file_atomically(file, "old and longer");
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  require_writable(file);
  write_file_atomically(file, "new");
  EXPECT_EQ(content(), "new");
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(entries(), 1);
}

TEST_F(OutputFile, AWriteThatRunsOutOfRoomLeavesTheOldFileWhole) {
  write_file_atomically(file, "old");
  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{.rlim_cur = 10, .rlim_max = usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &tight);
  EXPECT_THROW(write_file_atomically(file, std::string(1000, 'x')), RunError);
  ::setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(content(), "old");
  EXPECT_EQ(entries(), 1);
}

TEST_F(OutputFile, ALinkStaysALink) {
  fs::create_symlink(file.filename(), folder / "latest");
  write_file_atomically(folder / "latest", "through the link");
  EXPECT_TRUE(fs::is_symlink(folder / "latest"));
  EXPECT_EQ(content(), "through the link");
}

TEST_F(OutputFile, APipeIsWrittenInPlace) {
  ASSERT_EQ(::mkfifo(file.c_str(), 0600), 0);
  const int reader = ::open(file.c_str(), O_RDONLY | O_NONBLOCK);
  write_file_atomically(file, "abc");
  std::string received(3, ' ');
  EXPECT_EQ(::read(reader, received.data(), received.size()), 3);
  ::close(reader);
  EXPECT_EQ(received, "abc");
  EXPECT_TRUE(fs::is_fifo(file) && is_stream(file));
}

TEST_F(OutputFile, AnOpenDescriptorIsAppendedTo) {
  write_file_atomically(file, "log: ");
  const int descriptor = ::open(file.c_str(), O_WRONLY | O_APPEND);
  write_file_atomically("/dev/fd/" + std::to_string(descriptor), "more");
  ::close(descriptor);
  EXPECT_EQ(content(), "log: more");
}

TEST_F(OutputFile, HopelessPathsAreFoundBeforehand) {
  fs::create_symlink("loop", folder / "loop");
  write_file_atomically(file, "");
  for (const fs::path& path : {folder, folder / "absent/r.json", folder / "absent/", file / "r.json", folder / "loop",
                               folder / std::string(300, 'n'), fs::path{}}) {
    EXPECT_THROW(require_writable(path), InputError) << path;
  }
  require_writable(folder / "fresh.json");
  EXPECT_EQ(entries(), 2);
}

}  // namespace
}  // namespace dogcat
