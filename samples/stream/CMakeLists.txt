# Kernels that are written on the stream, from public calls alone. The audit of each holds it to no scratch.
mfmafrag_add_sample(stream_gemm SOURCES gemm.hip CUDA
  EMULATE gfx942 EXTENDED_EMULATE ${one_of_each_family} ${other_families}
  HIP gfx942 EXTENDED_HIP gfx950 gfx1100 gfx1201)
mfmafrag_add_assembly_test(stream_gemm KERNEL multiply HIP gfx942 gfx950 EXPECT v_mfma LOOP barriers==4 early_waits==0)
