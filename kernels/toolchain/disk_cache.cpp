#include "kernels/toolchain/disk_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "kernels/toolchain/search.hpp"
#include "litmus/support/descriptor.hpp"
#include "litmus/support/hash.hpp"

namespace dogcat {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t default_max_bytes = std::uintmax_t{1} << 30;
constexpr std::uintmax_t trims_per_fill = 8;
constexpr std::size_t digest_digits = 32;
constexpr std::string_view entry_prefix = "kernel-";

// Cached code gets run, so a folder that someone else could write to is not used.
std::string prepare_folder(const fs::path& folder) {
  std::error_code ignored;
  fs::create_directories(folder.parent_path(), ignored);
  if (mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) return std::generic_category().message(errno);
  struct stat status{};
  if (lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) return "it is not a folder";
  if (status.st_uid != geteuid()) return "it belongs to another user";
  if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0) return "other users can write to it";
  if (access(folder.c_str(), R_OK | W_OK | X_OK) != 0) return std::generic_category().message(errno);
  return {};
}

// It covers the key too, so that an entry under the wrong name is a miss. std::hash is faster than a Digest.
std::string checksum(Digest key, std::string_view body) {
  return key.add(std::to_string(std::hash<std::string_view>{}(body))).hex();
}

std::string encode(const Digest& key, const DiskCache::Entry& entry) {
  std::string body;
  for (const std::string& part : entry) {
    const std::uint64_t size = part.size();
    body.append(reinterpret_cast<const char*>(&size), sizeof size).append(part);
  }
  return checksum(key, body) + body;
}

std::optional<DiskCache::Entry> decode(const Digest& key, std::string_view bytes) {
  if (bytes.size() < digest_digits) return std::nullopt;
  std::string_view body = bytes.substr(digest_digits);
  if (!bytes.starts_with(checksum(key, body))) return std::nullopt;
  DiskCache::Entry entry;
  for (std::uint64_t size = 0; body.size() >= sizeof size; body.remove_prefix(sizeof size + entry.back().size())) {
    std::memcpy(&size, body.data(), sizeof size);
    entry.emplace_back(body.substr(sizeof size, size));
  }
  return entry;
}

// Builds whose checksums differ use other names, or holds() would promise entries that find() rejects.
fs::path entry_path(const fs::path& folder, const Digest& key) {
  return folder / (std::string{entry_prefix} + checksum(key, {}));
}

Paths candidate_folders() {
  if (const auto chosen = environment_variable("DOGCAT_CACHE_DIR")) return {fs::path{*chosen} / "kernels"};
  Paths folders;
  if (const auto xdg = environment_variable("XDG_CACHE_HOME")) folders.push_back(fs::path{*xdg} / "dogcat/kernels");
  if (const auto home = environment_variable("HOME")) folders.push_back(fs::path{*home} / ".cache/dogcat/kernels");
  folders.push_back(fs::path{environment_variable("TMPDIR").value_or("/tmp")} /
                    ("dogcat-kernels-" + std::to_string(geteuid())));
  return folders;
}

std::unique_ptr<DiskCache> first_usable_cache() {
  std::unique_ptr<DiskCache> cache;
  for (const fs::path& folder : candidate_folders()) {
    cache = std::make_unique<DiskCache>(folder, default_max_bytes);
    if (cache->problem().empty()) break;
  }
  return cache;
}

}  // namespace

Digest& Digest::add(std::string_view part) {
  constexpr Value prime = Value{1} << 88 | 0x13b;
  // The length keeps ("ab", "c") apart from ("a", "bc").
  state_ = fnv1a(part, fnv1a(std::to_string(part.size()) + ":", state_, prime), prime);
  return *this;
}

Digest& Digest::add_file_identity(const fs::path& file) {
  struct stat status{};
  static_cast<void>(stat(file.c_str(), &status));
  return add(file.string()).add(std::to_string(status.st_size)).add(std::to_string(status.st_mtime));
}

std::string Digest::hex() const {
  std::string digits;
  for (int shift = 124; shift >= 0; shift -= 4) digits += "0123456789abcdef"[static_cast<int>(state_ >> shift) & 15];
  return digits;
}

// The first store trims, since the folder's size is unknown until then.
DiskCache::DiskCache(fs::path folder, std::uintmax_t max_bytes)
    : folder_{std::move(folder)},
      max_bytes_{max_bytes},
      problem_{prepare_folder(folder_)},
      bytes_since_trim_{max_bytes} {}

std::optional<DiskCache::Entry> DiskCache::find(const Digest& key) const {
  if (!problem_.empty()) return std::nullopt;
  const fs::path path = entry_path(folder_, key);
  const Descriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
  if (!file) return std::nullopt;
  auto entry = decode(key, file.read_all());
  if (entry) futimens(file.get(), nullptr);  // marks it as used
  return entry;
}

bool DiskCache::holds(const Digest& key) const {
  return problem_.empty() && access(entry_path(folder_, key).c_str(), F_OK) == 0;
}

void DiskCache::store(const Digest& key, const Entry& entry) {
  if (!problem_.empty()) return;
  const fs::path path = entry_path(folder_, key);
  const std::string bytes = encode(key, entry);
  std::string temporary = path.string() + ".XXXXXX";
  const Descriptor file{mkostemp(temporary.data(), O_CLOEXEC)};
  if (!file) return;
  // No fsync: an entry torn by a crash fails its checksum, and is written again.
  if (!file.write_all(bytes) || rename(temporary.c_str(), path.c_str()) != 0) unlink(temporary.c_str());
  if (bytes_since_trim_.fetch_add(bytes.size()) + bytes.size() < max_bytes_ / trims_per_fill) return;
  bytes_since_trim_ = 0;
  trim();
}

void DiskCache::trim() const {
  struct File {
    std::pair<std::int64_t, std::int64_t> used;
    std::uintmax_t bytes;
    fs::path path;
  };
  std::vector<File> files;
  for (const fs::path& path : entries_starting_with(folder_, entry_prefix)) {
    struct stat status{};
    if (lstat(path.c_str(), &status) != 0) continue;
    files.push_back(
        {{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, static_cast<std::uintmax_t>(status.st_size), path});
  }
  std::sort(files.begin(), files.end(), [](const File& left, const File& right) { return left.used > right.used; });
  std::uintmax_t total = 0;
  for (const File& file : files) {
    total += file.bytes;
    // Leaves room for what is stored before the next trim.
    if (total > max_bytes_ - max_bytes_ / trims_per_fill) unlink(file.path.c_str());
  }
}

DiskCache& kernel_cache() {
  static const std::unique_ptr<DiskCache> cache = first_usable_cache();
  return *cache;
}

}  // namespace dogcat
