// limits.hpp: how large a test may be. docs/limits.md lists these figures.
#pragma once

#include <cstddef>

namespace dogcat::limits {

inline constexpr std::size_t file_bytes = 1 << 20;
inline constexpr std::size_t name_length = 200;  // of a test, location, register, label or parameter value
inline constexpr std::size_t instructions = 1024;
inline constexpr std::size_t registers = 256;  // in one thread
inline constexpr std::size_t locations = 256;  // aliases included
inline constexpr int elements = 4096;          // in all locations together
inline constexpr int mentions = 4096;          // of registers and elements, in all conditions together
inline constexpr int nesting = 64;             // of parentheses and negations
inline constexpr int place_number = 65535;     // of a block, cluster, warp, GPU or barrier

inline constexpr int launch_elements = 1 << 18;   // instead of `elements`, in a test that launches kernels
inline constexpr int launches = 32;               // and as many sources and streams
inline constexpr int launched_threads = 1 << 16;  // in all launches together
inline constexpr int block_threads = 1024;
inline constexpr int cluster_blocks = 16;
inline constexpr int dynamic_shared_bytes = 227 << 10;
inline constexpr std::size_t kernel_name_length = 1000;

inline constexpr std::size_t ptx_bytes = 32 << 20;  // of a compiler's output, and of its variables' initial values
inline constexpr std::size_t ptx_instructions = 200'000;   // in one kernel, with its calls inlined
inline constexpr std::size_t ptx_registers = 65'536;       // likewise
inline constexpr std::size_t ptx_local_bytes = 512 << 10;  // likewise; and of its parameters
inline constexpr std::size_t ptx_functions = 65'536;
inline constexpr std::size_t ptx_variables = 8192;  // and parameters of one function
inline constexpr std::size_t ptx_shared_variables = 255;
inline constexpr int ptx_variable_bytes = 1 << 30;
inline constexpr int ptx_call_depth = 64;
inline constexpr std::size_t ptx_path_length = 1024;

inline constexpr std::size_t parameters = 16;
inline constexpr std::size_t selected_values = 256;   // in all `@exclude` directives, and in all `@core` ones
inline constexpr int substitution_depth = 8;          // parameter texts that name other parameters
inline constexpr std::size_t references = 65536;      // `${...}` in one test
inline constexpr std::size_t combinations = 65536;    // of parameter values, before `@exclude`
inline constexpr std::size_t members = 4096;          // of one family
inline constexpr std::size_t family_bytes = 8 << 20;  // the text of all members together
inline constexpr std::size_t family_parts = 500'000;  // their instructions, registers, elements and formula nodes
inline constexpr std::size_t selected_tests = 200'000;

}  // namespace dogcat::limits
