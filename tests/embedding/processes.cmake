# Several copies, threads and kinds of translation unit in one process. The log is on, being the only global state.

set(logging "ANALYTICAL_GEMM_DEBUG=1 ORIGAMI_LOG_FILE")
# Some sanitizer runtimes crash on kernels that randomise addresses widely. Some containers forbid turning that off.
execute_process(COMMAND setarch -R true RESULT_VARIABLE is_forbidden ERROR_QUIET)
if(is_forbidden EQUAL 0)
  set(unrandomised "setarch -R")
endif()
set(asan ${sanitizing} -fsanitize=address)

add_build(plugin.o ${asan} -fPIC -c ${CMAKE_CURRENT_SOURCE_DIR}/plugin.cpp)
add_build(first.so ${asan} -shared plugin.o NEEDS plugin.o)
add_build(same_version.so ${asan} -shared plugin.o NEEDS plugin.o)
add_build(other_version.so ${asan} -fPIC -shared -DORIGAMI_ABI=other_version ${CMAKE_CURRENT_SOURCE_DIR}/plugin.cpp)
add_build(plugin_host ${asan} ${CMAKE_CURRENT_SOURCE_DIR}/plugin_host.cpp -ldl)
add_run(shared_libraries
        "rm -f plugins.csv && ${logging}=plugins.csv ${unrandomised} ./plugin_host ./first.so ./same_version.so ./other_version.so && test -s plugins.csv"
        plugin_host first.so same_version.so other_version.so)

add_build(threads ${sanitizing} -fsanitize=thread -pthread ${CMAKE_CURRENT_SOURCE_DIR}/threads.cpp)
set(threads "${unrandomised} ./threads")
add_run(shared_selector "${threads} && rm -f threads.csv && ${logging}=threads.csv ${threads} && test -s threads.csv" threads)

if(ORIGAMI_HIP_INCLUDE_DIR)
  set(with_hip -D__HIP_PLATFORM_AMD__ -idirafter ${ORIGAMI_HIP_INCLUDE_DIR})
  # Nothing is inlined, so the linker keeps one copy of each function, from whichever object comes first.
  add_build(with_hip.o ${cxx} ${with_hip} -DWITH_HIP -march=native -c ${CMAKE_CURRENT_SOURCE_DIR}/mixed.cpp)
  add_build(without_hip.o ${cxx} -DORIGAMI_NO_HIP -c ${CMAKE_CURRENT_SOURCE_DIR}/mixed.cpp)
  add_build(runtime.o ${cxx} ${with_hip} -c ${CMAKE_CURRENT_SOURCE_DIR}/../hardware/device/fake_runtime.cpp)
  set(objects with_hip.o runtime.o without_hip.o)
  add_build(hip_first ${cxx} ${objects} NEEDS ${objects})
  list(REVERSE objects)
  add_build(hip_last ${cxx} ${objects} NEEDS ${objects})
  add_run(mixed_translation_units "./hip_first && ./hip_last" hip_first hip_last)
endif()
