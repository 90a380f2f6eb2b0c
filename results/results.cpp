#include "results/results.hpp"

namespace dogcat {

std::string to_string(Verdict verdict) { return verdict_names.at(static_cast<std::size_t>(verdict)); }

std::string to_string(Status status) { return status_names.at(static_cast<std::size_t>(status)); }

std::string to_string(FailureKind kind) { return failure_kind_names.at(static_cast<std::size_t>(kind)); }

}  // namespace dogcat
