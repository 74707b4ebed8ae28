# What needs no other compiler. check.py has the rest.
mfmafrag_add_compile_test(cuda_macros SOURCE cuda_macros.hip EMULATE gfx942 HIP gfx1100)

mfmafrag_add_test(plain_paths_test DEFINES CLANG_18 EMULATE gfx950 EXTENDED_EMULATE gfx1201)
mfmafrag_add_test(plain_copies_test SOURCES plain_paths_test.hip TIER extended EMULATE gfx950)
