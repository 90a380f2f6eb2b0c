#include "harness/cli/device_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "harness/gpu/driver.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

bool has_gpu() {
  try {
    return gpu_count() > 0;
  } catch (const RunError&) {
    return false;
  }
}

}  // namespace

Option device_option() {
  return {.name = "--device",
          .value_name = "N|cpu|auto",
          .help = "GPU N (default 0), the CPU, or GPU 0 if there is one and else the CPU"};
}

std::optional<int> parse_ordinal(const std::string& text) {
  int ordinal = 0;
  const char* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, ordinal);
  if (parsed.ec != std::errc{} || parsed.ptr != end || text.starts_with('-')) return std::nullopt;
  return ordinal;
}

DeviceChoice parse_device_choice(const Option& option, const std::string& text) {
  using enum DeviceChoice::Kind;
  const auto takes = [&](const std::string& word) { return option.value_name.find('|' + word) != std::string::npos; };
  std::vector<std::string> words;
  for (const auto& [word, kind] : {std::pair{"all", all}, {"cpu", cpu}, {"auto", automatic}}) {
    if (!takes(word)) continue;
    if (text == word) return {.kind = kind};
    words.push_back(fmt::format("'{}'", word));
  }
  DeviceChoice choice;
  for (const std::string_view item : takes("all") ? split(text, ',') : std::vector<std::string_view>{text}) {
    const std::optional<int> ordinal = parse_ordinal(std::string{item});
    if (!ordinal) {
      throw InputError{fmt::format("--device cannot be '{}'", text),
                       fmt::format("give {} from 'dogcat devices'; or {}{}{}",
                                   takes("all") ? "GPU numbers, such as 0 or 0,2," : "a GPU's number",
                                   join(std::span{words}.first(words.size() - 1), ", "), words.size() > 1 ? " or " : "",
                                   words.back())};
    }
    if (std::ranges::count(choice.ordinals, *ordinal) > 0) {
      throw InputError{fmt::format("--device names GPU {} twice", item)};
    }
    choice.ordinals.push_back(*ordinal);
  }
  return choice;
}

std::optional<int> chosen_gpu(const Arguments& arguments) {
  const DeviceChoice choice = parse_device_choice(device_option(), arguments.one("--device").value_or("0"));
  if (choice.kind == DeviceChoice::Kind::numbered) return choice.ordinals.front();
  return choice.kind == DeviceChoice::Kind::automatic && has_gpu() ? std::optional{0} : std::nullopt;
}

}  // namespace dogcat
