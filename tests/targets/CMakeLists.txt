# Which code a device runs. On a card, the first is built for an older target than the card's.
mfmafrag_add_test(other_card_test EMULATE gfx9-4-generic EXTENDED_EMULATE gfx11-generic gfx1201-wave64 gfx1030 EXTENDED_CUDA)
if(TARGET other_card_test.cuda)
  set_target_properties(other_card_test.cuda PROPERTIES CUDA_ARCHITECTURES 80-virtual)
endif()
if(MFMAFRAG_RUNNER STREQUAL "hip" AND NOT MFMAFRAG_CARD)
  add_test(NAME marker_test COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/marker_test.py ${CMAKE_CXX_COMPILER})
  mfmafrag_label_test(marker_test regression)
endif()

# The targets that hipcc does not know, or that share a family. tests/toolchains compiles them.
set(newest gfx1170-wave64 gfx1171 gfx11-7-generic gfx1251 gfx12-5-generic)
mfmafrag_add_test(newest_native_test SOURCES ../fragments/native_test.hip EMULATE gfx1170 EXTENDED_EMULATE ${newest})
mfmafrag_add_test(newest_transform_test SOURCES ../fragments/transform_test.hip TIER extended EMULATE gfx1170 gfx1170-wave64)
mfmafrag_add_test(newest_gemm_test SOURCES ../workgroup/gemm_test.hip TIER extended EMULATE gfx1170 ${newest})

mfmafrag_add_compile_failure_test(refuses_gfx7 SOURCE ../fragments/every_target.hip HIP gfx700 OPTIONS -E -o /dev/null
  MESSAGE "gfx6 and gfx7 cannot move registers")

mfmafrag_add_compile_test(user_macros SOURCE user_macros.hip EMULATE gfx1201 HIP gfx1100 CUDA)
