mfmafrag_add_test(shared_tile_test CUDA
  EMULATE gfx942 gfx950 gfx1201
  EXTENDED_EMULATE gfx908 gfx90a gfx1030 gfx1100 gfx1250 gfx1100-wave64 gfx1201-wave64
  HIP gfx1250 EXTENDED_HIP gfx942 gfx950 gfx1100 gfx1201)
mfmafrag_add_assembly_test(shared_tile_test HIP gfx1250 EXPECT ds_load_tr16_b128 ds_load_tr8_b64 global_load_async_to_lds_b128)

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
