mfmafrag_add_test(rocwmma_test LIBRARIES mfmafrag::rocwmma
  EMULATE gfx942 gfx1100 EXTENDED_EMULATE gfx908 gfx950 gfx1030 gfx1201 gfx1250 gfx12-generic gfx1100-wave64
  gfx1170 gfx12-5-generic
  HIP gfx1201 EXTENDED_HIP gfx908 gfx942 gfx950 gfx1100 gfx1250 gfx9-4-generic)
mfmafrag_add_test(rocwmma_types_test LIBRARIES mfmafrag::rocwmma EMULATE gfx942 HIP gfx942)
mfmafrag_add_test(rocwmma_coop_test SOURCES coop_test.hip LIBRARIES mfmafrag::rocwmma
  EMULATE gfx942 EXTENDED_EMULATE gfx1100 gfx1201 EXTENDED_HIP gfx942 gfx1100 gfx1201)
set(sweep DEFINES EVERY_CASE TIER extended LIBRARIES mfmafrag::rocwmma)
mfmafrag_add_test(rocwmma_order_test SOURCES order_test.hip LIBRARIES mfmafrag::rocwmma EMULATE gfx942 gfx1100 gfx1201)
mfmafrag_add_test(rocwmma_order_sweep SOURCES order_test.hip ${sweep}
  EMULATE gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1170 gfx1201 gfx1250)
mfmafrag_add_test(rocwmma_products_test SOURCES products_test.hip LIBRARIES mfmafrag::rocwmma EMULATE gfx942 gfx1100
  EXTENDED_HIP gfx942 gfx1100)
mfmafrag_add_test(rocwmma_products_sweep SOURCES products_test.hip ${sweep}
  EMULATE gfx908 gfx942 gfx950 gfx1030 gfx1100 gfx1170 gfx1201 gfx1250 gfx1100-wave64 gfx1201-wave64)
mfmafrag_add_test(rocwmma_vectors_test SOURCES vectors_test.hip LIBRARIES mfmafrag::rocwmma EMULATE gfx1100 HIP gfx1201)
mfmafrag_add_compile_test(rocwmma_helpers SOURCE helpers.hip EMULATE gfx942 gfx1201 HIP gfx942)
mfmafrag_add_compile_test(rocwmma_own_half SOURCE own_half.hip EMULATE gfx1100 HIP gfx1100)
set(refusal SOURCE misuse.hip EMULATE gfx942)
mfmafrag_add_compile_failure_test(coop_needs_layout ${refusal} DEFINES NO_LAYOUT MESSAGE "a fragment with a data layout")
mfmafrag_add_compile_failure_test(coop_refuses_scheduler ${refusal} DEFINES SCHEDULER MESSAGE "with a scheduler")
mfmafrag_add_compile_failure_test(coop_keeps_sums ${refusal} DEFINES TRANSPOSED_SUMS MESSAGE "a matrix_a or a matrix_b")

# One binary for cards with and without matrix cores.
mfmafrag_add_test(mixed_cards_test EMULATE gfx906 EXTENDED_EMULATE gfx1030 gfx1151 HIP gfx906 gfx1030 gfx1151)
mfmafrag_add_assembly_test(mixed_cards_test HIP gfx1151 EXPECT v_wmma_f32_16x16x16_f16)
mfmafrag_add_assembly_test(mixed_cards_test HIP gfx906 gfx1030 REJECT v_wmma v_mfma)

# A header that includes every public one.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/mfmafrag/*.hpp)
list(TRANSFORM headers REPLACE ".+" "#include <\\0>\n" OUTPUT_VARIABLE includes)
set(host_only "catalogue.hpp|checkpoints.hpp|encode.hpp|gemm.hpp|gemm_options.hpp|quantized_gemm.hpp")
list(TRANSFORM includes REPLACE ".+" "#ifndef __HIPCC_RTC__\n\\0#endif\n" REGEX "/(${host_only})>")
list(JOIN includes "" includes)
file(CONFIGURE OUTPUT all_headers.hpp CONTENT "${includes}")
set(all_headers "ALL_HEADERS=\"${CMAKE_CURRENT_BINARY_DIR}/all_headers.hpp\"")

mfmafrag_add_test(hiprtc_test HIP gfx942 LIBRARIES hiprtc
  DEFINES ${all_headers} "PROJECT_ROOT=\"${PROJECT_SOURCE_DIR}\"")

mfmafrag_add_compile_test(user_names SOURCE user_names.hip DEFINES ${all_headers} EMULATE gfx1100 HIP gfx950 CUDA)
set(in_rocwmma SOURCE rocwmma_kernel.hip DEFINES ${all_headers})
mfmafrag_add_compile_test(pytorch_flags ${in_rocwmma} __HIP_NO_HALF_OPERATORS__ __HIP_NO_HALF_CONVERSIONS__
  EMULATE gfx90a HIP gfx942)
mfmafrag_add_compile_test(cxx20 ${in_rocwmma} OPTIONS -std=c++20 EMULATE gfx942 HIP gfx1100)
mfmafrag_add_compile_test(cxx23 ${in_rocwmma} OPTIONS -std=c++23 EMULATE gfx1201 HIP gfx950)

list(APPEND headers rocwmma/rocwmma.hpp rocwmma/rocwmma_coop.hpp rocwmma/rocwmma_transforms.hpp
  rocwmma/rocwmma-version.hpp rocwmma/internal/type_traits.hpp rocwmma/internal/utils.hpp)
foreach(header IN LISTS headers)
  cmake_path(GET header STEM name)
  set(alone SOURCE header_alone.hip DEFINES "HEADER=<${header}>")
  mfmafrag_add_compile_test(alone.${name} ${alone} EMULATE gfx942)
  mfmafrag_add_compile_test(alone.${name} ${alone} HIP gfx1201 TIER extended)
endforeach()
