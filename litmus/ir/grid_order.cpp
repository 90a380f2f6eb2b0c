#include "litmus/ir/grid_order.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace dogcat {
namespace {

std::map<std::pair<int, int>, Submission> named_grids(const Test& test) {
  std::map<std::pair<int, int>, Submission> grids;
  for (const Thread& thread : test.threads) {
    if (thread.placement.host) continue;
    grids[{thread.grid, thread.placement.gpu}] = {thread.placement.gpu, thread.stream, thread.dependent};
  }
  return grids;
}

}  // namespace

std::vector<Submission> submissions_of(const Test& test) {
  std::vector<Submission> submissions;
  submissions.reserve(test.launches.size() + test.threads.size());
  for (const KernelLaunch& launch : test.launches) submissions.push_back(launch.submission);
  for (const auto& [name, submission] : named_grids(test)) submissions.push_back(submission);
  return submissions;
}

int submission_of(const Test& test, int thread) {
  const Thread& one = test.threads[thread];
  if (one.placement.host) return -1;
  const auto grids = named_grids(test);
  return static_cast<int>(std::distance(grids.begin(), grids.find({one.grid, one.placement.gpu})));
}

Prerequisites prerequisites_of(std::span<const Submission> submissions, int index) {
  const Submission& later = submissions[index];
  Prerequisites found;
  for (int at = 0; at < index; ++at) {
    const Submission& earlier = submissions[at];
    if (earlier.gpu != later.gpu) continue;
    if (earlier.stream == later.stream) {
      (later.dependent ? found.before_wait : found.before_start).push_back(at);
    } else if (earlier.stream == 0 || later.stream == 0) {
      found.before_start.push_back(at);
    }
  }
  return found;
}

bool is_serial(std::span<const Submission> submissions) {
  for (int index = 1; index < std::ssize(submissions); ++index) {
    if (std::ranges::count(prerequisites_of(submissions, index).before_start, index - 1) == 0) return false;
  }
  return true;
}

bool shares_a_gpu(std::span<const Submission> submissions) {
  std::set<int> gpus;
  return !std::ranges::all_of(submissions, [&](const Submission& one) { return gpus.insert(one.gpu).second; });
}

int gpu_holding(const Test& test, const Location& location) {
  if (location.home_gpu) return *location.home_gpu;
  const std::vector<Submission> submissions = submissions_of(test);
  return submissions.empty() ? 0 : std::ranges::min(submissions, {}, &Submission::gpu).gpu;
}

}  // namespace dogcat
