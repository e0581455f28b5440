# The install rules, and the .deb and .tar.gz that CPack makes from them. No installed file names the prefix,
# so the tree can be moved. The libraries install themselves, in dtexl_library.
include(CMakePackageConfigHelpers)
set(cmake_folder lib/cmake/dtexl)

install(EXPORT dtexl-models NAMESPACE dtexl:: DESTINATION ${cmake_folder})
install(DIRECTORY models DESTINATION include/dtexl FILES_MATCHING PATTERN *.h)
install(DIRECTORY models/rtl DESTINATION share/dtexl FILES_MATCHING PATTERN *.v PATTERN *.cmake)
install(FILES platform/driver/core.h platform/driver/core.c DESTINATION include/dtexl/platform/driver)

write_basic_package_version_file(dtexl-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES platform/package/dtexl-config.cmake ${PROJECT_BINARY_DIR}/dtexl-config-version.cmake
              models/transport/systemc.cmake DESTINATION ${cmake_folder})

install(FILES README.md CHANGELOG.md DESTINATION share/doc/dtexl)
install(DIRECTORY docs DESTINATION share/doc/dtexl)
install(DIRECTORY platform/examples DESTINATION share/dtexl PATTERN .* EXCLUDE PATTERN build EXCLUDE)

if(NOT DTEXL_PLATFORM)
  return()
endif()

install(EXPORT dtexl-platform NAMESPACE dtexl:: DESTINATION ${cmake_folder})
install(DIRECTORY platform DESTINATION include/dtexl FILES_MATCHING PATTERN *.h
        REGEX "/(cli|examples|package|paper)$" EXCLUDE)

install(TARGETS dtexl DESTINATION bin)
get_directory_property(preload_folder DIRECTORY platform DEFINITION DTEXL_PRELOAD_FOLDER)
cmake_path(SET preload_folder NORMALIZE bin/${preload_folder})
install(TARGETS dtexl_preload_socket dtexl_preload_clock dtexl_preload_player DESTINATION ${preload_folder})
install(DIRECTORY configs DESTINATION share/dtexl)
install(FILES ${DTEXL_D3_LICENSE} DESTINATION share/doc/dtexl RENAME copyright-d3)  # the report's page holds D3

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_FILE_NAME dtexl-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The dtexl project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "SystemC/TLM-2.0 model of a tile-based mobile GPU")
set(CPACK_PACKAGE_DESCRIPTION "A simulator that runs glTF scenes and OpenGL programs through a timed GPU,\n\
and the libraries that put that GPU into a virtual prototype.")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
# It depends on the program's shared libraries, and on what dtexl::models needs.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libsystemc-dev, libhwy-dev, libfmt-dev, libspdlog-dev, \
libastcenc-dev, libsquish-dev, pkgconf")
# It recommends what exec and capture need, and what dtexl::platform does.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libgl1-mesa-dri, libglx-mesa0, libegl-mesa0, xvfb, \
libboost-dev, libglm-dev, libpng-dev, libstb-dev, libtinygltf-dev, libtomlplusplus-dev, libxxhash-dev, \
libdraco-dev, libmeshoptimizer-dev, libwebp-dev, libzstd-dev, nlohmann-json3-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, gcc-riscv64-unknown-elf, libunicorn-dev")
include(CPack)
