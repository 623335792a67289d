# Bad input where no exception can be thrown.

add_build(no_exceptions ${cxx} -fno-exceptions ${CMAKE_CURRENT_SOURCE_DIR}/no_exceptions.cpp)
add_run(abort_without_exceptions "! ./no_exceptions 2> abort.txt && grep 'config.mt is 64x0x64' abort.txt" no_exceptions)

# What the diagnostics must contain, for each line of compile_errors.cpp.
set(causes "the list of configs is empty" "each dimension must be 1 to" "no config can run: over LDS" "problem.size.m"
           "hardware.N_CU" "not model_t::gemm" "the architecture '" "the device query needs HIP")
list(JOIN causes ".*" every_cause)

foreach(compiler cxx clang)
  if(compiler IN_LIST compilers)
    set(check ${${compiler}} -fsyntax-only -DORIGAMI_NO_HIP ${CMAKE_CURRENT_SOURCE_DIR}/compile_errors.cpp)
    add_test(NAME embedding.good_input_compiles.${compiler} COMMAND ${check})
    add_test(NAME embedding.bad_input_stops_the_build.${compiler} COMMAND ${check} -DBROKEN)
    set_tests_properties(embedding.bad_input_stops_the_build.${compiler} PROPERTIES
                         PASS_REGULAR_EXPRESSION "${every_cause}")
  endif()
endforeach()

foreach(compiler IN LISTS compilers)
  add_test(NAME embedding.cxx17_gives_one_error.${compiler}
           COMMAND ${${compiler}} -std=c++17 -fsyntax-only origami/origami.hpp.cpp)
  set_tests_properties(embedding.cxx17_gives_one_error.${compiler} PROPERTIES
                       PASS_REGULAR_EXPRESSION "error: [^\n]*C[+][+]20" FAIL_REGULAR_EXPRESSION "error: .*error: ")
endforeach()
