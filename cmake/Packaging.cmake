# What `cmake --install` and CPack ship. The catalog, the profiles and the device code are inside the program.
include(GNUInstallDirs)

if(NOT CMAKE_CROSSCOMPILING)
  set(completion "${PROJECT_BINARY_DIR}/harness/completion")
  install(FILES "${completion}.bash" DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME dogcat)
  install(FILES "${completion}.zsh" DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions" RENAME _dogcat)
  install(FILES "${completion}.fish" DESTINATION "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d" RENAME dogcat.fish)
endif()

# With its own C++ library, the program starts wherever the C library is new enough. Some systems ship no static one.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  include(CheckLinkerFlag)
  check_linker_flag(CXX "-static-libstdc++;-static-libgcc" DOGCAT_STATIC_RUNTIME)
endif()
if(DOGCAT_STATIC_RUNTIME)
  target_link_options(dogcat PRIVATE -static-libstdc++ -static-libgcc)
endif()

install(TARGETS dogcat)
install(PROGRAMS analysis/plot.py TYPE BIN RENAME dogcat-plot)
install(PROGRAMS scripts/slurm TYPE BIN RENAME dogcat-slurm)
file(GLOB schemas CONFIGURE_DEPENDS results/*.schema.json)
install(FILES ${schemas} DESTINATION "${CMAKE_INSTALL_DATADIR}/dogcat")
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

set(CPACK_GENERATOR TGZ)
find_program(DOGCAT_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DOGCAT_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_FILE_NAME "dogcat-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The dogcat authors" CACHE STRING "The maintainer that packages name")
set(CPACK_PACKAGE_DESCRIPTION
    "Checks what a racing access may return under the PTX memory model, counts what
it does return on a GPU, and fails when the two disagree. Running on a GPU takes
NVIDIA's driver and NVRTC, which are found at run time.")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3-matplotlib, slurm-client")
include(CPack)
