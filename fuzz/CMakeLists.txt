# Each NAME.cpp is the libFuzzer target fuzz_NAME, and the files in a folder NAME, if there is one, are its seeds.
# The preset "fuzz" also instruments the library. Other Clang builds only show that the targets build and start.
add_custom_target(belay_fuzzers)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${source})
  belay_configure(fuzz_${name})
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(fuzz_${name} PRIVATE BELAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  belay_link_present(fuzz_${name})
  add_dependencies(belay_fuzzers fuzz_${name})
endforeach()
