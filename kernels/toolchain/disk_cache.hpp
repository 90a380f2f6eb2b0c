// disk_cache.hpp: compiler output kept between runs. Any number of threads and processes may share one folder.
// Nothing here fails: a damaged entry is a miss, and a folder that cannot be used or trusted holds nothing.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "litmus/ir/value.hpp"

namespace dogcat {

// 128-bit FNV-1a over a list of strings. It guards against accidents; the folder's permissions keep other users out.
class Digest {
 public:
  Digest& add(std::string_view part);
  // Stands for a program's exact build, which its version number does not tell.
  Digest& add_file_identity(const std::filesystem::path& file);
  [[nodiscard]] std::string hex() const;

 private:
  Value state_ = Value{0x6c62272e07bb0142} << 64 | 0x62b821756295c58d;
};

class DiskCache {
 public:
  using Entry = std::vector<std::string>;

  // Creates `folder` for its owner alone. Past `max_bytes`, the entries that were used longest ago go.
  DiskCache(std::filesystem::path folder, std::uintmax_t max_bytes);

  [[nodiscard]] std::optional<Entry> find(const Digest& key) const;
  [[nodiscard]] bool holds(const Digest& key) const;  // without reading it, so find() may yet miss
  void store(const Digest& key, const Entry& entry);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const std::string& problem() const { return problem_; }  // why it is off; empty if it is on

 private:
  void trim() const;

  std::filesystem::path folder_;
  std::uintmax_t max_bytes_;
  std::string problem_;
  std::atomic<std::uintmax_t> bytes_since_trim_;
};

// In DOGCAT_CACHE_DIR, or else XDG_CACHE_HOME, ~/.cache or the temporary folder, whichever works first.
[[nodiscard]] DiskCache& kernel_cache();

}  // namespace dogcat
