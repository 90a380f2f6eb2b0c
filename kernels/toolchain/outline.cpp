#include "kernels/toolchain/outline.hpp"

#include <algorithm>
#include <array>

namespace dogcat {
namespace {

// No path has two slashes in a row, so no file name in the PTX looks like this.
constexpr std::string_view blank_opens = "/* //blank ";
constexpr std::string_view blank_closes = "*/";

std::size_t end_of_mnemonic(std::string_view text, std::size_t start) {
  return std::min(text.find_first_of(" ;\"", start), text.size());
}

bool names_access_or_fence(std::string_view word) {
  constexpr std::array<std::string_view, 5> starts{"ld.", "st.", "atom.", "red.", "fence."};
  return std::ranges::any_of(starts, [&](std::string_view start) { return word.starts_with(start); });
}

}  // namespace

Outline::Outline(std::string_view source) {
  constexpr std::string_view opening = "asm volatile(\"";
  std::size_t copied = 0;
  for (std::size_t at = source.find(opening); at != std::string_view::npos; at = source.find(opening, at)) {
    at += opening.size();
    for (const std::size_t end = std::min(source.find('"', at), source.size()); at < end;) {
      const std::string_view word = source.substr(at, end_of_mnemonic(source, at) - at);
      if (names_access_or_fence(word)) {
        std::string piece{source.substr(copied, at - copied)};
        piece.append(blank_opens).append(std::to_string(mnemonics_.size())).append(blank_closes);
        text_ += piece;
        marked_source_.append(piece).append(word);
        mnemonics_.emplace_back(word);
        copied = at + word.size();
      }
      at += word.size() + 1;
    }
  }
  text_ += source.substr(copied);
  marked_source_ += source.substr(copied);
}

std::string Outline::fill(std::string_view marked_ptx) const {
  std::string ptx;
  std::size_t copied = 0;
  for (std::size_t at = marked_ptx.find(blank_opens); at != std::string_view::npos;
       at = marked_ptx.find(blank_opens, copied)) {
    const std::size_t number = at + blank_opens.size();
    const std::size_t close = marked_ptx.find(blank_closes, number);
    ptx += marked_ptx.substr(copied, at - copied);
    ptx += mnemonics_.at(std::stoul(std::string{marked_ptx.substr(number, close - number)}));
    copied = end_of_mnemonic(marked_ptx, close);
  }
  return ptx.append(marked_ptx.substr(copied));
}

}  // namespace dogcat
