find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# The folders whose tests start the renderer's workers, which are the only host threads. They run under TSan.
set(threaded_folders unit/render module/gpu)
add_custom_target(threaded_tests)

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
  target_link_options(${name} PRIVATE LINKER:--as-needed)  # else unused SystemC asks for an sc_main
  if(folder IN_LIST threaded_folders)
    add_dependencies(threaded_tests ${name})
    set(labels LABELS threaded)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300
                       ENVIRONMENT RC_PARAMS=seed=1 ${labels})
endfunction()

dtexl_tests(unit/base dtexl_base GTest::gtest_main)

find_package(PNG REQUIRED)
dtexl_tests(unit/system dtexl_report PNG::PNG GTest::gtest_main)

find_package(nlohmann_json REQUIRED)
dtexl_tests(system dtexl_base nlohmann_json::nlohmann_json GTest::gtest_main)
add_dependencies(test_system dtexl)
target_compile_definitions(test_system PRIVATE DTEXL_PROGRAM="$<TARGET_FILE:dtexl>"
                                               DTEXL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_test(NAME RunScript COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/system/run_script_test.sh ${PROJECT_SOURCE_DIR}/run)
add_test(NAME SuiteScript COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/system/suite_test.sh
                                  ${PROJECT_SOURCE_DIR}/platform/study/suite.sh $<TARGET_FILE:dtexl_preload_player>)
add_test(NAME PaperScript COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/system/paper_test.py $<TARGET_FILE:dtexl>)
# Debian's Selenium is for the system's Python, which need not be the first on PATH.
add_test(NAME ReportPage
         COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/system/report_page_test.py $<TARGET_FILE:dtexl>)
add_test(NAME SchedulerGuide COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/system/scheduler_guide_test.py
                                     ${PROJECT_BINARY_DIR})
add_test(NAME Slurm COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/system/slurm_test.py $<TARGET_FILE:dtexl>
                            ${PROJECT_BINARY_DIR}/slurm)
set_tests_properties(Slurm PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)

pkg_check_modules(GLES REQUIRED IMPORTED_TARGET egl glesv2)
add_executable(opengl_program system/opengl_program.c)
target_include_directories(opengl_program PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(opengl_program PRIVATE PkgConfig::GLES Threads::Threads)
add_dependencies(test_system opengl_program)
target_link_libraries(test_system PRIVATE dtexl_workload PNG::PNG)
target_compile_definitions(test_system PRIVATE DTEXL_OPENGL_PROGRAM="$<TARGET_FILE:opengl_program>")

add_executable(compressed_program system/compressed_program.c)
target_include_directories(compressed_program PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(compressed_program PRIVATE PkgConfig::GLES)
add_dependencies(test_system compressed_program)
target_compile_definitions(test_system PRIVATE DTEXL_COMPRESSED_PROGRAM="$<TARGET_FILE:compressed_program>")

add_test(NAME Piglit.Sample
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/conformance/piglit.py --dtexl $<TARGET_FILE:dtexl> --sample --verbose)
set_tests_properties(Piglit.Sample PROPERTIES SKIP_RETURN_CODE 77)
add_test(NAME Piglit.Scoring COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/conformance/score_test.py)

dtexl_tests(unit/virgl dtexl_virgl GTest::gtest_main)

dtexl_tests(unit/texture dtexl_texture GTest::gtest_main)

dtexl_tests(unit/shader dtexl_shader GTest::gtest_main)

dtexl_tests(unit/render dtexl_driver GTest::gtest_main)

dtexl_tests(unit/scheduling dtexl_scheduling GTest::gtest_main)

dtexl_tests(unit/workload dtexl_driver PNG::PNG GTest::gtest_main)

dtexl_tests(unit/driver dtexl_driver GTest::gtest_main)
add_test(NAME DriverCore.LinksWithNoLibrary
         COMMAND ${CMAKE_C_COMPILER} -std=c11 -O2 -ffreestanding -fno-stack-protector -nostdlib -shared -fPIC -Wl,--no-undefined
                 -I${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/platform/driver/core.c -o driver_core.so)

include(fuzz/fuzz.cmake)

add_library(systemc_main OBJECT support/systemc_main.cpp)
target_link_libraries(systemc_main PUBLIC dtexl::systemc GTest::gtest)
dtexl_tests(module/transport dtexl_transport systemc_main)
dtexl_tests(module/memory dtexl_memory systemc_main)
dtexl_tests(module/display dtexl_system systemc_main)
dtexl_tests(module/gpu dtexl_system systemc_main)
dtexl_tests(module/validation dtexl_study systemc_main)
dtexl_tests(module/logs dtexl_report nlohmann_json::nlohmann_json systemc_main)
dtexl_tests(module/comparison dtexl_study systemc_main)
dtexl_tests(module/sprite_engine dtexl_system systemc_main)
dtexl_tests(unit/sprite_engine dtexl_display GTest::gtest_main)

add_executable(random_configs random/random_configs.cpp)
target_link_libraries(random_configs PRIVATE dtexl_report)
add_test(NAME RandomConfigs COMMAND random_configs 40)

add_test(NAME DevicePage COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/system/device_page_test.py ${CMAKE_C_COMPILER})
set(embedded base texture shader render scheduling transport memory gpu display rtl workload driver system)
list(TRANSFORM embedded REPLACE ".+" "$<TARGET_FILE:dtexl_\\0>")
add_test(NAME LibraryManners COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/system/manners_test.py ${CMAKE_NM}
                                     ${CMAKE_CXX_COMPILER} ${embedded})

dtexl_verilate_sampler(verilated_samplers 4 8 12)
dtexl_tests(rtl verilated_samplers dtexl_memory systemc_main)

add_test(NAME BenchScript COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/bench/bench_test.py $<TARGET_FILE:dtexl>)
set_tests_properties(BenchScript PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/platform/report/paper)

find_package(benchmark REQUIRED)
add_executable(bench_speed bench/speed.cpp)
target_link_libraries(bench_speed PRIVATE dtexl_study benchmark::benchmark nlohmann_json::nlohmann_json)

add_subdirectory(${PROJECT_SOURCE_DIR}/platform/examples/soc soc)
# Never built. It tells the linters that the firmware, which a cross compiler builds, is C.
file(GLOB firmware ${PROJECT_SOURCE_DIR}/platform/examples/soc/firmware/*.c)
add_library(soc_firmware OBJECT EXCLUDE_FROM_ALL ${firmware})
target_include_directories(soc_firmware PRIVATE ${PROJECT_SOURCE_DIR})
dtexl_tests(examples PNG::PNG GTest::gtest_main)
add_dependencies(test_examples soc)
target_include_directories(test_examples PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_examples PRIVATE DTEXL_SOC="$<TARGET_FILE:soc>")

set(package_test ${CMAKE_CURRENT_SOURCE_DIR}/package/package_test.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
add_test(NAME Package.Installed COMMAND ${package_test} installed)
add_test(NAME Package.ModelsOnly COMMAND ${package_test} models_only)
add_test(NAME Package.FetchContentFlags COMMAND ${package_test} fetch_flags)
add_test(NAME Package.FetchContentBuild COMMAND ${package_test} fetch_build CONFIGURATIONS slow)
set_tests_properties(Package.FetchContentFlags Package.FetchContentBuild PROPERTIES SKIP_RETURN_CODE 77)

if(DTEXL_SANITIZE)
  # These test the shell scripts, the page, symbols or packaging, where a sanitizer has nothing to watch.
  set_tests_properties(RunScript SuiteScript Piglit.Scoring ReportPage DevicePage LibraryManners
                       DriverCore.LinksWithNoLibrary Package.Installed Package.ModelsOnly
                       Package.FetchContentFlags Package.FetchContentBuild PROPERTIES DISABLED ON)
endif()
