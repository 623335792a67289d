# The targets that projects written for AMD's Origami link. The installed package includes this file too, so it must
# work with CMake 3.22.
if(TARGET roc::origami)
  return()
endif()

add_library(roc::origami-headers INTERFACE IMPORTED GLOBAL)
target_link_libraries(roc::origami-headers INTERFACE origami::origami)

add_library(roc::origami INTERFACE IMPORTED GLOBAL)
target_link_libraries(roc::origami INTERFACE roc::origami-headers)

# HIP's runtime, for the device query. Its own CMake package is not used: it runs the compiler, and fails where only the
# runtime is installed.
find_path(ORIGAMI_HIP_INCLUDE_DIR hip/hip_runtime_api.h HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include)
find_library(ORIGAMI_HIP_LIBRARY amdhip64 HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES lib)
if(ORIGAMI_HIP_INCLUDE_DIR AND ORIGAMI_HIP_LIBRARY)
  # ROCm's include directory may contain AMD's origami/ too, so this library's comes first.
  target_include_directories(roc::origami INTERFACE
    $<TARGET_PROPERTY:origami::origami,INTERFACE_INCLUDE_DIRECTORIES> ${ORIGAMI_HIP_INCLUDE_DIR})
  target_compile_definitions(roc::origami INTERFACE __HIP_PLATFORM_AMD__=1)
  target_link_libraries(roc::origami INTERFACE ${ORIGAMI_HIP_LIBRARY})
endif()

# Compiles the Formocast simulator from `amd_root`, a copy of AMD's Origami, against this library's headers.
function(origami_add_formocast amd_root)
  set(header origami/simulator/tensilelite/formocast_simulator.hpp)
  file(GLOB sources ${amd_root}/src/simulator/tensilelite/*.cpp)
  if(NOT sources OR NOT EXISTS ${amd_root}/include/${header})
    message(FATAL_ERROR "ORIGAMI_FORMOCAST_DIR is '${amd_root}', but must be the absolute path of a directory that "
                        "contains include/${header} and src/simulator/tensilelite/*.cpp")
  endif()

  # Only the simulator's headers are copied, since AMD's other headers have the same paths as this library's.
  set(include_dir ${CMAKE_CURRENT_BINARY_DIR}/origami-formocast)
  file(GLOB_RECURSE headers RELATIVE ${amd_root}/include ${amd_root}/include/origami/simulator/*)
  foreach(path IN LISTS headers)
    configure_file(${amd_root}/include/${path} ${include_dir}/${path} COPYONLY)
  endforeach()
  target_include_directories(roc::origami-headers INTERFACE ${include_dir})
  target_compile_definitions(roc::origami-headers INTERFACE ORIGAMI_FORMOCAST_HEADER="${include_dir}/${header}")

  add_library(origami_formocast STATIC ${sources})
  set_target_properties(origami_formocast PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(origami_formocast PRIVATE roc::origami-headers)
  target_link_libraries(roc::origami INTERFACE origami_formocast)
endfunction()

if(ORIGAMI_FORMOCAST_DIR)
  origami_add_formocast(${ORIGAMI_FORMOCAST_DIR})
endif()
