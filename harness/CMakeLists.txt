dogcat_library(harness USES litmus results kernels analysis)
target_link_libraries(dogcat_harness PRIVATE dogcat_cuda_headers CLI11::CLI11 ${CMAKE_DL_LIBS})
dogcat_embed(dogcat_harness profile_files profiles *.json)
# What an exported kernel launches its waves with.
dogcat_embed(dogcat_harness wave_host_files .. harness/export/wave_main.cuh harness/gpu/driver.?pp harness/gpu/driver_api.?pp
             harness/waves/wave_runner.?pp harness/waves/wave_space.hpp harness/waves/wave_streams.?pp
             kernels/device/wave_arguments.h kernels/rewrite/wave_plan.hpp kernels/toolchain/shared_library.?pp
             litmus/support/environment.hpp litmus/support/error.hpp)

add_executable(dogcat cli/main.cpp)
target_link_libraries(dogcat PRIVATE dogcat_harness)

# Made with the program, so that installing needs no other target built.
if(NOT CMAKE_CROSSCOMPILING)
  foreach(shell bash zsh fish)
    add_custom_command(TARGET dogcat POST_BUILD COMMAND dogcat completion ${shell} > completion.${shell}
                       BYPRODUCTS completion.${shell} VERBATIM)
  endforeach()
endif()
