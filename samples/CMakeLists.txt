# Each sample verifies its result, so each is a test too.
set(one_of_each_family gfx90a gfx942 gfx1100 gfx1201)
set(other_families gfx908 gfx950 gfx1030 gfx1250)

mfmafrag_add_sample(simple_hgemm TIER smoke CUDA CLANG gfx1100
  EMULATE ${one_of_each_family} EXTENDED_EMULATE ${other_families} gfx1100-wave64
  HIP ${one_of_each_family} EXTENDED_HIP ${other_families})
mfmafrag_add_assembly_test(simple_hgemm TIER smoke HIP gfx90a gfx942 gfx908 gfx950 EXPECT v_mfma_f32_16x16x16_?f16)
mfmafrag_add_assembly_test(simple_hgemm TIER smoke HIP gfx1100 gfx1201 EXPECT v_wmma_f32_16x16x16_f16)

foreach(sample simple_sgemm simple_dgemm simple_i8gemm simple_gemv)
  mfmafrag_add_sample(${sample} EXTENDED_CUDA
    EMULATE gfx942 EXTENDED_EMULATE ${one_of_each_family} ${other_families}
    HIP gfx942 EXTENDED_HIP ${one_of_each_family} ${other_families})
endforeach()
mfmafrag_add_assembly_test(simple_sgemm HIP gfx942 EXPECT v_mfma_f32_16x16x4_f32)
mfmafrag_add_assembly_test(simple_dgemm HIP gfx942 EXPECT v_mfma_f64_16x16x4_f64)
mfmafrag_add_assembly_test(simple_i8gemm HIP gfx942 EXPECT v_mfma_i32_16x16x32_i8)
mfmafrag_add_assembly_test(simple_gemv HIP gfx942 EXPECT v_mfma_f32_16x16x16_bf16)

add_subdirectory(stream)

mfmafrag_add_sample(hiprtc_gemm HIP gfx942 LIBRARIES hiprtc DEFINES "MFMAFRAG_INCLUDE=\"${PROJECT_SOURCE_DIR}/include\"")

mfmafrag_add_sample(int4_weights_gemm EXTENDED_CUDA
  EMULATE gfx1100 EXTENDED_EMULATE ${one_of_each_family} ${other_families}
  HIP gfx942 EXTENDED_HIP ${one_of_each_family} ${other_families})
mfmafrag_add_assembly_test(int4_weights_gemm HIP gfx942 EXPECT v_mfma_f32_16x16x16_f16)
# Its fragments are too large for gfx1030, which multiplies them in software.
mfmafrag_add_sample(mxfp4_gemm CUDA AUDIT_ALLOW scratch
  EMULATE gfx950 EXTENDED_EMULATE ${one_of_each_family} ${other_families}
  HIP gfx950 EXTENDED_HIP ${one_of_each_family} ${other_families})
mfmafrag_add_assembly_test(mxfp4_gemm HIP gfx950 EXPECT v_mfma_scale_f32_16x16x128_f8f6f4)
mfmafrag_add_sample(sparse_gemm EXTENDED_CUDA
  EMULATE gfx1201 EXTENDED_EMULATE ${one_of_each_family} ${other_families}
  HIP gfx942 EXTENDED_HIP ${one_of_each_family} ${other_families})
mfmafrag_add_assembly_test(sparse_gemm HIP gfx942 EXPECT v_smfmac_f32_16x16x32_f16)

mfmafrag_add_sample(gptq_layer SOURCES quantized/gptq_layer.hip CUDA
  EMULATE gfx1201 EXTENDED_EMULATE gfx942 gfx1100 EXTENDED_HIP gfx942 gfx1201)
# gfx950 never launches the kernels for fnuz fp8, which it would multiply in software.
mfmafrag_add_sample(block_scaled_fp8 SOURCES quantized/block_scaled_fp8.hip EXTENDED_CUDA
  EXTENDED_EMULATE gfx942 gfx950 gfx1100 EXTENDED_HIP gfx950 AUDIT_ALLOW scratch:number_formatE8E)
foreach(sample mx_layer sparse_layer)
  mfmafrag_add_sample(${sample} SOURCES quantized/${sample}.hip EXTENDED_CUDA
    EXTENDED_EMULATE gfx942 gfx950 gfx1100 EXTENDED_HIP gfx950)
endforeach()

add_subdirectory(../docs/course course)

# Each layout of the tuned GEMM has kernels of its own, which take hipcc half a minute and nvcc twice that. hipcc builds
# all four in the extended tier, or for a card that MFMAFRAG_HIP_TARGETS names.
if(MFMAFRAG_RUNNER STREQUAL "cuda" OR
   NOT (MFMAFRAG_EXTENDED OR MFMAFRAG_HIP_TARGETS OR MFMAFRAG_RUNNER STREQUAL "emulator"))
  set(perf_layouts DEFINES PERF_ONE_LAYOUT)
endif()
mfmafrag_add_sample(perf_hgemm EXTENDED_CUDA ${perf_layouts}
  EMULATE gfx90a EXTENDED_EMULATE ${one_of_each_family} ${other_families}
  HIP gfx942 EXTENDED_HIP ${one_of_each_family} gfx950)
mfmafrag_add_assembly_test(perf_hgemm HIP ${one_of_each_family} gfx950 EXPECT "v_(mfma|wmma)_f32")
foreach(sample perf_i8gemm perf_sgemm perf_dgemm)
  mfmafrag_add_sample(${sample} EXTENDED_CUDA ${perf_layouts}
    EXTENDED_EMULATE gfx942 gfx950 gfx1100 gfx1201 HIP gfx942 EXTENDED_HIP gfx1201)
endforeach()
mfmafrag_add_sample(fused_gemm EXTENDED_CUDA ${perf_layouts}
  EMULATE gfx942 EXTENDED_EMULATE gfx950 gfx1100 gfx1201 HIP gfx942 EXTENDED_HIP gfx1201)
mfmafrag_add_sample(swiglu_mlp EXTENDED_CUDA EXTENDED_EMULATE gfx942 gfx1100 gfx1201 EXTENDED_HIP gfx942 gfx1201)
mfmafrag_add_assembly_test(perf_i8gemm HIP gfx942 gfx1201 EXPECT "v_(mfma|wmma)_i32")
mfmafrag_add_assembly_test(perf_sgemm HIP gfx942 EXPECT v_mfma_f32_16x16x4_f32)
mfmafrag_add_assembly_test(perf_dgemm HIP gfx942 EXPECT v_mfma_f64_16x16x4_f64)

mfmafrag_add_sample(flash_attention SOURCES flash_attention/main.hip EXTENDED_CUDA
  EMULATE gfx950 EXTENDED_EMULATE ${one_of_each_family} ${other_families} EXTENDED_HIP ${one_of_each_family}
  HIP gfx942)
