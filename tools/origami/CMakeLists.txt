enable_language(C)  # for libcsv, NLopt and zlib, where they are built from source
origami_require(CLI11 nlohmann_json NLopt libcsv ZLIB)
find_package(Threads REQUIRED)

set(shard_count 4)
if(ORIGAMI_SINGLE_UNIT)
  set(shard_count 1)
endif()
# The model is vectorized explicitly, so -O3 would only lengthen the build.
set(optimization $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang>>:-O2>)

add_library(origami_command_options INTERFACE)
target_include_directories(origami_command_options INTERFACE .)
target_compile_definitions(origami_command_options INTERFACE ORIGAMI_SHARD_COUNT=${shard_count})
target_link_libraries(origami_command_options INTERFACE
  origami_strict CLI11::CLI11 nlohmann_json::nlohmann_json NLopt::nlopt libcsv ZLIB::ZLIB Threads::Threads)

# The code that runs for each row, or in each step of a fit.
set(row_sources input/gpu_columns.cpp input/number_columns.cpp input/table_reader.cpp output/csv_writer.cpp
                calibrate/fit.cpp)
add_executable(origami_command ${row_sources})
set_target_properties(origami_command PROPERTIES
  OUTPUT_NAME origami UNITY_BUILD ${ORIGAMI_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(origami_command PRIVATE origami_command_options)

# The operations, distributed over translation units that compile in parallel.
math(EXPR last_shard "${shard_count} - 1")
foreach(shard RANGE ${last_shard})
  add_library(origami_command_shard_${shard} OBJECT operation/shard.cpp)
  target_compile_definitions(origami_command_shard_${shard} PRIVATE ORIGAMI_SHARD=${shard})
  target_compile_options(origami_command_shard_${shard} PRIVATE ${optimization})
  target_link_libraries(origami_command_shard_${shard} PRIVATE origami_command_options)
  target_link_libraries(origami_command PRIVATE origami_command_shard_${shard})
endforeach()

# Option parsing and reports run once, so optimizing them would only cost build time. As an archive they are linked last,
# so the linker keeps the optimized copy of an inline function.
file(GLOB_RECURSE frontend_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM frontend_sources ${row_sources} operation/shard.cpp)
add_library(origami_command_frontend STATIC ${frontend_sources})
set_target_properties(origami_command_frontend PROPERTIES UNITY_BUILD ${ORIGAMI_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(origami_command_frontend PRIVATE "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-O0>")
target_link_libraries(origami_command_frontend PRIVATE origami_command_options)
target_link_libraries(origami_command PRIVATE origami_command_frontend)

if(ORIGAMI_INSTALL)
  install(TARGETS origami_command)
endif()
