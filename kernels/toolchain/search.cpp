#include "kernels/toolchain/search.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <sstream>

namespace dogcat {
namespace {

namespace fs = std::filesystem;

bool present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

void append(Paths& to, const Paths& more) {
  for (const fs::path& path : more) {
    if (std::find(to.begin(), to.end(), path) == to.end()) to.push_back(path);
  }
}

// A prefix, conda's targets/<platform> inside it, and the pip wheels of any Python installed there.
Paths roots_under(const fs::path& prefix) {
  Paths roots{prefix};
  append(roots, entries_starting_with(prefix / "targets", ""));
  for (const fs::path& python : entries_starting_with(prefix / "lib", "python3")) {
    for (const char* packages : {"site-packages", "dist-packages"}) {
      append(roots, entries_starting_with(python / packages / "nvidia", "cu"));
    }
  }
  return roots;
}

// The program is <prefix>/bin/dogcat. That may be a conda environment which nobody has activated, or a build folder in
// a checkout, whose .tools is where scripts/ installs what is missing.
Paths prefixes_beside_program() {
  std::error_code error;
  const fs::path prefix = fs::read_symlink("/proc/self/exe", error).parent_path().parent_path();
  if (error) return {};
  return {present(prefix / "conda-meta") ? prefix : prefix.parent_path() / ".tools"};
}

Paths installation_roots() {
  Paths prefixes;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const auto value = environment_variable(variable)) append(prefixes, {*value});
  }
  append(prefixes, prefixes_beside_program());
  for (const fs::path& folder : path_list("PATH")) {
    if (present(folder / "nvcc")) append(prefixes, {(folder / "..").lexically_normal()});
  }
  append(prefixes, {"/usr/local/cuda", "/opt/cuda"});
  append(prefixes, entries_starting_with("/usr/local", "cuda-"));
  if (const auto home = environment_variable("HOME")) append(prefixes, {fs::path{*home} / ".local"});
  append(prefixes, {"/usr/local", "/usr"});

  Paths roots;
  for (const fs::path& prefix : prefixes) {
    if (!prefix.empty() && present(prefix)) append(roots, roots_under(prefix));
  }
  return roots;
}

constexpr std::array nvrtc_names{"libnvrtc.so.13", "libnvrtc.so.12"};

Paths nvrtcs_in(Paths folders, const Paths& roots) {
  for (const fs::path& root : roots) append(folders, {root / "lib64", root / "lib"});
  Paths libraries;
  for (const fs::path& folder : folders) {
    for (const char* name : nvrtc_names) {
      if (present(folder / name)) libraries.push_back(folder / name);
    }
  }
  return libraries;
}

}  // namespace

Paths path_list(const char* variable) {
  Paths folders;
  std::istringstream list{environment_variable(variable).value_or("")};
  for (std::string folder; std::getline(list, folder, ':');) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

Paths entries_starting_with(const fs::path& folder, std::string_view prefix) {
  Paths entries;
  std::error_code error;
  for (fs::directory_iterator entry{folder, error}; !error && entry != fs::directory_iterator{};
       entry.increment(error)) {
    if (entry->path().filename().string().starts_with(prefix)) entries.push_back(entry->path());
  }
  std::sort(entries.begin(), entries.end(),
            [](const fs::path& left, const fs::path& right) { return strverscmp(left.c_str(), right.c_str()) > 0; });
  return entries;
}

Paths nvrtc_candidates() {
  Paths candidates = nvrtcs_in(path_list("LD_LIBRARY_PATH"), installation_roots());
  candidates.insert(candidates.end(), nvrtc_names.begin(), nvrtc_names.end());  // wherever else the loader knows of one
  return candidates;
}

std::optional<fs::path> nvrtc_under(const fs::path& folder) {
  const Paths libraries = nvrtcs_in({folder}, roots_under(folder));
  return libraries.empty() ? std::nullopt : std::optional{libraries.front()};
}

Paths cuda_include_dirs(const fs::path& nvrtc) {
  const fs::path root = nvrtc.parent_path().parent_path();
  // CUDA 12's wheels keep each component in a folder of its own; Debian keeps libraries one level deeper than usual.
  Paths homes{root, root.parent_path() / "cuda_cccl", root.parent_path() / "cuda_runtime"};
  append(homes, entries_starting_with(root / "targets", ""));
  if (root.filename() == "lib") homes.push_back(root.parent_path());

  Paths folders;
  const auto add_first_holding = [&](const Paths& places, const char* header) {
    for (const fs::path& place : places) {
      for (const fs::path& folder : {place / "include" / "cccl", place / "include"}) {
        if (!present(folder / header)) continue;
        append(folders, {folder});
        return true;
      }
    }
    return false;
  };
  for (const char* header : {"cuda/atomic", "cuda_runtime.h"}) {
    if (!add_first_holding(homes, header)) add_first_holding(installation_roots(), header);
  }
  return folders;
}

Paths cuda_programs(std::string_view name) {
  Paths folders = path_list("PATH");
  for (const fs::path& root : installation_roots()) folders.push_back(root / "bin");
  Paths programs;
  for (const fs::path& folder : folders) {
    const auto is_same = [&](const fs::path& known) {
      std::error_code ignored;
      return fs::equivalent(known, folder / name, ignored);
    };
    if (access((folder / name).c_str(), X_OK) == 0 && std::ranges::none_of(programs, is_same))
      programs.push_back(folder / name);
  }
  return programs;
}

}  // namespace dogcat
