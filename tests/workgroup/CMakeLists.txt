mfmafrag_add_test(workgroup_gemm_test SOURCES gemm_test.hip EXTENDED_CUDA
  EMULATE gfx950 gfx1100 EXTENDED_EMULATE gfx908 gfx90a gfx942 gfx1030 gfx1201 gfx1250 gfx1100-wave64 gfx1201-wave64
  EXTENDED_HIP gfx908 gfx942 gfx1030 gfx1250)

mfmafrag_add_test(workgroup_product_test SOURCES product_test.hip EXTENDED_CUDA
  EMULATE gfx942 gfx950 gfx1201 EXTENDED_EMULATE gfx90a gfx1100 gfx1250 EXTENDED_HIP gfx942 gfx950 gfx1100 gfx1201)

mfmafrag_add_test(gemm_split_test SOURCES split_test.hip EXTENDED_CUDA EMULATE gfx942 gfx1201
  EXTENDED_EMULATE gfx950 gfx1100 EXTENDED_HIP gfx942 gfx1100)
mfmafrag_add_test(gemm_groups_test SOURCES groups_test.hip EXTENDED_CUDA EMULATE gfx950 gfx1100 EXTENDED_EMULATE gfx942 gfx1201
  HIP gfx950 EXTENDED_HIP gfx942 gfx1100 gfx1201)
# Each type, layout and epilogue takes nvcc half a minute, so they are spread over sources.
mfmafrag_add_test(gemm_hopper_test SOURCES hopper_test.hip hopper_bytes_test.hip hopper_output_test.hip TIER extended CUDA)
mfmafrag_add_test(gemm_streams_test SOURCES streams_test.hip TIER extended HIP gfx942 CUDA)

mfmafrag_add_test(gemm_arguments_test SOURCES arguments_test.hip CUDA EMULATE gfx942 EXTENDED_EMULATE gfx1100)
mfmafrag_add_test(gemm_epilogue_test SOURCES epilogue_test.hip EXTENDED_CUDA EMULATE gfx942 EXTENDED_EMULATE gfx1100)
mfmafrag_add_test(gemm_outputs_test SOURCES outputs_test.hip EXTENDED_CUDA
  EMULATE gfx1201 EXTENDED_EMULATE gfx90a gfx942 gfx950 gfx1100 EXTENDED_HIP gfx942 gfx950 gfx1100 gfx1201)
mfmafrag_add_test(gemm_own_outputs_test SOURCES own_outputs_test.hip EXTENDED_CUDA
  EMULATE gfx942 EXTENDED_EMULATE gfx1100 EXTENDED_HIP gfx942 gfx1201)
mfmafrag_add_test(gemm_more_outputs_test SOURCES more_outputs_test.hip TIER extended CUDA
  EMULATE gfx942 gfx950 gfx1100 gfx1201 HIP gfx950)
mfmafrag_add_test(gemm_hopper_gated_test SOURCES hopper_gated_test.hip TIER extended CUDA)

_mfmafrag_syntax_check_command(compiler gfx942)
set(every 8)
if(MFMAFRAG_EXTENDED)
  set(every 1)
endif()
add_test(NAME gemm_refusals COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/check_refusals.py ${every} ${compiler})
mfmafrag_label_test(gemm_refusals regression)

mfmafrag_add_test(bank_test EXTENDED_CUDA EMULATE gfx942 gfx950 gfx1100 gfx1201 EXTENDED_EMULATE gfx90a gfx1250)

function(check_main_loop name tier gpu)
  if(MFMAFRAG_RUNNER STREQUAL "hip")
    mfmafrag_add_audit_script(${name}.${gpu} ${tier} ${CMAKE_CURRENT_SOURCE_DIR}/check_main_loop.py
      ${CMAKE_CXX_COMPILER} ${gpu} ${ARGN})
  endif()
endfunction()
foreach(gpu gfx90a gfx942 gfx950 gfx1100 gfx1201)
  check_main_loop(main_loop_bf16 extended ${gpu} -DINPUT=bfloat16_t -DOUTPUT=bfloat16_t)
  check_main_loop(main_loop_i8 extended ${gpu} -DINPUT=int8_t -DOUTPUT=int32_t)
endforeach()
foreach(gpu gfx942 gfx950 gfx1100 gfx1201)
  check_main_loop(main_loop regression ${gpu})
endforeach()
check_main_loop(main_loop extended gfx908)
check_main_loop(main_loop extended gfx90a)
check_main_loop(main_loop_fp8 extended gfx942 -DINPUT=float8_fnuz_t -DOUTPUT=bfloat16_t)
check_main_loop(main_loop_fp8 extended gfx950 -DINPUT=float8_t -DOUTPUT=bfloat16_t)
foreach(gpu gfx90a gfx942 gfx950)
  check_main_loop(main_loop_f32 extended ${gpu} -DINPUT=float -DOUTPUT=float)
  check_main_loop(main_loop_f64 extended ${gpu} -DINPUT=double -DOUTPUT=double)
endforeach()
