#include "kernels/rewrite/wave_queues.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "litmus/ir/grid_order.hpp"

namespace dogcat::rewrite {
namespace {

constexpr int most_partners = 32;

// Stream 0 is the first GPU's default stream, in which waves are counted. One kernel after another needs no other.
std::vector<int> stream_numbers(const Test& test, const std::vector<Submission>& submissions) {
  std::map<std::pair<int, int>, int> numbers;
  const bool is_one_stream = is_serial(submissions);
  const auto name = [&](const Submission& each) { return std::pair{each.gpu, is_one_stream ? 0 : each.stream}; };
  const int first_gpu = gpus_of(test).front();
  const auto first = std::ranges::find(submissions, first_gpu, &Submission::gpu);
  numbers[first == submissions.end() ? std::pair{first_gpu, 0} : name(*first)] = 0;
  std::vector<int> streams;
  streams.reserve(submissions.size());
  for (const Submission& each : submissions)
    streams.push_back(numbers.emplace(name(each), numbers.size()).first->second);
  return streams;
}

// For each grid, all that have ended when it starts.
std::vector<std::set<int>> ended_before(const std::vector<Submission>& submissions) {
  std::vector<std::set<int>> ended(submissions.size());
  for (int later = 0; later < std::ssize(submissions); ++later) {
    for (const int earlier : prerequisites_of(submissions, later).before_start) {
      ended[later].insert(earlier);
      ended[later].insert(ended[earlier].begin(), ended[earlier].end());
    }
  }
  return ended;
}

}  // namespace

std::vector<int> gpus_of(const Test& test) {
  std::set<int> gpus;
  for (const Submission& submission : submissions_of(test)) gpus.insert(submission.gpu);
  for (const Location& location : test.locations) {
    if (location.space == Space::global) gpus.insert(gpu_holding(test, location));
  }
  return {gpus.begin(), gpus.end()};
}

int wave_gpu(const Test& test, int gpu) {
  const std::vector<int> gpus = gpus_of(test);
  return static_cast<int>(std::ranges::find(gpus, gpu) - gpus.begin());
}

std::vector<GridStart> grid_starts(const Test& test) {
  const std::vector<Submission> submissions = submissions_of(test);
  const std::vector<int> streams = stream_numbers(test, submissions);
  const std::vector<std::set<int>> ended = ended_before(submissions);
  std::vector<GridStart> starts(submissions.size());
  for (int grid = 0; grid < std::ssize(submissions); ++grid) {
    GridStart& start = starts[grid];
    start.queue = {wave_gpu(test, submissions[grid].gpu), streams[grid], submissions[grid].dependent};
    std::map<int, int> last_of_stream;
    for (const int earlier : ended[grid]) last_of_stream[streams[earlier]] = earlier;
    last_of_stream.erase(streams[grid]);
    for (const auto& [stream, earlier] : last_of_stream) start.queue.awaited.push_back(earlier);
    for (int other = 0; other < std::ssize(submissions); ++other) {
      if (other == grid || ended[grid].contains(other) || ended[other].contains(grid)) continue;
      start.queue.overlaps = true;
      if (streams[other] == streams[grid]) continue;
      start.is_concurrent = true;
      const bool starts_with_it = ended[other] == ended[grid] && !submissions[other].dependent &&
                                  !submissions[grid].dependent && std::max(grid, other) < most_partners;
      if (starts_with_it) start.partners |= 1U << other;
    }
    if (start.partners != 0) start.own_bit = 1U << grid;
  }
  return starts;
}

}  // namespace dogcat::rewrite
