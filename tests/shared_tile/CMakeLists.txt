mfmafrag_add_test(shared_tile_test CUDA
  EMULATE gfx942 gfx950 gfx1201
  EXTENDED_EMULATE gfx908 gfx90a gfx1030 gfx1100 gfx1250 gfx1100-wave64 gfx1201-wave64
  HIP gfx1250 EXTENDED_HIP gfx942 gfx950 gfx1100 gfx1201)
mfmafrag_add_assembly_test(shared_tile_test HIP gfx1250 EXPECT ds_load_tr16_b128 ds_load_tr8_b64 global_load_async_to_lds_b128)

mfmafrag_add_test(branchless_test CUDA EMULATE gfx950 gfx1201 EXTENDED_EMULATE gfx942 gfx1030 gfx1100 gfx1250
  EXTENDED_HIP gfx942 gfx950 gfx1100 gfx1201 gfx1250)

mfmafrag_add_test(step_test CUDA EMULATE gfx950 gfx1100 EXTENDED_EMULATE gfx942 gfx1201 gfx1250
  HIP gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1201 gfx1250)
mfmafrag_add_assembly_test(step_test HIP gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1201 gfx1250
  KERNEL "multiply.*fetchingE[02]" EXPECT s_barrier LOOP early_waits==0 branches==1)

mfmafrag_add_test(decoding_test EXTENDED_CUDA EMULATE gfx942 gfx1201 EXTENDED_EMULATE gfx950 gfx1100 gfx1250
  HIP gfx942 EXTENDED_HIP gfx950 gfx1100 gfx1201)
mfmafrag_add_assembly_test(decoding_test HIP gfx942 KERNEL "multiply_q4_k" EXPECT s_barrier LOOP early_waits==0)

mfmafrag_add_test(missing_lines_test EXTENDED_CUDA EMULATE gfx950 gfx1201 EXTENDED_EMULATE gfx942 gfx1100 gfx1250
  HIP gfx950 EXTENDED_HIP gfx942 gfx1201)
mfmafrag_add_assembly_test(missing_lines_test HIP gfx950 KERNEL "multiply_found" EXPECT s_barrier LOOP branches==1)

mfmafrag_add_test(conflicts_test HOST SOURCES conflicts_test.cpp)
mfmafrag_add_test(two_readers_test EXTENDED_CUDA EMULATE gfx942 gfx950 EXTENDED_EMULATE gfx1100 gfx1201 gfx1250
  HIP gfx950 EXTENDED_HIP gfx942 gfx1250)
mfmafrag_add_assembly_test(two_readers_test HIP gfx950 KERNEL "cube" EXPECT ds_read_b64_tr_b16
  REJECT ds_write v_permlane ds_bpermute _dpp)

if(MFMAFRAG_RUNNER STREQUAL "hip")
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/check_bounded_loops.py ${CMAKE_CXX_COMPILER})
  mfmafrag_add_audit_script(bounded_loops.gfx942 regression ${script} gfx942 -DINPUT=float8_fnuz_t)
  mfmafrag_add_audit_script(bounded_loops.gfx950 regression ${script} gfx950 -DINPUT=float8_t)
  mfmafrag_add_audit_script(bounded_loops.gfx1201 extended ${script} gfx1201 -DINPUT=float8_t)
endif()

function(refuse case message)
  string(TOUPPER ${case} macro)
  mfmafrag_add_compile_failure_test(shared_tile_${case} SOURCE misuse.hip DEFINES ${macro} EMULATE gfx942
    MESSAGE "${message}")
endfunction()
refuse(no_layout "takes its memory layout from its fragment")
refuse(partial_block "multiples of its fragment's")
refuse(padded_fragment "too small or odd")
refuse(converting_copy "a copy does not convert")
refuse(odd_block "a power of two")
refuse(transposing_copy "a copy does not transpose")
refuse(odd_run "a run is a power of two")
refuse(decoding_to_codes "decodes into plain elements")
refuse(second_too_large "multiples of its fragment's")
