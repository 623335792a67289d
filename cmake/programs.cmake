# Build settings of Origami's own programs. None of them reaches a project that uses the library.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Stops unless the compiler is GCC 16, or another compiler with a C++23 standard library.
function(origami_check_toolchain)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 16)
      return()
    endif()
  elseif(cxx_std_23 IN_LIST CMAKE_CXX_COMPILE_FEATURES)
    include(CheckIncludeFileCXX)
    check_include_file_cxx(print ORIGAMI_HAS_STD_PRINT)
    if(ORIGAMI_HAS_STD_PRINT)
      return()
    endif()
  endif()
  message(FATAL_ERROR
    "Origami's command, tests and benchmarks require GCC 16 (or Clang with its standard library), but "
    "${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Install GCC 16 (see "
    "docs/install.md) and configure again with --fresh -DCMAKE_CXX_COMPILER=<its g++>. The headers alone require only "
    "C++20: -DORIGAMI_BUILD_COMMAND=OFF -DORIGAMI_BUILD_TESTING=OFF.")
endfunction()

if(ORIGAMI_BUILD_COMMAND OR ORIGAMI_BUILD_TESTING OR ORIGAMI_BUILD_BENCHMARKS)
  origami_check_toolchain()
endif()

set(ORIGAMI_WARNINGS -Wall -Wextra -Wconversion -Wshadow $<$<BOOL:${ORIGAMI_WARNINGS_AS_ERRORS}>:-Werror>)

# The library, with the warnings that apply to this project's code.
add_library(origami_strict INTERFACE)
target_link_libraries(origami_strict INTERFACE origami::origami)
target_compile_options(origami_strict INTERFACE "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:${ORIGAMI_WARNINGS}>")

# Parsing the headers costs more than most sources do, so a full build compiles `target` as two unity files.
function(origami_unite target)
  get_target_property(sources ${target} SOURCES)
  list(LENGTH sources source_count)
  math(EXPR batch_size "(${source_count} + 1) / 2")
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ORIGAMI_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE ${batch_size})
endfunction()
