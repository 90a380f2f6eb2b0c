// standard_headers.cpp: NVRTC has no standard library. These stand in for the headers that kernels most often include.
#include "kernels/toolchain/nvrtc.hpp"

namespace dogcat {
namespace {

constexpr std::string_view integers = R"(#pragma once
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
typedef long long intptr_t;
typedef unsigned long long uintptr_t;
namespace std {
using ::int8_t, ::uint8_t, ::int16_t, ::uint16_t, ::int32_t, ::uint32_t, ::int64_t, ::uint64_t;
using ::intptr_t, ::uintptr_t, ::size_t, ::ptrdiff_t;
}
#if __has_include(<cuda/std/cstdint>)
#include <cuda/std/climits>
#include <cuda/std/cstdint>
#endif
)";
constexpr std::string_view by_way_of_integers = "#include <stdint.h>\n";
constexpr std::string_view floats = "#include <cuda/std/cfloat>\n";
constexpr std::string_view built_in = "\n";

constexpr auto stand_ins = std::to_array<EmbeddedFile>({
    {"stdint.h", integers},
    {"cstdint", by_way_of_integers},
    {"inttypes.h", by_way_of_integers},
    {"cinttypes", by_way_of_integers},
    {"stddef.h", by_way_of_integers},
    {"cstddef", by_way_of_integers},
    {"limits.h", by_way_of_integers},
    {"climits", by_way_of_integers},
    {"stdlib.h", by_way_of_integers},
    {"cstdlib", by_way_of_integers},
    {"float.h", floats},
    {"cfloat", floats},
    {"assert.h", built_in},
    {"cassert", built_in},
    {"stdio.h", built_in},
    {"cstdio", built_in},
    {"math.h", built_in},
    {"cmath", built_in},
    {"string.h", built_in},
    {"cstring", built_in},
});

}  // namespace

std::span<const EmbeddedFile> standard_header_stand_ins() { return stand_ins; }

}  // namespace dogcat
