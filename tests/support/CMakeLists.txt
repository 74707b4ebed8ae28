mfmafrag_add_test(support_test TIER smoke EMULATE gfx942 HIP gfx942 CUDA)
mfmafrag_add_assembly_test(support_test HIP gfx942 KERNEL store_at EXPECT global_store_dword)
