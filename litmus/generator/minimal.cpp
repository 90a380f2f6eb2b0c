#include "litmus/generator/minimal.hpp"

#include <algorithm>
#include <set>

#include "litmus/mutate/weaken.hpp"

namespace dogcat::generator {
namespace {

// An ordering for each thread. Points are partly ordered by weakening, and the forbidden ones are closed upwards.
using Point = std::vector<Ordering>;

bool covers(const Point& stronger, const Point& weaker) {
  return std::equal(weaker.begin(), weaker.end(), stronger.begin(), at_most);
}

template <typename Predicate>
std::vector<Ordering> strongest_where(const std::vector<Ordering>& choices, Predicate wanted) {
  std::vector<Ordering> strongest;
  for (const Ordering& choice : choices) {
    const auto above = [&](const Ordering& other) { return at_most(choice, other); };
    if (!wanted(choice) || std::any_of(strongest.begin(), strongest.end(), above)) continue;
    std::erase_if(strongest, [&](const Ordering& other) { return at_most(other, choice); });
    strongest.push_back(choice);
  }
  return strongest;
}

// Keeps a frontier such that every minimal point not yet found lies under one of its members. A forbidden member is
// weakened to a minimal point, and then gives way to the strongest points under it that do not cover that one.
class Search {
 public:
  Search(const VariantSpace& space, const Grouping& grouping, const Forbids& forbids)
      : space_{space}, grouping_{grouping}, forbids_{forbids} {}

  std::vector<Point> run() {
    std::set<Point> frontier = strongest_points();
    while (!frontier.empty()) {
      const Point point = frontier.extract(std::prev(frontier.end())).value();
      if (!is_forbidden(point)) continue;
      const Point minimal = minimal_under(point);
      for (std::size_t thread = 0; thread < point.size(); ++thread) {
        for (const Point& lower : lowered(point, thread, minimal[thread])) frontier.insert(lower);
      }
    }
    return minimal_;
  }

 private:
  [[nodiscard]] std::set<Point> strongest_points() const {
    std::set<Point> points = {Point{}};
    for (const auto& choices : space_.orderings) {
      std::set<Point> longer;
      for (const Ordering& choice : strongest_where(choices, [](const Ordering&) { return true; })) {
        for (Point point : points) {
          point.push_back(choice);
          longer.insert(std::move(point));
        }
      }
      points = std::move(longer);
    }
    return points;
  }

  // The strongest points under `point` that differ in one thread, whose ordering no longer covers `floor`.
  [[nodiscard]] std::vector<Point> lowered(const Point& point, std::size_t thread, const Ordering& floor) const {
    const auto wanted = [&](const Ordering& each) { return at_most(each, point[thread]) && !at_most(floor, each); };
    std::vector<Point> points;
    for (const Ordering& choice : strongest_where(space_.orderings[thread], wanted)) {
      points.emplace_back(point)[thread] = choice;
    }
    return points;
  }

  [[nodiscard]] auto known_minimal_under(const Point& point) const {
    return std::find_if(minimal_.begin(), minimal_.end(), [&](const Point& known) { return covers(point, known); });
  }

  bool is_forbidden(const Point& point) {
    if (known_minimal_under(point) != minimal_.end()) return true;
    const auto above = [&](const Point& known) { return covers(known, point); };
    if (std::any_of(allowed_.begin(), allowed_.end(), above)) return false;
    if (forbids_(make_test({space_.shape, point, grouping_, space_.form}))) return true;
    allowed_.push_back(point);
    return false;
  }

  Point minimal_under(Point point) {
    if (const auto known = known_minimal_under(point); known != minimal_.end()) return *known;
    for (std::size_t thread = 0; thread < point.size();) {
      const std::vector<Point> steps = lowered(point, thread, point[thread]);
      const auto step = std::find_if(steps.begin(), steps.end(), [&](const Point& each) { return is_forbidden(each); });
      if (step == steps.end()) {
        ++thread;
      } else {
        point = *step;
      }
    }
    return minimal_.emplace_back(point);
  }

  const VariantSpace& space_;
  const Grouping& grouping_;
  const Forbids& forbids_;
  std::vector<Point> minimal_;
  std::vector<Point> allowed_;
};

}  // namespace

std::vector<Variant> minimal_variants(const VariantSpace& space, const Grouping& grouping, const Forbids& forbids) {
  std::vector<Variant> variants;
  for (Point& point : Search{space, grouping, forbids}.run()) {
    Variant variant{space.shape, std::move(point), grouping, space.form};
    if (!is_canonical(variant)) continue;
    // A weakening can lead to a scope that the space lacks, and the search does not see those.
    const std::vector<Weakening> weakenings = one_step_weakenings(make_test(variant));
    const auto still_forbidden = [&](const Weakening& weakening) { return forbids(weakening.test); };
    if (std::none_of(weakenings.begin(), weakenings.end(), still_forbidden)) variants.push_back(std::move(variant));
  }
  std::sort(variants.begin(), variants.end(),
            [](const Variant& a, const Variant& b) { return name_of(a) < name_of(b); });
  return variants;
}

}  // namespace dogcat::generator
