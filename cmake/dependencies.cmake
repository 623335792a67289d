# Dependencies of the command, the tests and the benchmarks. The library has none.

# Downloads a dependency and adds it to the build, but not to the installation. The remaining arguments go to
# FetchContent_Declare.
function(origami_fetch name debian_package)
  if(NOT ORIGAMI_ENABLE_FETCH)
    message(FATAL_ERROR "${name} was not found. Install it (on Debian: ${debian_package}), or set ORIGAMI_ENABLE_FETCH=ON.")
  endif()
  message(STATUS "${name} was not found (on Debian: ${debian_package}); downloading it")
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  set(BUILD_SHARED_LIBS OFF)
  include(FetchContent)
  FetchContent_Declare(${name} ${ARGN} EXCLUDE_FROM_ALL SYSTEM)
  FetchContent_MakeAvailable(${name})
endfunction()

# Defines TARGET from the system's package (at least VERSION), or else from TAG of the GitHub REPOSITORY.
# ALTERNATIVES are other names under which the package or its source tree may define the target.
function(origami_find_or_fetch name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "VERSION;TARGET;DEBIAN;REPOSITORY;TAG" ALTERNATIVES)
  if(TARGET ${arg_TARGET})
    return()
  endif()
  find_package(${name} ${arg_VERSION} QUIET)
  if(NOT ${name}_FOUND)
    origami_fetch(${name} "${arg_DEBIAN}"
                  GIT_REPOSITORY https://github.com/${arg_REPOSITORY} GIT_TAG ${arg_TAG} GIT_SHALLOW ON)
  endif()
  foreach(alternative IN LISTS arg_ALTERNATIVES)
    if(TARGET ${alternative} AND NOT TARGET ${arg_TARGET})
      add_library(${arg_TARGET} ALIAS ${alternative})
    endif()
  endforeach()
endfunction()

function(origami_require_CLI11)
  origami_find_or_fetch(CLI11 VERSION 2.1 TARGET CLI11::CLI11 DEBIAN libcli11-dev REPOSITORY CLIUtils/CLI11 TAG v2.7.2)
endfunction()

function(origami_require_nlohmann_json)
  origami_find_or_fetch(nlohmann_json VERSION 3.11 TARGET nlohmann_json::nlohmann_json DEBIAN nlohmann-json3-dev
                        REPOSITORY nlohmann/json TAG v3.12.0)
endfunction()

# Debian has two packages named NLopt, and find_package may select either. nlopt_cxx is a superset of nlopt.
function(origami_require_NLopt)
  foreach(component PYTHON OCTAVE MATLAB GUILE JAVA SWIG TESTS)
    set(NLOPT_${component} OFF)
  endforeach()
  origami_find_or_fetch(NLopt VERSION 2.7 TARGET NLopt::nlopt ALTERNATIVES NLopt::nlopt_cxx nlopt
                        DEBIAN "libnlopt-dev libnlopt-cxx-dev" REPOSITORY stevengj/nlopt TAG v2.11.0)
endfunction()

function(origami_require_ZLIB)
  foreach(option BUILD_SHARED BUILD_TESTING INSTALL)
    set(ZLIB_${option} OFF)
  endforeach()
  origami_find_or_fetch(ZLIB VERSION 1.2 TARGET ZLIB::ZLIB ALTERNATIVES zlibstatic DEBIAN zlib1g-dev
                        REPOSITORY madler/zlib TAG v1.3.2)
endfunction()

function(origami_require_doctest)
  origami_find_or_fetch(doctest VERSION 2.4 TARGET doctest::doctest DEBIAN doctest-dev
                        REPOSITORY doctest/doctest TAG v2.5.2)
endfunction()

function(origami_require_benchmark)
  set(BENCHMARK_ENABLE_TESTING OFF)
  set(BENCHMARK_ENABLE_WERROR OFF)
  origami_find_or_fetch(benchmark VERSION 1.7 TARGET benchmark::benchmark_main DEBIAN libbenchmark-dev
                        REPOSITORY google/benchmark TAG v1.9.5)
endfunction()

# libcsv is one C file and has no CMake package.
function(origami_require_libcsv)
  if(TARGET libcsv)
    return()
  endif()
  find_path(LIBCSV_INCLUDE_DIR csv.h)
  find_library(LIBCSV_LIBRARY csv)
  if(LIBCSV_INCLUDE_DIR AND LIBCSV_LIBRARY)
    add_library(libcsv INTERFACE IMPORTED)
    target_include_directories(libcsv INTERFACE ${LIBCSV_INCLUDE_DIR})
    target_link_libraries(libcsv INTERFACE ${LIBCSV_LIBRARY})
  else()
    origami_fetch(libcsv libcsv-dev GIT_REPOSITORY https://github.com/rgamble/libcsv
                  GIT_TAG 44f79cf45e17175c2549689e2a9d2784de568456)
    FetchContent_GetProperties(libcsv)
    add_library(libcsv STATIC ${libcsv_SOURCE_DIR}/libcsv.c)
    target_include_directories(libcsv SYSTEM PUBLIC ${libcsv_SOURCE_DIR})
  endif()
endfunction()

# Makes the targets of the named dependencies visible in the calling directory.
function(origami_require)
  foreach(name IN LISTS ARGN)
    cmake_language(CALL origami_require_${name})
  endforeach()
endfunction()
