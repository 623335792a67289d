# Every header compiles alone, with no warning. Each has one compiler, in turn; then every compiler takes them all.

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/*.hpp)
list(FILTER headers EXCLUDE REGEX "^origami/simulator/")

function(add_header_test name source compiler)
  if(compiler STREQUAL "nvcc")
    add_test(NAME embedding.header.${name}.nvcc COMMAND ${nvcc} -c ${source} -o ${source}.o)
  else()
    add_test(NAME embedding.header.${name}.${compiler} COMMAND ${${compiler}} -fsyntax-only ${source})
  endif()
endfunction()

set(every_compiler ${compilers})
if(ORIGAMI_NVCC)
  list(APPEND every_compiler nvcc)
endif()
if(ORIGAMI_CLANG)
  # Both passes of hipcc, without its headers.
  set(hip ${clang} -x hip --offload-arch=gfx942 -nogpulib -nogpuinc -DORIGAMI_NO_HIP
          -include stdlib.h "-D__host__=__attribute__((host))" "-D__device__=__attribute__((device))")
  list(APPEND every_compiler hip)
endif()

set(turns ${compilers})
set(all_includes "")
foreach(header IN LISTS headers)
  string(APPEND all_includes "#include <${header}>\n")
  file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
  list(POP_FRONT turns chosen)
  list(APPEND turns ${chosen})
  if(ORIGAMI_TEST_EVERY_HEADER_EVERYWHERE)
    set(chosen ${every_compiler})
  endif()
  foreach(compiler IN LISTS chosen)
    add_header_test(${header} ${header}.cpp ${compiler})
  endforeach()
endforeach()

file(CONFIGURE OUTPUT all_headers.cpp CONTENT "${all_includes}")
foreach(compiler IN LISTS every_compiler)
  add_header_test(all all_headers.cpp ${compiler})
endforeach()
