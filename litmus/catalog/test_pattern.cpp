#include "litmus/catalog/test_pattern.hpp"

#include <fnmatch.h>

#include <filesystem>

#include "litmus/catalog/catalog.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

namespace fs = std::filesystem;

std::string relative_path(const std::string& path) {
  std::string relative = fs::absolute(path).lexically_normal().lexically_relative(fs::current_path()).string();
  if (relative.ends_with('/')) relative.pop_back();
  return relative;
}

// A name may itself hold brackets.
bool fits(const std::string& pattern, const std::string& text, int flags = 0) {
  return pattern == text || fnmatch(pattern.c_str(), text.c_str(), flags) == 0;
}

}  // namespace

TestPattern::TestPattern(std::string text) : text_{std::move(text)} {
  // Otherwise `t*` would take every test under tests/.
  std::error_code ignored;
  if (text_.find('/') != std::string::npos || lower_case(text_).ends_with(".litmus") ||
      fs::is_directory(text_, ignored)) {
    path_ = relative_path(text_);
  }
  for (const Family& family : catalog()) {
    const bool named = text_ == family.name() || family.suite() + '/' + text_ == family.name();
    if (!named && text_ != "core") continue;
    for (const Member& member : family.all_members()) {
      if (named || family.in_core(member)) members_.insert(family.name_of(member));
    }
  }
}

bool TestPattern::matches(const std::string& name, const std::string& file) const {
  if (fits(text_, name)) return true;
  if (!file.empty()) return matches_file(file);
  const std::size_t slash = name.find('/');
  return text_ == name.substr(0, slash) || fits(text_, name.substr(slash + 1)) || members_.contains(name);
}

bool TestPattern::matches_file(const std::string& file) const {
  if (path_.empty()) return false;
  if (text_.find('/') == std::string::npos && fits(text_, fs::path{file}.filename())) return true;
  return fits(path_, relative_path(file), FNM_LEADING_DIR);
}

}  // namespace dogcat
