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

// What stands in the quotes or angle brackets that `text` begins with, if it does.
std::string_view header_name(std::string_view text) {
  if (!text.starts_with('"') && !text.starts_with('<')) return {};
  const std::size_t close = text.find(text[0] == '<' ? '>' : '"', 1);
  return close == std::string_view::npos ? "" : text.substr(1, close - 1);
}

class IncludeScan {
 public:
  IncludeScan(std::filesystem::path folder, const CppOptions& options, CpathFolders cpath)
      : folder_{std::move(folder)}, options_{options} {
    search_path_.assign(options.include_dirs.begin(), options.include_dirs.end());
    if (cpath == CpathFolders::ignored) return;
    for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
      for (const std::filesystem::path& more : path_list(variable)) search_path_.push_back(more);
    }
  }

  UserFiles run(const std::string& source) {
    for (const std::string& define : options_.defines) note_macro(define, folder_);
    scan(source, folder_);
    while (has_unread()) {
      const std::filesystem::path path = std::move(unread_.back());
      unread_.pop_back();
      if (files_.texts.size() > most_user_files) throw InputError{"the source includes more than 20,000 files"};
      const std::string& text = files_.texts[path] = read_source(path, options_);
      files_.order.push_back(path);
      std::error_code ignored;
      files_.differ_from_disk |=
          overlaid(path, options_) != nullptr || std::filesystem::file_size(path, ignored) != text.size();
      scan(text, path.parent_path());
    }
    return std::move(files_);
  }

 private:
  [[nodiscard]] bool has_unread() {
    if (unread_.empty() && !files_.complete) {
      for (const auto& [name, beside] : std::exchange(named_by_macros_, {})) look_for(name, {beside, folder_});
    }
    return !unread_.empty();
  }

  void note_macro(std::string_view definition, const std::filesystem::path& beside) {
    const std::size_t open = definition.find_first_of("\"<");
    if (open != std::string_view::npos) named_by_macros_.emplace_back(header_name(definition.substr(open)), beside);
  }

  void scan(std::string_view text, const std::filesystem::path& beside) {
    for (std::size_t hash = text.find('#'); hash != std::string_view::npos; hash = text.find('#', hash + 1)) {
      std::string_view line = trim(text.substr(hash + 1, text.find('\n', hash) - hash - 1));
      if (line.starts_with("define")) note_macro(line, beside);
      if (!line.starts_with("include")) continue;
      line = trim(line.substr(line.starts_with("include_next") ? 12 : 7));
      if (const std::string_view name = header_name(line); !name.empty()) {
        look_for(name, line[0] == '"' ? Paths{beside, folder_} : Paths{});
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
  std::vector<std::pair<std::string, std::filesystem::path>> named_by_macros_;  // and the folder of the macro's file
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

UserFiles find_user_files(const std::string& source, const std::filesystem::path& folder, const CppOptions& options,
                          CpathFolders cpath) {
  return IncludeScan{folder, options, cpath}.run(source);
}

}  // namespace dogcat
