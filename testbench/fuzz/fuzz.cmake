# Every build compiles the fuzzers and tests their seeds. One for `./run fuzz` also links them to libFuzzer.
file(GLOB_RECURSE fuzz_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
list(FILTER fuzz_sources EXCLUDE REGEX "/(libfuzzer|seeds_test)\\.cpp$")
pkg_check_modules(CONTAINER REQUIRED IMPORTED_TARGET libxxhash libzstd)
add_library(fuzzers OBJECT ${fuzz_sources})
target_link_libraries(fuzzers PUBLIC dtexl_virgl GTest::gmock PkgConfig::CONTAINER)
add_library(fuzz_entry OBJECT ${CMAKE_CURRENT_LIST_DIR}/libfuzzer.cpp)
target_link_libraries(fuzz_entry PRIVATE dtexl_base)

add_executable(test_fuzz ${CMAKE_CURRENT_LIST_DIR}/seeds_test.cpp)
target_link_libraries(test_fuzz PRIVATE fuzzers GTest::gtest_main)
target_link_options(test_fuzz PRIVATE LINKER:--as-needed)
gtest_discover_tests(test_fuzz DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

foreach(target fuzzers fuzz_entry test_fuzz)
  target_compile_options(${target} PRIVATE -O0)
endforeach()

if(DTEXL_SANITIZE MATCHES fuzzer-no-link)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fuzzers fuzz_entry)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
  # Only the product's edges count as coverage.
  target_compile_options(fuzzers PRIVATE -fno-sanitize=fuzzer-no-link)
  target_compile_options(fuzz_entry PRIVATE -fno-sanitize=fuzzer-no-link)
endif()
