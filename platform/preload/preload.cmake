# The libraries that exec and capture load into a program. They lie beside dtexl in the build folder,
# and in DTEXL_PRELOAD_FOLDER, relative to it, once installed.
set(DTEXL_PRELOAD_FOLDER ../lib/dtexl)

foreach(name socket clock player)
  set(library dtexl_preload_${name})
  add_library(${library} MODULE ${CMAKE_CURRENT_LIST_DIR}/${name}.c)
  target_include_directories(${library} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${library} PRIVATE _GNU_SOURCE)
  # A sanitizer's run time cannot be loaded into a program that was built without it.
  target_compile_options(${library} PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
  target_link_options(${library} PRIVATE -fno-sanitize=all)
  target_link_libraries(${library} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:dtexl>)
endforeach()

set_source_files_properties(virgl/launcher.cpp PROPERTIES COMPILE_DEFINITIONS
                            DTEXL_PRELOAD_FOLDER="${DTEXL_PRELOAD_FOLDER}")
