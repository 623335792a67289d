# The simulator runs thousands of launches, so it is optimized in every build.
add_executable(mapping_simulation simulation_test.cpp)
target_link_libraries(mapping_simulation PRIVATE origami_test_main)
target_compile_options(mapping_simulation PRIVATE -O2)
add_test(NAME ops.gemm.launch.simulation COMMAND mapping_simulation)
