# dogcat_embed(TARGET FUNCTION DIR GLOB...): compiles the files under DIR into TARGET, and defines
# `std::span<const EmbeddedFile> dogcat::FUNCTION()` (litmus/support/embedded.hpp), sorted by path relative to DIR.
if(CMAKE_SCRIPT_MODE_FILE)
  string(REPLACE "|" ";" FILES "${FILES}")
  set(rows "")
  foreach(path IN LISTS FILES)
    file(READ "${DIR}/${path}" bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND rows "      {\"${path}\", \"${bytes}\"sv},\n")
  endforeach()
  file(WRITE "${OUTPUT}"
       "#include <vector>\n#include \"litmus/support/embedded.hpp\"\nnamespace dogcat {\n"
       "std::span<const EmbeddedFile> ${FUNCTION}() {\n  using namespace std::string_view_literals;\n"
       "  static const std::vector<EmbeddedFile> files = {\n${rows}  };\n  return files;\n}\n}\n")
  return()
endif()

function(dogcat_embed target function dir)
  set(dir "${CMAKE_CURRENT_SOURCE_DIR}/${dir}")
  list(TRANSFORM ARGN PREPEND "${dir}/" OUTPUT_VARIABLE globs)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${dir}" ${globs})
  list(TRANSFORM files PREPEND "${dir}/" OUTPUT_VARIABLE inputs)
  list(JOIN files "|" joined)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/embedded_${function}.cpp")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DDIR=${dir}" "-DFILES=${joined}" "-DFUNCTION=${function}" "-DOUTPUT=${output}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${inputs} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    VERBATIM)
  set_source_files_properties("${output}" PROPERTIES UNITY_GROUP embedded)
  target_sources(${target} PRIVATE "${output}")
endfunction()
