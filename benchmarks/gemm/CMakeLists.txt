# Every type and layout is a kernel to compile, so only the extended tier, which benchmarks/run builds, has all.
set(sources main.hip report.hip workload.hip workgroup_tables.hip)
set(cases $<$<NOT:$<BOOL:${MFMAFRAG_EXTENDED}>>:BENCHMARK_FIRST_CASE_ONLY>)

if(MFMAFRAG_RUNNER STREQUAL "cuda")
  mfmafrag_add_benchmark(gemm_benchmark CUDA SOURCES ${sources} fragment_tables.hip
    DEFINES ${cases} LIBRARIES CUDA::cublas)
elseif(MFMAFRAG_RUNNER STREQUAL "hip")
  find_library(MFMAFRAG_HIPBLAS hipblas REQUIRED)
  # Debian's hipBLAS can be linked against without the libraries that it needs in order to run.
  add_link_options(LINKER:--allow-shlib-undefined)
  mfmafrag_add_benchmark(gemm_benchmark HIP gfx942 SOURCES ${sources} DEFINES ${cases} LIBRARIES ${MFMAFRAG_HIPBLAS})
endif()
