# Builds everything with -fsanitize=${DTEXL_SANITIZE}. Each program stops at its first report.
# g++ 12 is refused because its sanitizers fail at random on kernels with 32 bits of address randomisation.
if(NOT CMAKE_C_COMPILER_ID STREQUAL Clang OR NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "DTEXL_SANITIZE needs Clang: configure a new folder with CC=clang-19 CXX=clang++-19.")
endif()

set(CMAKE_C_FLAGS_RELEASE "-O1 -g1")
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1")
add_compile_options(-fsanitize=${DTEXL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_link_options(-fsanitize=${DTEXL_SANITIZE})
if(DTEXL_SANITIZE MATCHES address)
  # The check of use after return moves locals to a stack of its own, which SystemC's threads do not switch.
  add_compile_options(-fsanitize-address-use-after-return=never)
  # Simulated memory is one mapping, so only a span's own check sees an index past its end.
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()

# Clang refuses a precompiled header unless these match, and otherwise only some targets have them.
add_compile_options(-fPIC -fno-semantic-interposition -pthread)

function(dtexl_mend_main_stack target)
  get_target_property(type ${target} TYPE)
  if(DTEXL_SANITIZE MATCHES "^address" AND type STREQUAL EXECUTABLE AND NOT target MATCHES "_program$")
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/main_stack.cpp)
    target_link_options(${target} PRIVATE -Wl,--wrap=__asan_handle_no_return)
  endif()
endfunction()

# Gives the libraries and the program one precompiled header, and the tests another.
function(dtexl_precompile)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  foreach(name precompiled precompiled_gmock)
    add_library(${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
    target_link_libraries(${name} PRIVATE dtexl::systemc)
    target_precompile_headers(${name} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/precompiled.h)
  endforeach()
  target_precompile_headers(precompiled_gmock PRIVATE <gmock/gmock.h>)
  target_compile_options(precompiled_gmock PRIVATE -O0 -DGTEST_HAS_PTHREAD=1)  # as every test has

  get_property(folders DIRECTORY PROPERTY SUBDIRECTORIES)
  foreach(folder IN LISTS folders)
    get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
      dtexl_mend_main_stack(${target})
      get_target_property(sources ${target} SOURCES)
      # Verilator's header takes SystemC's time if SystemC's header came before it.
      if(NOT sources MATCHES "\\.cpp" OR target STREQUAL test_rtl)
        continue()
      elseif(target MATCHES "^test_")
        target_precompile_headers(${target} REUSE_FROM precompiled_gmock)
      elseif(target MATCHES "^dtexl")
        target_precompile_headers(${target} REUSE_FROM precompiled)
      endif()
      list(FILTER sources INCLUDE REGEX "\\.c$")
      set_property(SOURCE ${sources} DIRECTORY ${folder} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
    endforeach()
  endforeach()
endfunction()
cmake_language(DEFER CALL dtexl_precompile)

# A test's OpenGL program stands for a user's, which has no sanitizer. Mesa would leak in it.
function(dtexl_spare_opengl_programs)
  get_property(targets DIRECTORY testbench PROPERTY BUILDSYSTEM_TARGETS)
  list(FILTER targets INCLUDE REGEX "_program$")
  set_property(TARGET ${targets} APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=all)
  set_property(TARGET ${targets} APPEND PROPERTY LINK_OPTIONS -fno-sanitize=all)
endfunction()
if(DTEXL_PLATFORM AND DTEXL_TESTS)
  cmake_language(DEFER CALL dtexl_spare_opengl_programs)
endif()
