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

# Each tool is a Python package, and a program that knows the way from its own folder to the package's.
set(tools_folder ${CMAKE_INSTALL_DATADIR}/mfmafrag)
file(RELATIVE_PATH way_to_tools ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/mfmafrag)
file(RELATIVE_PATH way_to_headers ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(tool audit emulate)
  file(READ tools/${tool}/mfmafrag-${tool} program)
  string(REPLACE [[PACKAGE_FOLDER = "."]] "PACKAGE_FOLDER = \"${way_to_tools}\"" program "${program}")
  string(REPLACE [[INCLUDE_FOLDER = "../../include"]] "INCLUDE_FOLDER = \"${way_to_headers}\"" program "${program}")
  file(WRITE ${PROJECT_BINARY_DIR}/installed/mfmafrag-${tool} "${program}")
  install(PROGRAMS ${PROJECT_BINARY_DIR}/installed/mfmafrag-${tool} TYPE BIN)
  install(DIRECTORY tools/${tool}/mfmafrag_${tool} DESTINATION ${tools_folder} PATTERN __pycache__ EXCLUDE)
endforeach()
install(FILES tools/emulate/mfmafrag-emulate DESTINATION ${tools_folder})  # For emulate.cmake.

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME mfmafrag-${PROJECT_VERSION})
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "^${PROJECT_SOURCE_DIR}/build/")
  include(CPack)
endif()
