# See tables.cmake.
if(NOT MFMAFRAG_RUNNER STREQUAL "emulator")
  return()
endif()

function(add_digest_test name folder)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -P ${CMAKE_CURRENT_SOURCE_DIR}/digests.cmake)
  mfmafrag_label_test(${name} regression)
endfunction()

add_digest_test(digests.catalogue ${rebuilt_tables})
if(IS_DIRECTORY ${MFMAFRAG_AMD_LAYOUTS})
  add_digest_test(digests.amd_tables ${MFMAFRAG_AMD_LAYOUTS})
else()
  mfmafrag_add_skipped_test(digests.amd_tables regression "AMD's own tables are not in ${MFMAFRAG_AMD_LAYOUTS}")
endif()

# The comparison must be able to fail.
file(CONFIGURE OUTPUT changed/cdna1-wave64.jsonl CONTENT [[{"instruction":"v_mfma_f32_4x4x4f16","modifiers":{}}]])
add_digest_test(digests.notice_a_change ${CMAKE_CURRENT_BINARY_DIR}/changed)
set_tests_properties(digests.notice_a_change PROPERTIES
  PASS_REGULAR_EXPRESSION "only in digests.tsv: .*only in the folder: +cdna1-wave64.v_mfma_f32_4x4x4f16")
