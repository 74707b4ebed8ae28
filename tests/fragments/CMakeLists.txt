set(MFMAFRAG_BOTH_ARITHMETICS ON)

set(families gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1201 gfx1250)
set(siblings gfx9-4-generic gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx11-generic gfx1200 gfx12-generic)
set(wave64 gfx1100-wave64 gfx1201-wave64)
set(portable gfx906 gfx1030)

# The sweep of a program's remaining targets: all that follow <result> are left out.
function(all_but result)
  set(rest ${families} ${wave64} ${portable})
  list(REMOVE_ITEM rest ${ARGN})
  set(${result} ${ARGN} EXTENDED_EMULATE ${rest} PARENT_SCOPE)
endfunction()

mfmafrag_add_test(layout_test TIER smoke HOST SOURCES layout_test.cpp)
mfmafrag_add_test(amd_tables_test HOST SOURCES amd_tables_test.cpp LIBRARIES mfmafrag_amd_layouts)
mfmafrag_add_test(target_test EMULATE gfx1201-wave64 EXTENDED_EMULATE gfx942 gfx11-generic HIP gfx942 CUDA)
mfmafrag_add_test(checks_test SANITIZE gfx942 EXTENDED_EMULATE gfx1100)

all_but(gpus gfx942 gfx1100 gfx1201)
mfmafrag_add_test(gemm_test TIER smoke EMULATE ${gpus} gfx1154 HIP gfx90a gfx942 gfx1100 gfx1201
  EXTENDED_HIP gfx908 gfx950 gfx1250 ${siblings} ${wave64} CUDA)
mfmafrag_add_test(native_test EMULATE ${families} ${wave64} EXTENDED_EMULATE gfx9-4-generic
  EXTENDED_HIP ${families} EXTENDED_CUDA)
all_but(gpus gfx906 gfx1100)
# In a block of 16 waves, gfx906 has too few registers for one product in software.
mfmafrag_add_test(types_test EMULATE ${gpus} EXTENDED_HIP ${families} ${portable} EXTENDED_CUDA
  AUDIT_ALLOW scratch:multiply.*Lj32ELj16ELj32EDF16_)
all_but(gpus gfx942 gfx1201)
# With gfx11's duplicates, the two largest shapes are more than a wave's registers.
mfmafrag_add_test(shapes_test EMULATE ${gpus} EXTENDED_HIP gfx942 gfx1100 gfx1201 EXTENDED_CUDA
  AUDIT_ALLOW scratch:Lj256ELj16ELj16E scratch:Lj48ELj48ELj48E)
all_but(gpus gfx950 gfx1100-wave64)
mfmafrag_add_test(transform_test EMULATE ${gpus} EXTENDED_HIP gfx942 gfx950 gfx1100 gfx1201 ${wave64} CUDA)
all_but(gpus gfx942)
mfmafrag_add_test(schedule_test EMULATE ${gpus} DEFINES $<$<BOOL:${MFMAFRAG_EXTENDED}>:ALL_BLOCKS>
  EXTENDED_HIP gfx942 gfx1100 EXTENDED_CUDA)

# A transform that returned a reference to a temporary would pass at only one of these.
foreach(level O0 O3)
  mfmafrag_add_test(transform_${level}_test TIER extended SOURCES transform_test.hip EMULATE gfx942 OPTIONS -${level})
endforeach()

mfmafrag_add_assembly_test(gemm_test HIP ${families} ${siblings} ${wave64} KERNEL multiply
  EXPECT "v_(mfma|wmma)_f(32|16)_16x16x(16|32)_?f16")
mfmafrag_add_assembly_test(mfma_targets SOURCE every_target.hip HIP gfx908 gfx90a gfx942 gfx9-4-generic
  EXPECT v_mfma_f32_16x16x16_?f16)
mfmafrag_add_assembly_test(double_k_targets SOURCE every_target.hip HIP gfx950 gfx1250 EXPECT _f32_16x16x32_f16)
list(REMOVE_ITEM siblings gfx9-4-generic)
mfmafrag_add_assembly_test(wmma_targets SOURCE every_target.hip HIP gfx1100 gfx1201 ${siblings} ${wave64}
  EXPECT v_wmma_f32_16x16x16_f16)

mfmafrag_add_assembly_test(hazards SOURCE hazards.hip HIP gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1201 gfx1250
  EXPECT s_barrier)

mfmafrag_add_compile_test(fast_math SOURCE every_target.hip HIP gfx942 OPTIONS -ffast-math)

function(refuses mistake gpu message)
  string(MAKE_C_IDENTIFIER ${mistake} name)
  string(TOLOWER ${name} name)
  mfmafrag_add_compile_failure_test(refuses_${name} SOURCE misuse.hip DEFINES ${mistake} EMULATE ${gpu}
    MESSAGE "mfmafrag: ${message}" ${ARGN})
endfunction()
refuses(SHAPES_DIFFER gfx942 "mismatched shapes.*same M, N and K" CUDA)
refuses(OPERANDS_SWAPPED gfx942 "mma_sync takes an accumulator, a matrix_a")
refuses(TYPES_DIFFER gfx942 "these element types make no product")
refuses(NO_LAYOUT gfx942 "this fragment has no memory layout.*mem_row_major")
refuses(VOID_POINTER gfx942 "pass a pointer to elements")
refuses(WIDE_DOUBLES gfx942 "these element types have no 32x32 instruction")
refuses(NO_ELEMENT_TYPE gfx942 "unsupported element type")
refuses(BYTES_FOR_FP8 gfx942 "these bytes would be converted as integers")
refuses(NO_INSTRUCTION=float gfx1100 "gfx1100 has no matrix instruction.*MFMAFRAG_SOFTWARE_FALLBACK" HIP gfx1100)
refuses(NO_INSTRUCTION=float8_t gfx942 "gfx942 has no matrix instruction.*FNUZ on gfx942")
refuses(COOPERATIVE_PRODUCT gfx942 "the fragments of a product need the same scheduler")
refuses(PARTIAL_WAVE gfx942 "a scheduler takes the block's size in threads")
refuses(OTHER_EXTENT gfx942 "apply_fragment keeps the matrix")
refuses(LAYOUT_AS_FILL gfx942 "mem_row_major or mem_col_major stands where a number")
refuses(LAYOUT_AS_LD gfx942 "mem_row_major or mem_col_major stands where a number")
refuses(LAYOUT_IN_VIEW gfx942 "mem_row_major or mem_col_major stands where a number" TIER extended)
mfmafrag_add_compile_failure_test(refuses_unknown_target SOURCE misuse.hip HIP gfx803
  MESSAGE "gfx803 is not among the targets")
mfmafrag_add_compile_failure_test(refuses_spirv SOURCE misuse.hip HIP amdgcnspirv OPTIONS -E -o /dev/null
  MESSAGE "SPIR-V cannot work")
mfmafrag_add_compile_failure_test(refuses_unannounced_wave64 SOURCE misuse.hip HIP gfx1100 OPTIONS -mwavefrontsize64
  MESSAGE "-DMFMAFRAG_WAVE64 together")
mfmafrag_add_compile_failure_test(refuses_announced_wave32 SOURCE misuse.hip HIP gfx1201 DEFINES MFMAFRAG_WAVE64
  MESSAGE "-DMFMAFRAG_WAVE64 together")
