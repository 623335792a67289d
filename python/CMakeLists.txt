# The extension. pip builds this directory alone; ORIGAMI_ENABLE_PYTHON adds it to the library's build.
# pip uses the system's CMake if it has this version, so that a build without network access needs no newer one.
cmake_minimum_required(VERSION 3.22...4.4)
project(origami_python LANGUAGES CXX)

find_package(Threads REQUIRED)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind 3.1 CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "The extension needs nanobind 3.1 or later: ${Python_EXECUTABLE} -m pip install nanobind")
endif()

file(GLOB shared_sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB gemm_sources CONFIGURE_DEPENDS src/ops/gemm/*.cpp)
file(GLOB operation_sources CONFIGURE_DEPENDS src/ops/*.cpp)
nanobind_add_module(origami_extension NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN origami_gemm ${gemm_sources}
                    ${operation_sources} ${shared_sources})
# One translation unit for each operation instantiates its model once, and one more holds all other sources.
set_source_files_properties(${shared_sources} PROPERTIES UNITY_GROUP shared)
set_source_files_properties(${gemm_sources} PROPERTIES UNITY_GROUP gemm)
if(ORIGAMI_SINGLE_UNIT)
  set_source_files_properties(${shared_sources} ${gemm_sources} ${operation_sources} PROPERTIES UNITY_GROUP all)
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/origami)
file(MAKE_DIRECTORY ${package})
set_target_properties(origami_extension PROPERTIES OUTPUT_NAME origami LIBRARY_OUTPUT_DIRECTORY ${package}
                      CXX_SCAN_FOR_MODULES OFF UNITY_BUILD_MODE GROUP UNITY_BUILD ON)
target_include_directories(origami_extension PRIVATE src)
target_compile_definitions(origami_extension PRIVATE ORIGAMI_NO_HIP)
target_link_libraries(origami_extension PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
# Each call copies its list of configs, which GCC's own `rep movs` does at a third of the speed of memcpy.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-mstringop-strategy=libcall ORIGAMI_HAS_STRINGOP_STRATEGY)
if(ORIGAMI_HAS_STRINGOP_STRATEGY)
  target_compile_options(origami_extension PRIVATE -mstringop-strategy=libcall)
endif()
# The model is vectorized explicitly, so -O3 would only lengthen the build.
target_compile_options(origami_extension PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang>>:-O2>)

if(PROJECT_IS_TOP_LEVEL)
  find_path(JSON_INCLUDE_DIR nlohmann/json.hpp PATH_SUFFIXES nlohmann_json/include REQUIRED)
  target_include_directories(origami_extension PRIVATE include)
  target_include_directories(origami_extension SYSTEM PRIVATE ${JSON_INCLUDE_DIR})
  target_compile_features(origami_extension PRIVATE cxx_std_20)
  nanobind_add_stub(origami_stub MODULE origami.origami INCLUDE_PRIVATE OUTPUT ${package}/origami.pyi
                    PYTHON_PATH ${CMAKE_CURRENT_BINARY_DIR} DEPENDS origami_extension)
  install(TARGETS origami_extension LIBRARY DESTINATION origami)
  install(FILES ${package}/origami.pyi DESTINATION origami)
  return()
endif()

origami_require(nlohmann_json)
target_link_libraries(origami_extension PRIVATE origami_strict nlohmann_json::nlohmann_json)
set_target_properties(origami_extension PROPERTIES UNITY_BUILD ${ORIGAMI_UNITY_BUILD})

# With the build's python directory on PYTHONPATH, `import origami` works.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/origami origami/*)
list(REMOVE_ITEM modules __pycache__)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/origami/${module} ${package}/${module} SYMBOLIC)
endforeach()

if(ORIGAMI_BUILD_TESTING)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -m pytest --quiet ${CMAKE_CURRENT_SOURCE_DIR}/tests)
  set_tests_properties(python PROPERTIES ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR})
endif()
