dogcat_library(results USES litmus)
target_link_libraries(dogcat_results PUBLIC nlohmann_json::nlohmann_json)
dogcat_embed(dogcat_results schema_files . *.schema.json)

# Asked at every build; the header changes only with the revision, and only tool.cpp includes it.
set(version_header "${CMAKE_CURRENT_BINARY_DIR}/dogcat_version.hpp")
add_custom_target(
  dogcat_version
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE_DIR=${PROJECT_SOURCE_DIR}" "-DVERSION=${PROJECT_VERSION}"
          "-DOUTPUT=${version_header}" -P "${PROJECT_SOURCE_DIR}/cmake/Version.cmake"
  BYPRODUCTS "${version_header}"
  VERBATIM)
add_dependencies(dogcat_results dogcat_version)
target_include_directories(dogcat_results PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
set_source_files_properties(tool.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
