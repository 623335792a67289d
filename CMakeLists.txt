cmake_minimum_required(VERSION 4.4)

file(STRINGS include/origami/version.hpp origami_version_line REGEX "define ORIGAMI_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" origami_version "${origami_version_line}")
project(origami VERSION ${origami_version} LANGUAGES CXX
        DESCRIPTION "Predicts the latency of a GPU kernel, and selects its tile and launch")

# Inside another project, the defaults leave nothing to build and nothing to find.
option(ORIGAMI_BUILD_COMMAND "Build the origami command" ${PROJECT_IS_TOP_LEVEL})
option(ORIGAMI_BUILD_TESTING "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ORIGAMI_BUILD_EXAMPLES "Build the GEMM example with nvcc" OFF)
option(ORIGAMI_BUILD_BENCHMARKS "Build the benchmarks" ${ORIGAMI_BUILD_TESTING})
option(ORIGAMI_ENABLE_PYTHON "Build the Python extension" OFF)
option(ORIGAMI_ENABLE_FETCH "Download the dependencies that the system lacks" ON)
option(ORIGAMI_ENABLE_INSTALL "The default of ORIGAMI_INSTALL, under the name that hipBLASLt sets" ON)
option(ORIGAMI_INSTALL "Install the headers and the package files" ${ORIGAMI_ENABLE_INSTALL})
option(ORIGAMI_WARNINGS_AS_ERRORS "Fail on a warning in Origami's own programs" OFF)
option(ORIGAMI_UNITY_BUILD "Compile each of Origami's programs as a few large files; turn off to edit them" ON)
option(ORIGAMI_SINGLE_UNIT "Compile all operations in one translation unit: less CPU time, but less parallelism" OFF)
option(ORIGAMI_BUILD_SHARED_LIBS "Ignored: the library is headers only" OFF)
set(ORIGAMI_FORMOCAST_DIR "" CACHE PATH "A copy of AMD's Origami, whose Formocast simulator roc::origami then includes")

include(GNUInstallDirs)

add_library(origami INTERFACE)
target_compile_features(origami INTERFACE cxx_std_20)
target_include_directories(origami INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
add_library(origami::origami ALIAS origami)
include(cmake/origami-roc-targets.cmake)

include(cmake/dependencies.cmake)
include(cmake/programs.cmake)
if(ORIGAMI_INSTALL)
  include(cmake/install.cmake)
endif()

if(ORIGAMI_BUILD_TESTING)
  enable_testing()
endif()
if(ORIGAMI_BUILD_COMMAND)
  add_subdirectory(tools/origami)
endif()
if(ORIGAMI_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(ORIGAMI_ENABLE_PYTHON)
  block()
    set(CMAKE_CXX_STANDARD 20)  # The extension also builds with GCC 13.
    add_subdirectory(python)
  endblock()
endif()
if(ORIGAMI_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(ORIGAMI_BUILD_TESTING)
  add_subdirectory(tests)
endif()
