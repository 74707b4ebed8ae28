set(mfma gfx908 gfx90a gfx942 gfx950 gfx9-4-generic)
set(gfx11 gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx11-generic)
set(gfx12 gfx1200 gfx1201 gfx12-generic)
set(wave64 gfx1100-wave64 gfx1201-wave64)

mfmafrag_add_test(gemm_test TIER smoke
  EMULATE gfx90a gfx942 gfx1100 gfx1201 SANITIZE gfx950 EXTENDED_EMULATE gfx908 gfx1250 gfx906 gfx1030 ${wave64}
  HIP gfx942 gfx1100 CUDA)
mfmafrag_add_test(native_test EMULATE gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1201 gfx1250 ${wave64} CUDA)
mfmafrag_add_test(types_test EMULATE gfx906 gfx1030 gfx942 gfx1100 CUDA)
mfmafrag_add_test(shapes_test EMULATE gfx942 gfx1100 gfx1201 CUDA)
mfmafrag_add_test(transform_test EMULATE gfx950 gfx1100 gfx1201 gfx1100-wave64 CUDA)
mfmafrag_add_test(schedule_test EMULATE gfx942 gfx1201 CUDA)
