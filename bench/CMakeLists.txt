origami_require(benchmark)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_bench.cpp)
add_executable(origami_bench ${sources})
target_link_libraries(origami_bench PRIVATE origami_strict benchmark::benchmark_main)
origami_unite(origami_bench)
