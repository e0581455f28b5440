cmake_minimum_required(VERSION 3.25)
project(dtexl VERSION 0.1.0 LANGUAGES C CXX)

option(DTEXL_PLATFORM "Build dtexl::platform and the program, as well as dtexl::models" ON)
option(DTEXL_INSTALL "Make the install rules" ${PROJECT_IS_TOP_LEVEL})
option(DTEXL_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(DTEXL_WERROR "Treat warnings as errors" OFF)
set(DTEXL_SANITIZE "" CACHE STRING "Sanitizers to build with, as for Clang's -fsanitize: address,undefined")

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  # Like every setting here, these reach only our own folders. An -O among the host's flags still wins.
  string(PREPEND CMAKE_C_FLAGS "-O2 -DNDEBUG ")
  string(PREPEND CMAKE_CXX_FLAGS "-O2 -DNDEBUG ")
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 11)

# Texel addresses, and so the counters, depend on every float result: no fused multiply-adds, and no
# fast math from a host project's flags.
add_compile_options(-fno-fast-math -ffp-contract=off -fno-math-errno)
add_link_options(-fno-fast-math)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${DTEXL_WERROR}>:-Werror>)
# The vector code needs a quad to fit one vector, so its floor is SSE4, not Highway's scalar target.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_compile_options(-march=x86-64-v2)
  add_compile_definitions(HWY_DISABLE_PCLMUL_AES)
endif()
if(DTEXL_SANITIZE)
  include(testbench/support/sanitizers.cmake)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
set(dtexl_include_root $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:include/dtexl>)

# Makes a target that users link as dtexl::NAME, and that is installed with PART: models or platform.
function(dtexl_library part name)
  add_library(dtexl_${name} ${ARGN})
  add_library(dtexl::${name} ALIAS dtexl_${name})
  set_target_properties(dtexl_${name} PROPERTIES EXPORT_NAME ${name})
  if(DTEXL_INSTALL)
    install(TARGETS dtexl_${name} EXPORT dtexl-${part} ARCHIVE DESTINATION lib/dtexl)
  endif()
endfunction()

# Makes the library dtexl_FOLDER from the sources in FOLDER. The other arguments go to target_link_libraries.
function(dtexl_folder folder)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME part)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.c ${folder}/*.h)
  dtexl_library(${part} ${folder} STATIC ${sources})
  # It may end up in a shared library. Without interposition its calls are as direct as a program's.
  set_target_properties(dtexl_${folder} PROPERTIES LINKER_LANGUAGE CXX POSITION_INDEPENDENT_CODE ON)
  target_compile_options(dtexl_${folder} PRIVATE -fno-semantic-interposition)
  target_link_libraries(dtexl_${folder} ${ARGN})
  target_link_libraries(dtexl_${part} INTERFACE dtexl_${folder})
endfunction()

dtexl_library(models models INTERFACE)
add_subdirectory(models)

# The freestanding driver as source, for whichever compiler builds the firmware.
dtexl_library(models driver_core INTERFACE)
target_include_directories(dtexl_driver_core INTERFACE ${dtexl_include_root})
target_sources(dtexl_driver_core INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/platform/driver/core.c>
                                           $<INSTALL_INTERFACE:include/dtexl/platform/driver/core.c>)

if(DTEXL_PLATFORM)
  dtexl_library(platform platform INTERFACE)
  target_link_libraries(dtexl_platform INTERFACE dtexl_models)
  add_subdirectory(platform)
endif()
if(DTEXL_INSTALL)
  include(platform/package/install.cmake)
endif()
if(DTEXL_PLATFORM AND DTEXL_TESTS)
  enable_testing()
  add_subdirectory(testbench)
endif()
