#include "litmus/generator/generator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "litmus/generator/shuffle.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"

namespace dogcat::generator {
namespace {

void check_shape_name(const std::string& name, int threads) {
  std::vector<std::string> known;
  for (const Shape& shape : all_shapes()) {
    const bool fits = static_cast<int>(shape.roles.size()) <= threads;
    if (fits) known.push_back(shape.name);
    if (shape.name != name) continue;
    if (fits) return;
    throw InputError{fmt::format("the shape {} has {} threads", name, shape.roles.size()),
                     fmt::format("use --threads {}", shape.roles.size())};
  }
  throw InputError{fmt::format("no shape is called '{}'", name),
                   fmt::format("those of up to {} threads are {}", threads, join(known, ", "))};
}

std::vector<VariantSpace> spaces_of(const Request& request) {
  if (request.threads < fewest_threads || request.threads > most_threads) {
    throw InputError{
        fmt::format("cycles have {} to {} threads, not {}", fewest_threads, most_threads, request.threads)};
  }
  for (const std::string& name : request.shapes) check_shape_name(name, request.threads);
  const std::set<Scope> distinct(request.scopes.begin(), request.scopes.end());
  const std::vector<Scope> scopes(distinct.begin(), distinct.end());
  std::vector<VariantSpace> spaces;
  for (const Shape& shape : all_shapes()) {
    const bool named =
        request.shapes.empty() || std::count(request.shapes.begin(), request.shapes.end(), shape.name) > 0;
    if (!named || static_cast<int>(shape.roles.size()) > request.threads) continue;
    for (const Form form : std::set<Form>(request.forms.begin(), request.forms.end()))
      spaces.emplace_back(shape, scopes, form);
  }
  return spaces;
}

void check_size(const Request& request, const std::vector<VariantSpace>& spaces) {
  if (request.limit && (*request.limit == 0 || *request.limit > most_tests)) {
    throw InputError{fmt::format("a sample has 1 to {} tests, not {}", most_tests, *request.limit)};
  }
  if (request.limit || request.filter == Filter::minimal) return;
  std::uint64_t total = 0;
  for (const VariantSpace& space : spaces) total += space.size();
  if (total <= most_tests) return;
  throw InputError{fmt::format("this space has about {:.1e} tests, and at most {} are generated at once",
                               static_cast<double>(total), most_tests),
                   "take a sample with --limit 1000, or narrow the space with --filter minimal, --shapes or --scopes"};
}

// Draws one space's candidates at random, each once.
class Urn {
 public:
  Urn(const VariantSpace& space, std::uint64_t seed) : space_{&space}, seed_{seed} {}

  std::optional<Variant> draw() {
    while (drawn_ < space_->size()) {
      Variant variant = space_->at(shuffled(drawn_++, space_->size(), seed_));
      if (is_canonical(variant)) return variant;
    }
    return std::nullopt;
  }

  // Minimal variants are too rare to find by chance, so they are searched for, each grouping when it is first drawn.
  std::optional<Variant> draw_minimal(const Forbids& forbids) {
    const std::size_t groupings = space_->groupings.size();
    while (drawn_ < groupings) {
      std::vector<Variant> found =
          minimal_variants(*space_, space_->groupings[shuffled(drawn_++, groupings, seed_)], forbids);
      if (found.empty()) continue;
      std::deque<Variant>& pile = piles_.emplace_back();
      for (std::size_t index = 0; index < found.size(); ++index) {
        pile.push_back(std::move(found[shuffled(index, found.size(), seed_ + drawn_)]));
      }
      return take_from(piles_.size() - 1);
    }
    if (piles_.empty()) return std::nullopt;
    return take_from(mix(seed_ + ++drawn_) % piles_.size());
  }

 private:
  Variant take_from(std::size_t pile) {
    Variant variant = std::move(piles_[pile].front());
    piles_[pile].pop_front();
    if (piles_[pile].empty()) piles_.erase(piles_.begin() + static_cast<std::ptrdiff_t>(pile));
    return variant;
  }

  const VariantSpace* space_;
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
  std::vector<std::deque<Variant>> piles_;
};

std::optional<Variant> draw_passing(Urn& urn, Filter filter, const Forbids& forbids, std::uint64_t& candidates) {
  if (filter == Filter::minimal) return urn.draw_minimal(forbids);
  while (auto variant = urn.draw()) {
    if (filter == Filter::all || forbids(make_test(*variant)) == (filter == Filter::forbidden)) return variant;
    if (++candidates > most_candidates) {
      throw InputError{fmt::format("the filter turned down {} tests before the sample was full", most_candidates),
                       "lower --limit, or use --scopes gpu, with which far more tests are forbidden"};
    }
  }
  return std::nullopt;
}

std::vector<Variant> sorted(std::vector<Variant> variants) {
  std::map<std::pair<const Shape*, std::string>, Variant> by_name;
  for (Variant& variant : variants) {
    std::pair key{variant.shape, name_of(variant)};
    by_name.emplace(std::move(key), std::move(variant));
  }
  variants.clear();
  for (auto& [key, variant] : by_name) variants.push_back(std::move(variant));
  return variants;
}

}  // namespace

std::vector<Variant> generate(const Request& request, const Forbids& forbids) {
  const std::vector<VariantSpace> spaces = spaces_of(request);
  check_size(request, spaces);
  std::deque<Urn> urns;
  for (std::size_t index = 0; index < spaces.size(); ++index) {
    urns.emplace_back(spaces[shuffled(index, spaces.size(), request.seed)], mix(mix(request.seed) + index));
  }
  std::vector<Variant> variants;
  std::uint64_t candidates = 0;
  for (; !urns.empty() && (!request.limit || variants.size() < *request.limit); urns.pop_front()) {
    if (auto variant = draw_passing(urns.front(), request.filter, forbids, candidates)) {
      variants.push_back(std::move(*variant));
      urns.push_back(std::move(urns.front()));
    }
  }
  return sorted(std::move(variants));
}

}  // namespace dogcat::generator
