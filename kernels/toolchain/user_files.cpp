#include "kernels/toolchain/user_files.hpp"

#include "kernels/toolchain/search.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

constexpr std::size_t most_user_files = 20'000;

const std::string* overlaid(const std::filesystem::path& path, const CppOptions& options) {
  for (const auto& [name, text] : options.overlay) {
    if (whole_path(name) == whole_path(path)) return &text;
  }
  return nullptr;
}

class IncludeScan {
 public:
  IncludeScan(std::filesystem::path folder, const CppOptions& options) : folder_{std::move(folder)}, options_{options} {
    search_path_.assign(options.include_dirs.begin(), options.include_dirs.end());
    for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
      for (const std::filesystem::path& more : path_list(variable)) search_path_.push_back(more);
    }
  }

  UserFiles run(const std::string& source) {
    scan(source, folder_);
    while (!unread_.empty()) {
      const std::filesystem::path path = std::move(unread_.back());
      unread_.pop_back();
      if (files_.texts.size() > most_user_files) throw InputError{"the source includes more than 20,000 files"};
      const std::string& text = files_.texts[path] = read_source(path, options_);
      std::error_code ignored;
      files_.differ_from_disk |=
          overlaid(path, options_) != nullptr || std::filesystem::file_size(path, ignored) != text.size();
      scan(text, path.parent_path());
    }
    return std::move(files_);
  }

 private:
  void scan(std::string_view text, const std::filesystem::path& beside) {
    for (std::size_t hash = text.find('#'); hash != std::string_view::npos; hash = text.find('#', hash + 1)) {
      std::string_view line = trim(text.substr(hash + 1, text.find('\n', hash) - hash - 1));
      if (!line.starts_with("include")) continue;
      line = trim(line.substr(line.starts_with("include_next") ? 12 : 7));
      const std::size_t close = line.find_first_of("\">", 1);
      if (close != std::string_view::npos && (line[0] == '"' || line[0] == '<')) {
        look_for(line.substr(1, close - 1), line[0] == '"' ? Paths{beside, folder_} : Paths{});
      } else if (const std::size_t start = text.rfind('\n', hash) + 1; trim(text.substr(start, hash - start)).empty()) {
        files_.complete = false;
      }
    }
  }

  // Takes every file of that name, since the compilers differ in which they would.
  void look_for(const std::filesystem::path& name, Paths places) {
    places.insert(places.end(), search_path_.begin(), search_path_.end());
    for (const std::filesystem::path& place : places) {
      std::error_code error;
      if ((place.empty() && name.is_relative()) || !std::filesystem::is_regular_file(place / name, error)) continue;
      std::filesystem::path path = whole_path(place / name);
      // ".." after a symbolic link leads elsewhere than it seems to.
      if (!std::filesystem::equivalent(path, place / name, error))
        path = std::filesystem::canonical(place / name, error);
      if (files_.texts.emplace(path, "").second) unread_.push_back(std::move(path));
    }
  }

  std::filesystem::path folder_;
  const CppOptions& options_;
  Paths search_path_;
  Paths unread_;
  UserFiles files_;
};

}  // namespace

std::filesystem::path whole_path(const std::filesystem::path& path) {
  return std::filesystem::absolute(path.empty() ? "." : path).lexically_normal();
}

std::string read_source(const std::filesystem::path& path, const CppOptions& options) {
  if (const std::string* text = overlaid(path, options)) return *text;
  const std::string bytes = read_file(path, most_source_bytes);
  try {
    return decode_text(bytes);
  } catch (const InputError& error) {
    throw InputError{path.string() + ": " + error.what(), error.hint()};
  }
}

UserFiles find_user_files(const std::string& source, const std::filesystem::path& folder, const CppOptions& options) {
  return IncludeScan{folder, options}.run(source);
}

}  // namespace dogcat
