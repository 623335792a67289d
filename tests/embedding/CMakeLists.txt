# The library inside its users' builds: other compilers, flags and processes.
# These need more compilers than a CMake project can have, so each build is a test, which other tests then use.
# A compiler that is not installed is omitted.

option(ORIGAMI_TEST_EVERY_HEADER_EVERYWHERE "Compile each header alone with every compiler" OFF)

set(library -std=c++20 -I${PROJECT_SOURCE_DIR}/include)
set(warnings -Wall -Wextra -Wconversion -Wshadow -Werror)
list(JOIN warnings , host_warnings)

# Each compiler is a variable that holds its command line.
set(compilers cxx)
set(cxx ${CMAKE_CXX_COMPILER} ${library} ${warnings})
set(sanitizing ${cxx})
if(ORIGAMI_CLANG)
  list(APPEND compilers clang)
  set(clang ${ORIGAMI_CLANG} ${library} ${warnings})
  set(sanitizing ${clang})
endif()
set(nvcc ${ORIGAMI_NVCC} -x cu ${library} -Xcompiler=${host_warnings} -Werror=all-warnings)

# Builds `output` with the remaining arguments, after the outputs that it NEEDS.
function(add_build output)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "" NEEDS)
  add_test(NAME embedding.build.${output} COMMAND ${_UNPARSED_ARGUMENTS} -o ${output})
  set_tests_properties(embedding.build.${output} PROPERTIES FIXTURES_SETUP ${output} FIXTURES_REQUIRED "${_NEEDS}")
endfunction()

# Runs a shell command, after the outputs that the remaining arguments name are built.
function(add_run name line)
  add_test(NAME embedding.${name} COMMAND sh -c "${line}")
  set_tests_properties(embedding.${name} PROPERTIES FIXTURES_SETUP ${name} FIXTURES_REQUIRED "${ARGN}")
endfunction()

include(headers.cmake)
include(agreement.cmake)
include(processes.cmake)
include(errors.cmake)
