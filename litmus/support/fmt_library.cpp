// fmt_library.cpp: the part of fmt that is no template, compiled once. Debian ships it only as a shared library, which
// the program would then need at run time.
#include <fmt/format-inl.h>

// fmt's headers leave these to its library.
template auto fmt::detail::thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto fmt::detail::decimal_point_impl<char>(locale_ref) -> char;
#if FMT_VERSION < 90000
template auto fmt::detail::format_float(double, int, float_specs, buffer<char>&) -> int;
template auto fmt::detail::format_float(long double, int, float_specs, buffer<char>&) -> int;
template auto fmt::detail::snprintf_float(double, int, float_specs, buffer<char>&) -> int;
template auto fmt::detail::snprintf_float(long double, int, float_specs, buffer<char>&) -> int;
#elif FMT_VERSION >= 100000 && FMT_VERSION < 110100
template void fmt::detail::vformat_to(buffer<char>&, string_view, vformat_args<>::type, locale_ref);
#endif
