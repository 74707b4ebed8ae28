if(MFMAFRAG_RUNNER STREQUAL "cuda")
  mfmafrag_add_benchmark(shapes_benchmark TIER extended CUDA SOURCES main.hip bf16.hip fp8.hip int8.hip
    LIBRARIES CUDA::cublasLt)
elseif(MFMAFRAG_RUNNER STREQUAL "hip")
  find_library(MFMAFRAG_HIPBLASLT hipblaslt)
  find_path(MFMAFRAG_HIPBLASLT_HEADERS hipblaslt/hipblaslt.h)
  if(MFMAFRAG_HIPBLASLT)
    mfmafrag_add_benchmark(shapes_benchmark TIER extended HIP gfx942 SOURCES main.hip bf16.hip fp8.hip int8.hip
      LIBRARIES ${MFMAFRAG_HIPBLASLT})
  elseif(MFMAFRAG_HIPBLASLT_HEADERS)  # It can be compiled, but not linked.
    mfmafrag_add_assembly_test(shapes_benchmark SOURCE main.hip HIP gfx942 EXPECT global_store)
  else()
    mfmafrag_add_skipped_test(shapes_benchmark.hip regression "hipBLASLt was not found")
  endif()
endif()
