if(MFMAFRAG_RUNNER STREQUAL "emulator")
  add_test(NAME layers_test COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/layers_test.py)
  mfmafrag_label_test(layers_test smoke)
  add_test(NAME macros_test COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/macros_test.py ${CMAKE_CXX_COMPILER})
  mfmafrag_label_test(macros_test smoke)
endif()

mfmafrag_add_compile_failure_test(refuses_incomplete_family SOURCE incomplete_family.cpp EMULATE gfx942
  DEFINES LEAVES_FIELDS_OUT OPTIONS -Wno-missing-field-initializers MESSAGE "lds_facts")
