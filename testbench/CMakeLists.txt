find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Makes a test program from the sources in FOLDER: unit/shader gives test_unit_shader.
# Each case runs in its own process, because SystemC elaborates only once.
function(dtexl_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  string(REPLACE "/" "_" name "test_${folder}")
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${ARGN} GTest::gmock rapidcheck)
  target_compile_options(${name} PRIVATE -O0)  # tests spend their time compiling, not running
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300
                       ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

dtexl_tests(unit/base dtexl_base GTest::gtest_main)

dtexl_tests(unit/texture dtexl_texture GTest::gtest_main)

dtexl_tests(unit/shader dtexl_shader GTest::gtest_main)

dtexl_tests(unit/render dtexl_driver GTest::gtest_main)

dtexl_tests(unit/scheduling dtexl_scheduling GTest::gtest_main)

dtexl_tests(unit/workload dtexl_driver GTest::gtest_main)

dtexl_tests(unit/driver dtexl_driver GTest::gtest_main)

add_library(systemc_main OBJECT support/systemc_main.cpp)
target_link_libraries(systemc_main PUBLIC SystemC::systemc GTest::gtest)
dtexl_tests(module/memory dtexl_memory systemc_main)
dtexl_tests(module/gpu dtexl_system systemc_main)
