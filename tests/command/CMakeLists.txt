# The fuzzer of the command's file readers. pytest runs the rest of this directory.
option(ORIGAMI_BUILD_FUZZERS "Build the fuzzers, which need Clang" OFF)
if(ORIGAMI_BUILD_FUZZERS)
  origami_require(libcsv ZLIB nlohmann_json)
  set(command_dir ${PROJECT_SOURCE_DIR}/tools/origami)
  file(GLOB readers CONFIGURE_DEPENDS ${command_dir}/input/*.cpp)
  add_executable(origami_fuzz_readers fuzz_readers.cpp ${readers})
  set_target_properties(origami_fuzz_readers PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(origami_fuzz_readers PRIVATE ${command_dir})
  target_compile_options(origami_fuzz_readers PRIVATE -fsanitize=fuzzer)
  target_link_libraries(origami_fuzz_readers PRIVATE
    origami_strict ZLIB::ZLIB libcsv nlohmann_json::nlohmann_json -fsanitize=fuzzer)

  # The first directory receives the inputs that the fuzzer finds.
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/corpus)
  add_test(NAME command.fuzz_readers
           COMMAND origami_fuzz_readers -seed=1 -runs=4000 -verbosity=0 -close_fd_mask=2
                   corpus ${CMAKE_CURRENT_SOURCE_DIR}/samples)
endif()
