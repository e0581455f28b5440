cmake_minimum_required(VERSION 3.25)
project(dtexl VERSION 0.1.0 LANGUAGES C CXX)

option(DTEXL_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(DTEXL_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 11)

# Texel addresses, and so the counters, depend on every float result: no fused multiply-adds.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${DTEXL_WERROR}>:-Werror>)
# The vector code needs a quad to fit one vector, so its floor is SSE4, not Highway's scalar target.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_compile_options(-march=x86-64-v2)
  add_compile_definitions(HWY_DISABLE_PCLMUL_AES)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Makes the library dtexl_FOLDER from the sources in FOLDER. The other arguments go to target_link_libraries.
function(dtexl_folder folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.c ${folder}/*.h)
  add_library(dtexl_${folder} STATIC ${sources})
  set_target_properties(dtexl_${folder} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(dtexl_${folder} ${ARGN})
endfunction()

add_subdirectory(models)
add_subdirectory(platform)
if(DTEXL_TESTS)
  enable_testing()
  add_subdirectory(testbench)
endif()
