#include "litmus/generator/form.hpp"

#include <algorithm>

namespace dogcat::generator {

std::optional<std::size_t> host_thread(Form form, const Shape& shape) {
  if (form == Form::from_cpu) return 0;
  if (form == Form::to_cpu) return shape.roles.size() - 1;
  return std::nullopt;
}

bool flags_within_block(const Shape& shape, const Grouping& grouping, std::size_t thread) {
  const std::size_t next = (thread + 1) % shape.roles.size();
  const bool sets_flag = shape.roles[thread] == Role::ww || shape.roles[thread] == Role::rw;
  return sets_flag && starts_with_read(shape.roles[next]) && grouping.blocks[thread] == grouping.blocks[next];
}

bool suits(Form form, const Shape& shape, const Grouping& grouping) {
  if (const auto host = host_thread(form, shape))
    return std::count(grouping.clusters.begin(), grouping.clusters.end(), grouping.clusters[*host]) == 1;
  if (form != Form::barriers) return true;
  std::size_t barriers = 0;
  for (std::size_t thread = 0; thread < shape.roles.size(); ++thread)
    barriers += flags_within_block(shape, grouping, thread) ? 1 : 0;
  // A cycle of barriers alone is a deadlock.
  return barriers > 0 && barriers < shape.roles.size();
}

}  // namespace dogcat::generator
