# The relocatable CMake package, and `cpack` archives of it.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/mfmafrag)
write_basic_package_version_file(mfmafrag-config-version.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/mfmafrag TYPE INCLUDE)
install(TARGETS mfmafrag_mfmafrag mfmafrag_rocwmma mfmafrag_emulator EXPORT mfmafrag-targets)
install(EXPORT mfmafrag-targets NAMESPACE mfmafrag:: DESTINATION ${package_folder})
install(FILES cmake/mfmafrag-config.cmake cmake/emulate.cmake ${PROJECT_BINARY_DIR}/mfmafrag-config-version.cmake
  DESTINATION ${package_folder})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/mfmafrag)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME mfmafrag-${PROJECT_VERSION})
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "^${PROJECT_SOURCE_DIR}/build/")
  include(CPack)
endif()
