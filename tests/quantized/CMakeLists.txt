set(every_family gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1201 gfx1250 gfx1100-wave64 gfx1201-wave64)
set(tiles $<$<BOOL:${MFMAFRAG_EXTENDED}>:ALL_TILES>)

mfmafrag_add_test(quantized_checkpoints_test SOURCES checkpoints_test.hip EMULATE gfx942)
mfmafrag_add_test(quantized_fragments_test SOURCES fragments_test.hip EXTENDED_CUDA
  EMULATE gfx942 gfx1100 EXTENDED_EMULATE ${every_family} EXTENDED_HIP gfx942 gfx1201)
mfmafrag_add_test(quantized_weights_test SOURCES weights_test.hip DEFINES ${tiles} EXTENDED_CUDA
  EMULATE gfx942 EXTENDED_EMULATE ${every_family} EXTENDED_HIP gfx950 gfx1100)
mfmafrag_add_test(quantized_kinds_test SOURCES kinds_test.hip DEFINES ${tiles} EXTENDED_CUDA
  EMULATE gfx950 EXTENDED_EMULATE ${every_family} EXTENDED_HIP gfx950)
mfmafrag_add_test(quantized_outputs_test SOURCES outputs_test.hip TIER extended CUDA EMULATE gfx942 gfx950 gfx1100 gfx1201)
mfmafrag_add_test(quantized_hopper_test SOURCES hopper_test.hip TIER extended CUDA EMULATE gfx950)

if(NOT MFMAFRAG_RUNNER STREQUAL "emulator")
  add_test(NAME pytorch_int4_test COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/pytorch_int4_test.py)
  set_tests_properties(pytorch_int4_test PROPERTIES
    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/samples/pytorch SKIP_RETURN_CODE ${MFMAFRAG_SKIPPED})
  mfmafrag_label_test(pytorch_int4_test regression)
endif()

function(check_quantized tier kind)
  foreach(gpu ${ARGN})
    if(MFMAFRAG_RUNNER STREQUAL "hip")
      mfmafrag_add_audit_script(quantized_loop_${kind}.${gpu} ${tier} ${CMAKE_CURRENT_SOURCE_DIR}/check_quantized.py
        ${CMAKE_CXX_COMPILER} ${gpu} ${kind})
    endif()
  endforeach()
endfunction()
check_quantized(regression int4_bf16 gfx942 gfx1201)
check_quantized(regression mxfp4 gfx950)
check_quantized(extended int4_bf16 gfx90a gfx950 gfx1100)
check_quantized(extended mxfp4 gfx90a gfx942 gfx1100 gfx1201 gfx1250)
foreach(kind int4_f16 int8_f16 block_int8 mxfp8 mxfp4_bf16)
  check_quantized(extended ${kind} gfx90a gfx942 gfx950 gfx1100 gfx1201)
endforeach()
check_quantized(extended block_fnuz gfx942)
check_quantized(extended block_fp8 gfx950 gfx1201)
check_quantized(extended sparse_f16 gfx942 gfx950 gfx1201)
