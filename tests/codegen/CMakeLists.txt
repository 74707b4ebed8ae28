mfmafrag_add_test(kernels_test LIBRARIES mfmafrag::rocwmma
  EMULATE gfx1100 EXTENDED_EMULATE gfx908 gfx90a gfx942 gfx950 gfx1201 gfx1250)

if(MFMAFRAG_RUNNER STREQUAL "hip")
  foreach(gpu gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1201 gfx1250)
    mfmafrag_add_audit_script(code_quality.${gpu} regression
      ${PROJECT_SOURCE_DIR}/tools/codegen/report.py --compiler ${CMAKE_CXX_COMPILER} ${gpu})
  endforeach()
endif()
