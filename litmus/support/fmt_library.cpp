// fmt_library.cpp: the part of fmt that is no template, compiled once. Debian ships it only as a shared library, which
// the program would then need at run time.
#include <fmt/format-inl.h>

// fmt's headers leave these to its library.
template auto fmt::detail::thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto fmt::detail::decimal_point_impl<char>(locale_ref) -> char;
