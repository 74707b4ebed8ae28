mfmafrag_add_test(kernels_test EMULATE gfx942 gfx1100 EXTENDED_EMULATE gfx908 gfx90a gfx950 gfx1201 gfx1250)

if(MFMAFRAG_RUNNER STREQUAL "hip")
  find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
  foreach(gpu gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1201 gfx1250)
    add_test(NAME code_quality.${gpu} COMMAND Python3::Interpreter
      ${PROJECT_SOURCE_DIR}/tools/codegen/report.py --compiler ${CMAKE_CXX_COMPILER} ${gpu})
    mfmafrag_label_test(code_quality.${gpu} regression)
  endforeach()
endif()
