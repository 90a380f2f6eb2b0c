# scripts/common.sh configures this, with clang and the sanitizers' flags.
# The flag is what -fsanitize=fuzzer-no-link stands for, which would need a precompiled header of its own.
foreach(library dogcat_litmus dogcat_results)
  target_compile_options(${library} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table,indirect-calls,trace-cmp)
endforeach()
foreach(fuzzer parser ptx results)
  add_executable(${fuzzer}_fuzzer ${fuzzer}_fuzzer.cpp)
  target_link_options(${fuzzer}_fuzzer PRIVATE -fsanitize=fuzzer)
endforeach()
target_link_libraries(parser_fuzzer PRIVATE dogcat_litmus)
target_link_libraries(ptx_fuzzer PRIVATE dogcat_litmus)
target_link_libraries(results_fuzzer PRIVATE dogcat_results)
