# A directory with a CMakeLists.txt is a suite, which builds its own programs. Every other *_test.cpp is a unit test.
origami_require(doctest nlohmann_json)
find_package(Threads REQUIRED)

set(ORIGAMI_TEST_TOPICS "*" CACHE STRING "Which tests/**/<topic>_test.cpp to build, as a list of patterns")
set(ORIGAMI_TEST_SUITES "*" CACHE STRING "Which suites under tests/ to build: * or a list of directories")
set(ORIGAMI_TEST_OPTIMIZATION -O0 CACHE STRING "The optimization flag of the test programs")
add_compile_options(${ORIGAMI_TEST_OPTIMIZATION})

# Optional compilers. The suites omit the tests that need a missing one.
find_program(ORIGAMI_CLANG clang++-22)
find_program(ORIGAMI_NVCC nvcc PATHS /usr/local/cuda/bin)

file(GLOB_RECURSE suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CMakeLists.txt)
list(FILTER suites EXCLUDE REGEX "^CMakeLists.txt$|^install/.+/")
list(TRANSFORM suites REPLACE "/CMakeLists.txt$" "")

list(TRANSFORM ORIGAMI_TEST_TOPICS APPEND _test.cpp OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})
list(JOIN suites "|" suite_regex)
list(FILTER sources EXCLUDE REGEX "^(${suite_regex})/")

add_library(origami_test_main OBJECT main.cpp)
target_link_libraries(origami_test_main PUBLIC
  origami_strict doctest::doctest nlohmann_json::nlohmann_json Threads::Threads)
# Under Clang, Debian's doctest includes <ciso646>, which GCC 16's library answers with a #warning.
target_compile_options(origami_test_main PUBLIC $<$<CXX_COMPILER_ID:Clang>:-Wno-cpp>)
target_include_directories(origami_test_main INTERFACE .)
target_compile_definitions(origami_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                           INTERFACE ORIGAMI_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(origami_tests ${sources})
target_link_libraries(origami_tests PRIVATE origami_test_main)
origami_unite(origami_tests)

foreach(source IN LISTS sources)
  string(REPLACE _test.cpp "" topic ${source})
  string(REPLACE / . topic ${topic})
  add_test(NAME unit.${topic} COMMAND origami_tests --source-file=*/tests/${source})
  set_tests_properties(unit.${topic} PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 ")

  # The target check.select.rank compiles and runs select/rank_test.cpp alone.
  add_executable(unit.${topic} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(unit.${topic} PRIVATE origami_test_main)
  add_custom_target(check.${topic} COMMAND unit.${topic} USES_TERMINAL)
endforeach()

foreach(suite IN LISTS suites)
  if(ORIGAMI_TEST_SUITES STREQUAL "*" OR suite IN_LIST ORIGAMI_TEST_SUITES)
    add_subdirectory(${suite})
  endif()
endforeach()
