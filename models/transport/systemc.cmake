# Provides SystemC::systemc, unless the host project already has it.
if(TARGET SystemC::systemc)
  return()
endif()

pkg_check_modules(SYSTEMC REQUIRED IMPORTED_TARGET GLOBAL systemc)

# SystemC links only against the C++ standard that it was built with, which its package does not state.
include(CheckCXXSourceCompiles)
foreach(standard 201703L 202002L 201402L 201103L)
  block(PROPAGATE SYSTEMC_IS_${standard})
    set(CMAKE_REQUIRED_LIBRARIES PkgConfig::SYSTEMC)
    set(CMAKE_REQUIRED_DEFINITIONS -DSC_CPLUSPLUS=${standard})
    check_cxx_source_compiles("#include <systemc>\nint sc_main(int, char**) { return 0; }" SYSTEMC_IS_${standard})
  endblock()
  if(SYSTEMC_IS_${standard})
    target_compile_definitions(PkgConfig::SYSTEMC INTERFACE SC_CPLUSPLUS=${standard})
    add_library(SystemC::systemc ALIAS PkgConfig::SYSTEMC)
    return()
  endif()
endforeach()
message(FATAL_ERROR "SystemC ${SYSTEMC_VERSION} was found, but a program does not link against it.")
