# Each test is an external project that uses the library by one of the documented methods.

# The remaining arguments are environment variables for consume.sh.
function(add_consumer_test name method)
  add_test(NAME install.${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/consume.sh ${method})
  set_property(TEST install.${name} PROPERTY ENVIRONMENT CXX=${CMAKE_CXX_COMPILER} ${ARGN})
endfunction()

foreach(method find_package add_subdirectory fetch_content pkg_config include_path hipblaslt)
  add_consumer_test(${method} ${method})
endforeach()

if(ORIGAMI_CLANG)
  add_consumer_test(hipblaslt.clang hipblaslt CXX=${ORIGAMI_CLANG})
endif()

# The installed package also serves the distribution's CMake, which is older than this build's.
find_program(ORIGAMI_SYSTEM_CMAKE cmake PATHS /usr/bin NO_DEFAULT_PATH)
if(ORIGAMI_SYSTEM_CMAKE)
  add_consumer_test(system_cmake find_package CONSUMER_CMAKE=${ORIGAMI_SYSTEM_CMAKE})
endif()

add_test(NAME install.formocast_error_names_the_option COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -xc++
         ${PROJECT_SOURCE_DIR}/include/origami/simulator/tensilelite/formocast_simulator.hpp)
set_tests_properties(install.formocast_error_names_the_option PROPERTIES
                     PASS_REGULAR_EXPRESSION "error: [^\n]*ORIGAMI_FORMOCAST_DIR")
