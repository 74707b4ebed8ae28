set(other_families gfx908 gfx90a gfx1030 gfx1100 gfx1250 gfx1100-wave64)

mfmafrag_add_test(stream_wave_tile_test SOURCES wave_tile_test.hip EXTENDED_CUDA
  EMULATE gfx950 EXTENDED_EMULATE gfx942 gfx1201 ${other_families} EXTENDED_HIP gfx942 gfx950 gfx1100 gfx1201)
mfmafrag_add_test(stream_own_kernels_test SOURCES own_kernels_test.hip CUDA
  EMULATE gfx942 gfx950 EXTENDED_EMULATE gfx1201 ${other_families} HIP gfx950 EXTENDED_HIP gfx942 gfx1100 gfx1201)
mfmafrag_add_test(stream_lines_test SOURCES lines_test.hip CUDA
  EMULATE gfx950 EXTENDED_EMULATE gfx942 gfx1201 ${other_families} EXTENDED_HIP gfx942 gfx950 gfx1100 gfx1201)
mfmafrag_add_test(stream_pages_test SOURCES pages_test.hip EMULATE gfx942 EXTENDED_EMULATE gfx1201)

mfmafrag_add_test(engine_product_test TIER extended CUDA)

mfmafrag_add_assembly_test(product_layouts SOURCE layouts.hip KERNEL tiles_of_d HIP gfx942
  EXPECT v_mfma LOOP barriers==4 early_waits==0)

_mfmafrag_syntax_check_command(compiler gfx942)
set(every 8)
if(MFMAFRAG_EXTENDED)
  set(every 1)
endif()
add_test(NAME stream_refusals COMMAND python3 ${PROJECT_SOURCE_DIR}/tests/workgroup/check_refusals.py
  ${CMAKE_CURRENT_SOURCE_DIR}/misuse.hip ${every} ${compiler})
mfmafrag_label_test(stream_refusals regression)
mfmafrag_add_compile_test(stream_without_misuse SOURCE misuse.hip EMULATE gfx942 HIP gfx942 CUDA)
