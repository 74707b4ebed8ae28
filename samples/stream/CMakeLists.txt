# Kernels that are written on the stream, from public calls alone. The audit of each holds it to no scratch.
mfmafrag_add_sample(stream_gemm SOURCES gemm.hip CUDA
  EMULATE gfx942 EXTENDED_EMULATE ${one_of_each_family} ${other_families}
  HIP gfx942 EXTENDED_HIP gfx950 gfx1100 gfx1201)
mfmafrag_add_assembly_test(stream_gemm KERNEL multiply HIP gfx942 gfx950 EXPECT v_mfma LOOP barriers==4 early_waits==0)

foreach(sample linear_attention mlp q4_k)
  mfmafrag_add_sample(stream_${sample} SOURCES ${sample}.hip CUDA
    EMULATE gfx950 EXTENDED_EMULATE ${one_of_each_family} ${other_families} HIP gfx942 gfx950 gfx1100 gfx1201)
  # A call would mean that a function which the stream was given has not been inlined.
  mfmafrag_add_assembly_test(stream_${sample} HIP gfx942 gfx950 gfx1100 gfx1201 EXPECT "v_(mfma|wmma)_f32" REJECT s_swappc)
endforeach()
# The hidden layer becomes an A without moving between lanes.
mfmafrag_add_assembly_test(stream_mlp_chain PROGRAM stream_mlp HIP gfx942 EXPECT v_mfma REJECT "ds_(b?permute|swizzle)" _dpp)
