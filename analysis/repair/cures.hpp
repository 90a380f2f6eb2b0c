// cures.hpp: the least changes to C++, a .ptx source or an asynchronous table after which nothing is wrong with a test.
#pragma once

#include <string>
#include <vector>

#include "analysis/model/verdicts.hpp"
#include "analysis/repair/medium.hpp"

namespace dogcat::repair {

struct Cure {
  std::vector<std::string> changes;  // in words
  std::string diff;
  std::string checked;  // how, and with what result
  Rebuilt rebuilt;
};

struct Cures {
  std::vector<Cure> cures;  // the cheapest first, by a rough count
  std::string remark;       // why there are none, or that there may be more
};

// A compiled test, or a table with copies, mbarriers, a cluster's barrier or several grids.
[[nodiscard]] bool suits_cures(const Test& test);
// `verdicts` are those of such a test.
[[nodiscard]] Cures find_cures(const model::Verdicts& verdicts, const Compile& compile);

}  // namespace dogcat::repair
