// scope_tree.cpp: reads what follows the table in the GPU_PTX dialect: where its threads run, and its memory map.
#include <algorithm>

#include "litmus/support/text.hpp"
#include "litmus/syntax/draft.hpp"
#include "litmus/syntax/keywords.hpp"

namespace dogcat::syntax {
namespace {

constexpr std::string_view tree_hint = "write it like this: ScopeTree(grid(cta(warp T0)) (cta(warp T1)))";

class ScopeTreeReader {
 public:
  ScopeTreeReader(Scanner& scanner, Draft& draft) : scanner_{scanner}, draft_{draft}, placed_(draft.threads.size()) {}

  void read() {
    const std::size_t offset = scanner_.offset();
    scanner_ = scanner_.after_word();
    read_level({.cta = -1}, -1);
    if (std::ranges::count(placed_, false) != 0) {
      draft_.source.fail(offset, "the scope tree leaves a thread out", std::string{tree_hint});
    }
  }

 private:
  void read_level(Placement place, int outer) {
    enum Level : std::uint8_t { system, device, kernel, grid, cluster, cta, warp };
    constexpr Keywords<Level, 7> levels{{"system", "device", "kernel", "grid", "cluster", "cta", "warp"}};
    scanner_.expect("(", tree_hint);
    const std::optional<Level> level = levels.find(lower_case(scanner_.peek_word()));
    if (!level || *level <= outer) scanner_.expected("a smaller scope: device, grid, cluster, cta or warp", tree_hint);
    scanner_ = scanner_.after_word();
    if (level == device) place.gpu = gpus_++;
    if (level == cluster) place.cluster = clusters_++;
    if (level >= cta && place.cta < 0) place.cta = blocks_++;
    // A thread has a warp of its own unless it is given one.
    if (level == warp && !scanner_.after_word().at(")")) place.warp = warps_++;
    do {
      if (scanner_.at("(")) {
        read_level(place, *level);
      } else {
        place_thread(place);
      }
      scanner_.accept(",");
    } while (!scanner_.accept(")"));
  }

  void place_thread(Placement place) {
    const std::size_t offset = scanner_.offset();
    const int thread = read_thread_name(scanner_, draft_);
    if (thread >= std::ssize(placed_) || placed_[thread]) {
      draft_.source.fail(offset, "this thread has no column, or is placed twice", std::string{tree_hint});
    }
    placed_[thread] = true;
    if (place.cta < 0) place.cta = blocks_++;
    draft_.test.threads[thread].placement = place;
  }

  Scanner& scanner_;
  Draft& draft_;
  std::vector<bool> placed_;
  int gpus_ = 0;
  int clusters_ = 0;
  int blocks_ = 0;
  int warps_ = 0;
};

void read_memory_map(Scanner& scanner, Draft& draft) {
  constexpr std::string_view hint = "the memory map looks like this: x: global, y: shared";
  while (scanner.at_name() && scanner.after_word().at(":")) {
    const Word name = scanner.name("a location", hint);
    scanner.accept(":");
    const std::optional<Space> space = spaces.find(lower_case(scanner.peek_word()));
    if (!space) scanner.expected("'global' or 'shared'", hint);
    scanner = scanner.after_word();
    const std::optional<Address> address = draft.find_location(name.text);
    if (!address) draft.source.fail(name.offset, "the test has no location " + name.quoted(), std::string{hint});
    std::optional<Space>& known = draft.locations[address->location].space;
    if (known.value_or(*space) != space) draft.source.fail(name.offset, name.quoted() + " is given two spaces", "");
    known = space;
    if (!scanner.accept(",")) scanner.accept(";");
  }
}

}  // namespace

bool at_scope_tree(const Scanner& scanner) { return scanner.at_keyword("scopetree") && scanner.after_word().at("("); }

void read_scope_tree(Scanner& scanner, Draft& draft) {
  ScopeTreeReader{scanner, draft}.read();
  read_memory_map(scanner, draft);
}

}  // namespace dogcat::syntax
