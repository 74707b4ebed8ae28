# The layout tables made with AMD's Matrix Instruction Calculator are not part of the project, but a digest of each of
# their lines is. The build writes the same tables from the catalogue, and a test holds those to the digests. Where
# AMD's are absent, the fragments, the emulator and the explorer are compared with the rebuilt ones.
#
# A test finds the tables in the folder ${amd_tables}, or links mfmafrag_amd_layouts for MFMAFRAG_AMD_LAYOUTS.
cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH parent)
set(MFMAFRAG_AMD_LAYOUTS ${parent}/shared/amd-layouts CACHE PATH "The folder of AMD's layout tables")
add_library(mfmafrag_amd_layouts INTERFACE)
if(NOT MFMAFRAG_RUNNER STREQUAL "emulator")
  return()
endif()
find_package(nlohmann_json 3 REQUIRED)

add_executable(rebuild_amd_tables EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/rebuild.cpp)
target_link_libraries(rebuild_amd_tables PRIVATE mfmafrag::mfmafrag nlohmann_json::nlohmann_json)
target_compile_options(rebuild_amd_tables PRIVATE -O0)

set(rebuilt_tables ${CMAKE_CURRENT_BINARY_DIR}/amd_tables/rebuilt)
file(MAKE_DIRECTORY ${rebuilt_tables})
add_custom_command(OUTPUT ${rebuilt_tables}/rdna4-wave64.jsonl VERBATIM
  COMMAND rebuild_amd_tables ${CMAKE_CURRENT_LIST_DIR}/digests.tsv ${rebuilt_tables}
  DEPENDS rebuild_amd_tables ${CMAKE_CURRENT_LIST_DIR}/digests.tsv)
add_custom_target(rebuilt_amd_tables ALL DEPENDS ${rebuilt_tables}/rdna4-wave64.jsonl)

if(IS_DIRECTORY ${MFMAFRAG_AMD_LAYOUTS})
  set(amd_tables ${MFMAFRAG_AMD_LAYOUTS})
else()
  set(amd_tables ${rebuilt_tables})
  add_dependencies(mfmafrag_amd_layouts rebuilt_amd_tables)
endif()
target_compile_definitions(mfmafrag_amd_layouts INTERFACE "MFMAFRAG_AMD_LAYOUTS=\"${amd_tables}\"")
target_link_libraries(mfmafrag_amd_layouts INTERFACE nlohmann_json::nlohmann_json)
