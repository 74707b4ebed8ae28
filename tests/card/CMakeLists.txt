if(MFMAFRAG_RUNNER STREQUAL "hip")
  add_test(NAME check_gpu COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_gpu_test ${CMAKE_CURRENT_BINARY_DIR}/trial
    -DCatch2_DIR=${Catch2_DIR} -DFETCHCONTENT_SOURCE_DIR_CATCH2=${catch2_SOURCE_DIR})  # This tree's, not a new download.
  mfmafrag_label_test(check_gpu extended)
endif()

if(MFMAFRAG_RUNNER STREQUAL "emulator")
  find_package(Python3 3.10 COMPONENTS Interpreter)
  if(Python3_FOUND)
    add_test(NAME junit_test COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/junit_test.py ${CMAKE_CTEST_COMMAND})
    mfmafrag_label_test(junit_test smoke)
  else()
    mfmafrag_add_skipped_test(junit_test smoke "needs Python 3.10")
  endif()
endif()
