# Parsing the standard library takes longer than compiling most sources. So it is precompiled, and the sources of a
# few folders are compiled as one unit: a name in an unnamed namespace must be unique within its unit.
# -DCMAKE_UNITY_BUILD=OFF and -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON compile each source on its own.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile the sources of a folder as one unit")

add_library(dogcat_settings INTERFACE)
target_include_directories(dogcat_settings SYSTEM
                           INTERFACE $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(dogcat_settings INTERFACE Threads::Threads)
# Warnings are for those who work on dogcat, and take 4% of a build.
if(DOGCAT_BUILD_TESTS OR DOGCAT_WERROR)
  # Designated initialisers leave fields to their defaults on purpose.
  target_compile_options(dogcat_settings INTERFACE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                         $<$<BOOL:${DOGCAT_WERROR}>:-Werror>)
endif()
# GCC 12 reports overlapping copies inside std::string that cannot happen (GCC bug 105329).
target_compile_options(dogcat_settings INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# It takes a source inside a unit for a header, whose types must not be private.
target_compile_options(dogcat_settings INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
# Collecting its garbage takes a tenth of GCC's time, unless it may first use half a gigabyte.
target_compile_options(dogcat_settings INTERFACE "$<$<CXX_COMPILER_ID:GNU>:-pipe;--param=ggc-min-heapsize=524288>")
# -O2 implies these. GCC 13 refuses the precompiled header to a unit of another level unless both name them.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13
   AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(dogcat_settings INTERFACE -munroll-only-small-loops -mvzeroupper)
endif()
# Without this, ccache can serve no object that uses a precompiled header of clang's.
target_compile_options(dogcat_settings INTERFACE "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")

set(DOGCAT_COMMON_HEADERS
    <algorithm> <array> <bit> <charconv> <chrono> <cmath> <cstring> <filesystem> <functional> <map> <memory> <numeric>
    <optional> <set> <span> <string> <string_view> <tuple> <unordered_map> <utility> <vector> <fmt/format.h>)

# Optimising takes half of a release build, so it is spent where a run spends its time.
set(DOGCAT_HOT_FOLDERS "^(litmus/ir|analysis/model/(axioms|exploration|search|sequential)|harness/cpu)$")
set(DOGCAT_HOT_OPTIONS -O2)
set(DOGCAT_COLD_OPTIONS -Og)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # The searches run as fast with this part of -O2, and compile in a fifth less time.
  set(DOGCAT_HOT_OPTIONS -O1 -finline-functions -finline-small-functions -fpartial-inlining -fipa-cp -fipa-sra
      -fstrict-aliasing -falign-functions -falign-loops -freorder-blocks-algorithm=stc -foptimize-sibling-calls)
  # These passes take a tenth of the time at -Og.
  list(APPEND DOGCAT_COLD_OPTIONS -fno-lifetime-dse -fno-guess-branch-probability -fno-ipa-pure-const -fno-dse -fno-dce
       -fno-forward-propagate -fno-cprop-registers -fno-reorder-blocks -fno-shrink-wrap -fno-split-wide-types
       -fstack-reuse=none)
endif()

# Each unit instantiates the same templates again, so these folders share one. They must be optimised alike, and
# together take no longer than the slowest folder alone, for which a machine with many cores waits anyway.
set(DOGCAT_JOINED_FOLDERS
    "litmus/(support|syntax)" "litmus/(catalog|generator|mutate|ptx|workload)"
    "kernels/(audit|emit|frontend)" "kernels/(rewrite|toolchain)"
    "analysis/model/(axioms|search|sequential)" "analysis/model(/tearing)?" "analysis/(diagnose|repair)"
    "analysis/(check|explain|fix|grading)" "analysis/(banks|compare|report/findings)"
    "harness/(campaign|tuning|worker)" "harness/(export|gpu|measure|waves)" "harness/(cli/.+|starter)")

# dogcat_units(TARGET SOURCE...): makes one unit of the sources in each folder, or set of joined folders.
function(dogcat_units target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
    string(MAKE_C_IDENTIFIER "${folder}" unit)
    foreach(folders IN LISTS DOGCAT_JOINED_FOLDERS)
      if(folder MATCHES "^${folders}$")
        string(REGEX REPLACE "[^a-z]+" "_" unit "${folders}")
      endif()
    endforeach()
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${unit}")
    # An option on the source itself would take it out of its unit.
    set(joined "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${unit}_cxx.cxx")
    # Unoptimised, the searches are a hundred times slower under the sanitizers. clang then refuses the shared header.
    if(CMAKE_BUILD_TYPE STREQUAL "Sanitize" AND folder MATCHES "${DOGCAT_HOT_FOLDERS}")
      set_source_files_properties("${joined}" PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
    elseif(folder MATCHES "${DOGCAT_HOT_FOLDERS}")
      set_source_files_properties("${joined}" PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:${DOGCAT_HOT_OPTIONS}>")
    elseif(NOT folder MATCHES "^tests/")
      set_source_files_properties("${joined}" PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:${DOGCAT_COLD_OPTIONS}>")
    endif()
  endforeach()
endfunction()

# dogcat_library(NAME [USES folder...]): makes the current folder the library dogcat_NAME.
function(dogcat_library name)
  cmake_parse_arguments(ARG "" "" "USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(dogcat_${name} STATIC ${sources})
  dogcat_units(dogcat_${name} ${sources})
  if(ARG_USES)
    target_precompile_headers(dogcat_${name} REUSE_FROM dogcat_litmus)
  else()
    target_precompile_headers(dogcat_${name} PRIVATE ${DOGCAT_COMMON_HEADERS})
  endif()

  # A root of its own for each folder, so that including a folder outside USES does not compile.
  set(root "${PROJECT_BINARY_DIR}/include/${name}")
  file(MAKE_DIRECTORY "${root}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${root}/${name}" SYMBOLIC)
  target_include_directories(dogcat_${name} PUBLIC "${root}")

  list(TRANSFORM ARG_USES PREPEND dogcat_)
  target_link_libraries(dogcat_${name} PUBLIC ${ARG_USES} dogcat_settings)
endfunction()
