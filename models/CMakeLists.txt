find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(hwy REQUIRED)
find_package(astcenc REQUIRED)
# Debian's libsquish.pc names folders that do not exist.
find_library(SQUISH_LIBRARY squish REQUIRED)
find_path(SQUISH_INCLUDE_DIR squish.h REQUIRED)
include(transport/systemc.cmake)

dtexl_folder(base PUBLIC fmt::fmt PRIVATE spdlog::spdlog)
target_include_directories(dtexl_base PUBLIC ${dtexl_include_root})
target_compile_features(dtexl_base PUBLIC cxx_std_20)

dtexl_folder(texture PUBLIC dtexl_base hwy::hwy PRIVATE astcenc::astcenc ${SQUISH_LIBRARY})
target_include_directories(dtexl_texture SYSTEM PRIVATE ${SQUISH_INCLUDE_DIR})
dtexl_folder(shader PUBLIC dtexl_texture)
dtexl_folder(render PUBLIC dtexl_shader Threads::Threads)
dtexl_folder(scheduling PUBLIC dtexl_base PRIVATE ${CMAKE_DL_LIBS})
dtexl_folder(transport PUBLIC dtexl_base dtexl::systemc)
dtexl_folder(memory PUBLIC dtexl_transport hwy::hwy)
dtexl_folder(gpu PUBLIC dtexl_memory dtexl_render dtexl_scheduling)
dtexl_folder(display PUBLIC dtexl_transport)
dtexl_folder(rtl PUBLIC dtexl_texture dtexl_transport)
include(rtl/verilate.cmake)

# The cache's header needs vectors of four lanes. On plain x86-64, g++ 12 has them only by emulation.
target_compile_definitions(dtexl_models INTERFACE HWY_BROKEN_EMU128=0)
