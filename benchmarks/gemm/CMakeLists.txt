# Every type and layout is a kernel to compile, so only the extended tier, which benchmarks/run builds, has them.
set(sources main.hip report.hip workload.hip workgroup_tables.hip stream_table.hip)

function(add_case type a b tiles epilogue)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${type}_${a}_${b}_${tiles}_${epilogue}.hip)
  file(CONFIGURE OUTPUT ${source} CONTENT [[
#define BENCHMARK_DEFINES_A_CASE
#include <benchmarks/gemm/our_gemm.hpp>
namespace benchmark {
template contender our_gemm<@type@, @a@, @b@, @tiles@>(const workload&, const char*, @epilogue@);
}
]] @ONLY)
  set(sources ${sources} ${source} PARENT_SCOPE)
endfunction()

set(layouts row_major:col_major row_major:row_major col_major:col_major col_major:row_major)
foreach(type float16_t bfloat16_t)
  add_case(${type} row_major col_major default_tiles bias_and_gelu)
  foreach(layout IN LISTS layouts)
    string(REPLACE : ";" layout ${layout})
    add_case(${type} ${layout} default_tiles no_epilogue)
    if(MFMAFRAG_RUNNER STREQUAL "cuda" AND type STREQUAL "float16_t")
      add_case(${type} ${layout} wave_level_tiles no_epilogue)
    endif()
  endforeach()
endforeach()

if(MFMAFRAG_RUNNER STREQUAL "cuda")
  mfmafrag_add_benchmark(gemm_benchmark TIER extended CUDA SOURCES ${sources} fragment_tables.hip
    LIBRARIES CUDA::cublas)
elseif(MFMAFRAG_RUNNER STREQUAL "hip")
  find_library(MFMAFRAG_HIPBLAS hipblas)
  if(NOT MFMAFRAG_HIPBLAS)
    mfmafrag_add_skipped_test(gemm_benchmark.hip extended "hipBLAS was not found")
    message(WARNING "gemm_benchmark is left out: install hipBLAS")
    return()
  endif()
  # Debian's hipBLAS can be linked against without the libraries that it needs in order to run.
  add_link_options(LINKER:--allow-shlib-undefined)
  mfmafrag_add_benchmark(gemm_benchmark TIER extended HIP gfx942 SOURCES ${sources} LIBRARIES ${MFMAFRAG_HIPBLAS})
endif()
