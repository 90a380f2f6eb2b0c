#include "litmus/ptx/source_lines.hpp"

#include <algorithm>

#include "litmus/support/limits.hpp"

namespace dogcat::ptx {
namespace {

bool is_library_file(std::string_view path, const std::vector<std::string>& folders) {
  constexpr auto roots = std::to_array<std::string_view>({"/usr/include/", "/usr/lib/", "/usr/local/cuda", "__nv_"});
  constexpr auto parts =
      std::to_array<std::string_view>({"-linux/include/", "/include/crt/", "/include/c++/", "/lib/clang/",
                                       "/site-packages/triton/", "/dist-packages/triton/"});
  const auto holds = [&](std::string_view folder) {
    return !folder.empty() && path.starts_with(folder) &&
           (folder.ends_with('/') || path.substr(folder.size()).starts_with('/'));
  };
  return std::ranges::any_of(roots, [&](std::string_view root) { return path.starts_with(root); }) ||
         std::ranges::any_of(parts, [&](std::string_view part) { return path.find(part) != syntax::none; }) ||
         std::ranges::any_of(folders, holds);
}

}  // namespace

SourceLines::Stack SourceLines::on_top_of(const Stack& callers, const Place& place) const {
  const auto file = outline_.files.find(place[0]);
  // Line 0 marks code that the compiler made up, or merged from several lines.
  if (file == outline_.files.end() || place[1] == 0 || callers.depth >= limits::ptx_call_depth) return callers;
  const bool in_library = is_library_file(file->second, request_.library_folders);
  return {std::make_shared<SourceLine>(SourceLine{file->second, place[1], place[2], in_library, callers.top}),
          callers.depth + 1};
}

void SourceLines::follow(const LineMark& mark) {
  Stack callers;
  if (mark.inlined_at) {
    // It names only the nearest call, whose own callers an earlier `.loc` gave.
    const auto known = latest_.find(*mark.inlined_at);
    callers = known != latest_.end() ? known->second : on_top_of({}, *mark.inlined_at);
  }
  const Stack& stack = latest_[mark.place] = on_top_of(callers, mark.place);
  if (stack.top) current_ = stack.top;
}

}  // namespace dogcat::ptx
