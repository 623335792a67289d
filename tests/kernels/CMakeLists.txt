# The GEMM example and the library as device code. Each compiler is optional, and none of this needs a GPU.

set(example ${PROJECT_SOURCE_DIR}/examples/gemm)
set(device_use ${CMAKE_CURRENT_SOURCE_DIR}/device_use.cu)
set(library -std=c++20 -I${PROJECT_SOURCE_DIR}/include)

include_directories(${example})
add_compile_options(-Wno-unknown-pragmas)

add_executable(tile_test tile_test.cpp)
target_link_libraries(tile_test PRIVATE origami_test_main)
add_test(NAME kernels.tile COMMAND tile_test)

add_executable(check_assembly check_assembly.cpp)
target_link_libraries(check_assembly PRIVATE origami_strict)

set(compilers ${CMAKE_CXX_COMPILER} ${ORIGAMI_CLANG})
list(FILTER compilers EXCLUDE REGEX NOTFOUND)
list(REMOVE_DUPLICATES compilers)
foreach(compiler IN LISTS compilers)
  cmake_path(GET compiler FILENAME name)
  add_test(NAME kernels.default_limits_allow_1000_configs.${name}
           COMMAND ${compiler} ${library} -fsyntax-only -DORIGAMI_NO_HIP -DSTEP=run_rank_stream_k -DCOUNT=1000
                   ${PROJECT_SOURCE_DIR}/bench/kernels/compile_time.cpp)
endforeach()

# Builds `output` with the remaining arguments in one test, and runs `check` in another.
function(add_checked_build output check)
  add_test(NAME kernels.build.${output} COMMAND ${ARGN} -o ${output})
  add_test(NAME kernels.check.${output} COMMAND ${check} ${output})
  set_tests_properties(kernels.build.${output} PROPERTIES FIXTURES_SETUP kernels.${output})
  set_tests_properties(kernels.check.${output} PROPERTIES FIXTURES_REQUIRED kernels.${output})
endfunction()

if(ORIGAMI_CLANG AND ORIGAMI_HIP_INCLUDE_DIR)
  # Old HIP headers ask for a macro that Clang no longer defines. Nothing CMAKE_CURRENT_SOURCE_DIR reads it.
  set(hip ${ORIGAMI_CLANG} -x hip ${library} -idirafter ${ORIGAMI_HIP_INCLUDE_DIR} -nogpulib -D__AMDGCN_WAVEFRONT_SIZE=64
          -Wall -Wextra -Wconversion -Wshadow -Werror)
  # One target for each matrix instruction of examples/gemm/amd.hpp.
  foreach(target gfx942 gfx950 gfx1100 gfx1201 gfx1250)
    add_checked_build(${target}.s "check_assembly;${target}"
                      ${hip} --cuda-device-only --offload-arch=${target} -O2 -S ${example}/main.cu)
  endforeach()
  add_test(NAME kernels.hip_host_pass COMMAND ${hip} --cuda-host-only --offload-arch=gfx942 -fsyntax-only
                                              ${example}/main.cu ${example}/measure.cu)
  add_test(NAME kernels.hip_device_use COMMAND ${hip} --cuda-device-only --offload-arch=gfx942 -fsyntax-only ${device_use})
else()
  message(STATUS "clang++-22 or HIP's headers were not found, so the example is not compiled for AMD GPUs")
endif()

if(ORIGAMI_NVCC)
  set(ptx ${ORIGAMI_NVCC} ${library} -arch=sm_90 --expt-relaxed-constexpr -Werror=all-warnings -ptx)
  add_checked_build(main.ptx "grep;-q;mma.sync" ${ptx} ${example}/main.cu)
  # If the model read a constant of the host, nvcc would drop the kernel's body and so the store of its result.
  add_checked_build(device_use.ptx "grep;-q;st.global" ${ptx} ${device_use})
  add_test(NAME kernels.device_faults COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_ptx.sh ${ORIGAMI_NVCC} device_use.ptx)
  set_tests_properties(kernels.device_faults PROPERTIES FIXTURES_REQUIRED kernels.device_use.ptx)
endif()
