# Every type and layout is a kernel to compile, so only the extended tier, which benchmarks/run builds, has them
# all. The other tiers check that the first case builds against hipBLAS.
set(sources main.hip report.hip workload.hip workgroup_tables.hip)

if(MFMAFRAG_RUNNER STREQUAL "cuda")
  mfmafrag_add_benchmark(gemm_benchmark TIER extended CUDA SOURCES ${sources} fragment_tables.hip
    LIBRARIES CUDA::cublas)
elseif(MFMAFRAG_RUNNER STREQUAL "hip")
  find_library(MFMAFRAG_HIPBLAS hipblas)
  if(NOT MFMAFRAG_HIPBLAS)
    mfmafrag_add_skipped_test(gemm_benchmark.hip regression "hipBLAS was not found")
    message(WARNING "gemm_benchmark is left out: install hipBLAS")
    return()
  endif()
  # Debian's hipBLAS can be linked against without the libraries that it needs in order to run.
  add_link_options(LINKER:--allow-shlib-undefined)
  mfmafrag_add_benchmark(gemm_benchmark HIP gfx942 SOURCES ${sources} LIBRARIES ${MFMAFRAG_HIPBLAS}
    DEFINES $<$<NOT:$<BOOL:${MFMAFRAG_EXTENDED}>>:BENCHMARK_FIRST_CASE_ONLY>)
endif()
