set(gpus gfx90a gfx942 gfx950 gfx1100 gfx1201)
set(others gfx908 gfx1030 gfx1250 gfx1100-wave64 gfx1201-wave64)

# Two kernels of each kind cover both types and two head sizes. The extended tier has more.
set(kernels $<$<BOOL:${MFMAFRAG_EXTENDED}>:ALL_KERNELS>)
mfmafrag_add_test(attention_test DEFINES ${kernels} CUDA
  EMULATE gfx950 gfx1100 EXTENDED_EMULATE ${gpus} ${others} EXTENDED_HIP ${gpus} gfx908 gfx1250)
mfmafrag_add_test(decode_test DEFINES ${kernels} CUDA
  EMULATE gfx942 gfx1201 EXTENDED_EMULATE ${gpus} ${others} EXTENDED_HIP ${gpus} gfx908 gfx1250)
# It is clang that folds infinities away.
mfmafrag_add_test(attention_fast_math_test SOURCES fast_math_test.hip OPTIONS -O2 -ffast-math
  CLANG gfx942 EXTENDED_EMULATE gfx1201 EXTENDED_HIP gfx942 gfx1201)

function(check_attention_loops tier gpu head_size)
  if(MFMAFRAG_RUNNER STREQUAL "hip")
    mfmafrag_add_audit_script(attention_loops_${head_size}.${gpu} ${tier} ${CMAKE_CURRENT_SOURCE_DIR}/check_loops.py
      ${CMAKE_CXX_COMPILER} ${gpu} ${head_size})
  endif()
endfunction()
foreach(gpu gfx942 gfx950 gfx1201)
  check_attention_loops(regression ${gpu} 128)
endforeach()
check_attention_loops(extended gfx90a 128)
check_attention_loops(extended gfx1100 128)
foreach(gpu ${gpus})
  check_attention_loops(extended ${gpu} 64)
  check_attention_loops(extended ${gpu} 256)
endforeach()

if(NOT MFMAFRAG_RUNNER STREQUAL "emulator")
  add_test(NAME pytorch_test COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/pytorch_test.py)
  set_tests_properties(pytorch_test PROPERTIES
    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/samples/pytorch SKIP_RETURN_CODE ${MFMAFRAG_SKIPPED})
  mfmafrag_label_test(pytorch_test regression)
endif()
