set(wave64 gfx1100-wave64 gfx1201-wave64)
set(every_family gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1201 gfx1250 ${wave64})

mfmafrag_add_test(narrow_encode_test SOURCES encode_test.hip EMULATE gfx942)
mfmafrag_add_test(narrow_formats_test SOURCES formats_test.hip EXTENDED_CUDA
  EMULATE gfx942 EXTENDED_EMULATE ${every_family} EXTENDED_HIP gfx942 gfx1201)
mfmafrag_add_test(narrow_widening_test SOURCES widening_test.hip CUDA
  EMULATE gfx942 gfx950 gfx1100 EXTENDED_EMULATE ${every_family} EXTENDED_HIP gfx942 gfx950 gfx1201)
mfmafrag_add_test(narrow_integer_test SOURCES integer_test.hip CUDA
  EMULATE gfx942 gfx1100 EXTENDED_EMULATE ${every_family} EXTENDED_HIP gfx942 gfx1100)
# NVIDIA only falls back, as the MXFP4 sample does in every tier.
mfmafrag_add_test(narrow_scaled_test SOURCES scaled_test.hip EXTENDED_CUDA
  EMULATE gfx950 gfx1250 EXTENDED_EMULATE ${every_family} EXTENDED_HIP gfx950)
mfmafrag_add_test(narrow_sparse_test SOURCES sparse_test.hip CUDA
  EMULATE gfx942 gfx1201 EXTENDED_EMULATE ${every_family} EXTENDED_HIP gfx942 gfx1201-wave64)
mfmafrag_add_test(narrow_scaled_sweep SOURCES scaled_test.hip DEFINES SWEEP TIER extended EMULATE gfx950 gfx1250)
mfmafrag_add_test(narrow_sparse_sweep SOURCES sparse_test.hip DEFINES SWEEP TIER extended
  EMULATE gfx942 gfx950 gfx1201 gfx1201-wave64)
mfmafrag_add_test(narrow_routes_test SOURCES routes_test.hip EXTENDED_CUDA DEFINES $<$<BOOL:${MFMAFRAG_EXTENDED}>:SWEEP>
  EMULATE gfx950 gfx1201 EXTENDED_EMULATE ${every_family} EXTENDED_HIP gfx942 gfx950 gfx1201)
mfmafrag_add_test(narrow_store_test SOURCES store_test.hip EXTENDED_CUDA DEFINES $<$<BOOL:${MFMAFRAG_EXTENDED}>:SWEEP>
  EMULATE gfx950 EXTENDED_EMULATE ${every_family} EXTENDED_HIP gfx942 gfx950 gfx1201)
mfmafrag_add_test(narrow_checks_test SOURCES checks_test.hip SANITIZE gfx950)

function(expect_instruction kernel gpu)
  mfmafrag_add_assembly_test(narrow_${kernel} PROGRAM narrow_kernels KERNEL ${kernel} HIP ${gpu} EXPECT ${ARGN})
endfunction()

mfmafrag_add_assembly_test(narrow_kernels SOURCE kernels.hip HIP gfx942 gfx950 gfx1100 gfx1201 gfx1250
  KERNEL unsigned_bytes EXPECT "v_(mfma|wmma)_i32_16x16x.._iu?8" "v_add_(nc_)?i32[^\n]* clamp")
expect_instruction(four_bits gfx1100 v_wmma_i32_16x16x16_iu4)
expect_instruction(four_bits gfx1201 v_wmma_i32_16x16x32_iu4)
expect_instruction(mixed_scaled gfx950 "v_mfma_scale_f32_16x16x128_f8f6f4[^\n]* cbsz:2 blgp:1")
expect_instruction(mixed_scaled gfx1250 "v_wmma_scale_f32_16x16x128_f8f6f4[^\n]*FMT_FP6[^\n]*FMT_BF8")
expect_instruction(quantize_sums gfx950 v_cvt_scalef32_pk_fp4_f32 v_cvt_scalef32_pk_fp8_f32 v_cvt_scalef32_pk_bf8_f32)
expect_instruction(sparse_halves gfx942 v_smfmac_f32_16x16x32_bf16)
expect_instruction(sparse_halves gfx950 v_smfmac_f32_16x16x64_bf16)
expect_instruction(sparse_halves gfx1201 v_swmmac_f32_16x16x32_bf16)
expect_instruction(sparse_bytes gfx942 v_smfmac_i32_16x16x64_i8)
expect_instruction(sparse_bytes gfx950 v_smfmac_i32_16x16x128_i8)
expect_instruction(sparse_bytes gfx1201 v_swmmac_i32_16x16x32_iu8)

function(expect_refusal mistake message)
  mfmafrag_add_compile_failure_test(narrow_${mistake} SOURCE misuse.hip DEFINES ${mistake} EMULATE gfx1100
    MESSAGE "${message}" ${ARGN})
endfunction()

expect_refusal(no_scaled_instruction "gfx1100 has no block-scaled instruction")
expect_refusal(no_sparse_instruction "gfx1100 has no sparse instruction")
expect_refusal(scaled_by_plain "make no product")
expect_refusal(int4_by_halves "make no product" TIER extended)
expect_refusal(saturating_floats "only integer sums saturate")
expect_refusal(sparse_b "only matrix_a can be sparse")
expect_refusal(sparse_floats "takes a 16- or 8-bit float" TIER extended)
expect_refusal(short_sparse "K is a multiple of 32 for 16-bit values")
expect_refusal(scaled_fnuz "takes float8_t, bfloat8_t" TIER extended)
expect_refusal(part_of_a_block "K must be a multiple of 32" TIER extended)
expect_refusal(int4_from_bytes "is for fragments of plain elements" TIER extended)
expect_refusal(odd_depth "K must be even" TIER extended)
expect_refusal(packed_across_k "row_major matrix_a or a col_major matrix_b")
expect_refusal(cooperative_int4 "cannot be cooperative" TIER extended)
expect_refusal(plain_pointer "loads from a packed_pointer")
expect_refusal(filled "can then only be multiplied" TIER extended)
expect_refusal(other_sign "to its own element type" TIER extended)
expect_refusal(other_format "to its own element type" TIER extended)
expect_refusal(dense_fragment "loads a fragment of sparse" TIER extended)
expect_refusal(byte_tile "declare the shared_tile with this fragment")
expect_refusal(narrow_store "is only read" TIER extended)
expect_refusal(short_lines "a length that is a multiple of that")
expect_refusal(scaled_doubles "not made of doubles" TIER extended)
expect_refusal(recoded_store "only as its own element type" TIER extended)
