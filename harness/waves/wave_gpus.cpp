#include "harness/waves/wave_gpus.hpp"

#include <fmt/format.h>

#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

// Empty if nothing. Without native atomics, CUDA does not promise that one on a peer's memory is atomic.
std::string what_keeps_apart(int one, int other) {
  const std::string pair = fmt::format("GPUs {} and {}", one, other);
  if (gpu_properties(one).arch != gpu_properties(other).arch) return pair + " differ in their architecture";
  const PeerLink link = std::min(peer_link(one, other), peer_link(other, one));
  if (link == PeerLink::none) return pair + " have no peer access to each other";
  return link == PeerLink::access ? "the link between " + pair + " has no native atomics" : "";
}

}  // namespace

CompiledKernel compile_between_waves(int arch) {
  return compile_kernel({.source = "#include \"between_waves.cu\"\n", .arch = arch});
}

std::vector<int> WaveGpus::choose(int count) const {
  const int home = home_.properties().ordinal;
  std::vector<int> chosen(folds_ ? count : 1, home);
  std::string reason;
  const int visible = gpu_count();
  for (int step = 1; step < visible && std::ssize(chosen) < count; ++step) {
    const int candidate = (home + step) % visible;
    std::string obstacle;
    for (std::size_t index = 0; index < chosen.size() && obstacle.empty(); ++index) {
      obstacle = what_keeps_apart(chosen[index], candidate);
    }
    if (obstacle.empty()) chosen.push_back(candidate);
    if (reason.empty()) reason = obstacle;
  }
  if (std::ssize(chosen) == count) return chosen;
  if (visible < count) reason = fmt::format("this machine shows {}", visible);
  throw Unsupported{fmt::format("it needs {} GPUs, and {}; --fold-gpus runs it on one", count, reason)};
}

std::vector<WaveSpace*> WaveGpus::open(int count) {
  const std::vector<int> ordinals = choose(count);
  std::vector<WaveSpace*> opened;
  opened.reserve(ordinals.size());
  for (const int ordinal : ordinals) {
    if (opened.size() == spaces_.size()) {
      // The new context takes the place of this one, until the visit ends.
      const GpuContext::Visit there = home_.visit();
      const GpuContext context{ordinal};
      for (const WaveSpace* earlier : opened) {
        if (earlier->context.properties().ordinal == ordinal) continue;
        context.reach(earlier->context);
        earlier->context.reach(context);
      }
      spaces_.emplace_back(context, compile_between_waves(arch()).cubin);
    }
    opened.push_back(&spaces_[opened.size()]);
  }
  return opened;
}

}  // namespace dogcat
