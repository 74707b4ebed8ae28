if(MFMAFRAG_RUNNER STREQUAL "hip")
  add_test(NAME check_gpu COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_gpu_test ${CMAKE_CURRENT_BINARY_DIR}/trial
    -DCatch2_DIR=${Catch2_DIR} -DFETCHCONTENT_SOURCE_DIR_CATCH2=${catch2_SOURCE_DIR})  # This tree's, not a new download.
  mfmafrag_label_test(check_gpu extended)
endif()
