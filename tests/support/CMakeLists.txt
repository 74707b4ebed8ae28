mfmafrag_add_test(support_test TIER smoke EMULATE gfx942 gfx1100 HIP gfx942 CUDA)

# The assembly check must be able to fail, for each of its reasons.
mfmafrag_add_assembly_test(support_test HIP gfx942 KERNEL store_at EXPECT global_store_dword)
mfmafrag_add_assembly_test(faulty_kernel SOURCE faulty_kernel.hip HIP gfx942 EXPECT v_mfma REJECT s_endpgm
  AUDIT_ALLOW scratch)
if(TEST faulty_kernel.assembly.gfx942 AND Python3_FOUND)
  set_tests_properties(faulty_kernel.assembly.gfx942 PROPERTIES
    PASS_REGULAR_EXPRESSION "bytes of scratch.*nothing matches 'v_mfma'.*found 's_endpgm'")
endif()
