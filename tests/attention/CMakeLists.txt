set(gpus gfx90a gfx942 gfx950 gfx1100 gfx1201)
set(others gfx908 gfx1030 gfx1250 gfx1100-wave64 gfx1201-wave64)

# Two of the four kernels cover both types and both head sizes. The extended tier has all.
mfmafrag_add_test(attention_test DEFINES $<$<BOOL:${MFMAFRAG_EXTENDED}>:ALL_KERNELS> CUDA
  EMULATE gfx942 gfx1100 EXTENDED_EMULATE ${gpus} ${others} HIP ${gpus} EXTENDED_HIP gfx908 gfx1250)
mfmafrag_add_assembly_test(attention_test HIP ${gpus} KERNEL forward EXPECT "v_(mfma|wmma)_f32" v_exp_f32)

if(NOT MFMAFRAG_RUNNER STREQUAL "emulator")
  add_test(NAME pytorch_test COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/pytorch_test.py)
  set_tests_properties(pytorch_test PROPERTIES
    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/samples/pytorch SKIP_RETURN_CODE ${MFMAFRAG_SKIPPED})
  mfmafrag_label_test(pytorch_test regression)
endif()
