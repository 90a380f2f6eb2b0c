#include "litmus/ir/test.hpp"

namespace dogcat {

Test::Test() = default;
Test::Test(const Test&) = default;
Test::Test(Test&&) noexcept = default;
Test& Test::operator=(const Test&) = default;
Test& Test::operator=(Test&&) noexcept = default;
Test::~Test() = default;
bool Test::operator==(const Test&) const = default;

}  // namespace dogcat
