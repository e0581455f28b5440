find_package(glm REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TinyGLTF REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

dtexl_folder(workload PUBLIC dtexl_render PRIVATE glm::glm PkgConfig::XXHASH)

dtexl_folder(driver PUBLIC dtexl_workload)

dtexl_folder(system PUBLIC dtexl_driver dtexl_gpu)
