set(wave64 gfx1100-wave64 gfx1201-wave64)
set(every_family gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1201 gfx1250 ${wave64})

mfmafrag_add_test(narrow_encode_test SOURCES encode_test.hip EMULATE gfx942)
mfmafrag_add_test(narrow_formats_test SOURCES formats_test.hip CUDA
  EMULATE gfx942 gfx1201 EXTENDED_EMULATE ${every_family})
mfmafrag_add_test(narrow_integer_test SOURCES integer_test.hip CUDA
  EMULATE gfx942 gfx1100 gfx1201-wave64 EXTENDED_EMULATE ${every_family})
mfmafrag_add_test(narrow_scaled_test SOURCES scaled_test.hip CUDA
  EMULATE gfx942 gfx950 gfx1250 EXTENDED_EMULATE ${every_family})
mfmafrag_add_test(narrow_sparse_test SOURCES sparse_test.hip CUDA
  EMULATE gfx942 gfx950 gfx1201 EXTENDED_EMULATE ${every_family})
