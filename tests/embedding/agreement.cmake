# Bit-identical results: at compile time and at run time, whatever the compiler and its flags.

function(add_agreement name)
  add_build(${name} ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/agreement.cpp)
  if(name STREQUAL "plain" OR -ffast-math IN_LIST ARGN)
    add_run(agreement.${name} "./${name} > ${name}.txt" ${name})
  else()
    add_run(agreement.${name} "./${name} | cmp - plain.txt" ${name} agreement.plain)
  endif()
endfunction()

add_agreement(plain ${cxx} -O0)
# -Wpsabi reports an AVX2 function that is called from outside run_vectorized.
add_agreement(cpu_dispatch ${cxx} -O2 -Wpsabi)
add_agreement(native ${cxx} -O3 -march=native)
add_agreement(fast_math ${cxx} -O2 -ffast-math -fno-exceptions -fno-rtti)
if(ORIGAMI_CLANG)
  add_agreement(clang_plain ${clang} -O0 -fno-exceptions -fno-rtti)
  # HIP compiles with this contraction.
  add_agreement(clang_cpu_dispatch ${clang} -O1 -ffp-contract=fast)
endif()
if(ORIGAMI_NVCC)
  add_agreement(nvcc ${nvcc})
endif()

# GCC's UBSan stops treating some comparisons of addresses as constant.
add_test(NAME embedding.constant_under_ubsan COMMAND ${cxx} -fsanitize=undefined -fsyntax-only ${CMAKE_CURRENT_SOURCE_DIR}/agreement.cpp)
