cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(WAY STREQUAL find_package)
  find_package(origami 0.1 REQUIRED)
  find_package(origami REQUIRED)  # as two parts of one project would
elseif(WAY STREQUAL add_subdirectory)
  add_subdirectory(${ORIGIN} origami)
else()
  include(FetchContent)
  FetchContent_Declare(origami GIT_REPOSITORY ${ORIGIN} GIT_TAG main)
  FetchContent_MakeAvailable(origami)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE ${LINK})

foreach(property INTERFACE_LINK_LIBRARIES INTERFACE_COMPILE_OPTIONS INTERFACE_COMPILE_DEFINITIONS)
  get_target_property(leak origami::origami ${property})
  if(leak)
    message(FATAL_ERROR "origami::origami passes on ${property}: ${leak}")
  endif()
endforeach()
foreach(leak CMAKE_BUILD_TYPE CMAKE_CXX_STANDARD CMAKE_C_COMPILER CLI11_DIR ZLIB_LIBRARY_RELEASE nlohmann_json_DIR NLopt_DIR
             LIBCSV_LIBRARY doctest_DIR benchmark_DIR)
  if(${leak})
    message(FATAL_ERROR "Origami has set ${leak} in its consumer")
  endif()
endforeach()
