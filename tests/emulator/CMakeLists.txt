if(MFMAFRAG_RUNNER STREQUAL "emulator")
  add_library(emulator_reference STATIC
    instructions/amd_tables.cpp instructions/manual_tables.cpp instructions/product_check.cpp)
  target_link_libraries(emulator_reference PRIVATE mfmafrag_amd_layouts)
  target_compile_options(emulator_reference PRIVATE -O0)
endif()
mfmafrag_add_test(emulator_instructions SOURCES instructions_test.hip LIBRARIES emulator_reference
  EMULATE gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1100-wave64 gfx1201 gfx1201-wave64 gfx1250)

mfmafrag_add_test(emulator_runtime SOURCES runtime_test.hip TIER smoke EMULATE gfx942 SANITIZE gfx942)
mfmafrag_add_test(emulator_numbers SOURCES numbers_test.hip EMULATE gfx942)
mfmafrag_add_test(emulator_lanes SOURCES lanes_test.hip EMULATE gfx950 gfx1100-wave64 EXTENDED_EMULATE gfx90a gfx1201)
mfmafrag_add_test(emulator_loads SOURCES loads_test.hip EMULATE gfx950 gfx1250 EXTENDED_EMULATE gfx1201)
mfmafrag_add_test(emulator_matrix_rules SOURCES matrix_rules_test.hip EMULATE gfx90a gfx942 gfx950 gfx1100 gfx1201 gfx1250)
mfmafrag_add_test(emulator_arithmetic SOURCES arithmetic_test.hip EMULATE gfx908 gfx90a gfx942 gfx1100 gfx1201)
mfmafrag_add_test(emulator_builtin_gemm SOURCES builtin_gemm_test.hip
  EMULATE gfx942 gfx1100 SANITIZE gfx1201 HIP gfx942 gfx1100 gfx1201)
mfmafrag_add_test(emulator_compute_units SOURCES compute_units_test.hip EMULATE gfx942 EXTENDED_EMULATE gfx1201)

# What the emulator finds. Source lines need debugging information.
mfmafrag_add_test(emulator_races SOURCES races_test.hip EMULATE gfx950 EXTENDED_EMULATE gfx942 gfx1201 OPTIONS -g1)
mfmafrag_add_test(emulator_memory SOURCES memory_test.hip EMULATE gfx942 SANITIZE gfx942)
mfmafrag_add_test(emulator_strict SOURCES strict_test.hip global_races_test.hip STRICT EMULATE gfx942 CLANG gfx942)
mfmafrag_add_test(emulator_strict_gemm SOURCES compute_units_test.hip STRICT TIER extended EMULATE gfx942 gfx1201)
mfmafrag_add_test(emulator_divergence SOURCES divergence_test.hip EMULATE gfx942 CLANG gfx942 OPTIONS -O2)
mfmafrag_add_test(emulator_every_branch SOURCES divergence_test.hip REWRITTEN EMULATE gfx1201 CLANG gfx1201)
mfmafrag_add_test(emulator_lockstep SOURCES lockstep_test.hip REWRITTEN EMULATE gfx942 CLANG gfx942)

# Unedited HIP, which hipcc compiles too.
mfmafrag_add_test(emulator_ordinary SOURCES ordinary_test.hip REWRITTEN EMULATE gfx942 CLANG gfx942 HIP gfx942)
mfmafrag_add_test(emulator_host_pass SOURCES host_pass_test.hip REWRITTEN EMULATE gfx942 CLANG gfx942 EXTENDED_HIP gfx942)
mfmafrag_add_test(emulator_launch_arguments SOURCES launch_arguments_test.hip REWRITTEN EMULATE gfx942 CLANG gfx942
  EXTENDED_HIP gfx942)
if(MFMAFRAG_RUNNER STREQUAL "emulator")
  add_test(NAME emulator_driver COMMAND ${CMAKE_COMMAND} -E env CXX=${CMAKE_CXX_COMPILER}
    python3 -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR}/wrapper -p *_test.py)
  mfmafrag_label_test(emulator_driver regression)
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    set_property(TEST emulator_driver APPEND PROPERTY LABELS clang)
  endif()
endif()

# Hosts other than x86-64 switch stacks with swapcontext.
mfmafrag_add_test(emulator_ucontext SOURCES lanes_test.hip EMULATE gfx1201 OPTIONS -DMFMAFRAG_EMULATOR_UCONTEXT)

set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
mfmafrag_add_test(emulator_clang_vectors SOURCES clang_vectors_test.hip CLANG gfx1100 gfx1201
  OPTIONS ${sanitizers} LIBRARIES ${sanitizers})

mfmafrag_add_compile_test(emulator_with_hip_macros SOURCE ../toolchains/fragments.hip DEFINES __HIP__ __HIPCC__ EMULATE gfx950)
mfmafrag_add_compile_test(emulator_compiles SOURCE misuse.hip EMULATE gfx906 gfx1030 gfx9-4-generic)
mfmafrag_add_compile_failure_test(emulator_missing_instruction SOURCE misuse.hip DEFINES MISSING_INSTRUCTION
  EMULATE gfx1201 MESSAGE "mfma_f32_16x16x16f16 does not exist on gfx1201")
mfmafrag_add_compile_failure_test(emulator_wrong_size SOURCE misuse.hip DEFINES WRONG_SIZE
  EMULATE gfx942 MESSAGE "has the wrong size")
mfmafrag_add_compile_failure_test(emulator_wrong_wave_size SOURCE misuse.hip DEFINES WRONG_WAVE_SIZE
  EMULATE gfx1100-wave64 MESSAGE "_w32 does not exist on gfx1100 at this wave size")
mfmafrag_add_compile_failure_test(emulator_missing_lane_move SOURCE misuse.hip DEFINES MISSING_LANE_MOVE
  EMULATE gfx942 MESSAGE "permlanex16 does not exist on gfx942")
mfmafrag_add_compile_failure_test(emulator_copied_owner SOURCE misuse.hip DEFINES COPIED_OWNER
  EMULATE gfx942 MESSAGE "an argument has a destructor")
mfmafrag_add_compile_failure_test(emulator_default_argument SOURCE misuse.hip DEFINES DEFAULT_ARGUMENT
  EMULATE gfx942 MESSAGE "each lane would evaluate the kernel's default arguments")
mfmafrag_add_compile_failure_test(emulator_half_conversions SOURCE misuse.hip DEFINES __HIP_NO_HALF_CONVERSIONS__
  EMULATE gfx942 MESSAGE "conversion from .*float.* to .*__half")
mfmafrag_add_compile_failure_test(emulator_volatile SOURCE misuse.hip DEFINES VOLATILE_MEMORY
  EMULATE gfx942 MESSAGE "volatile_needs_mfmafrag_emulate")
mfmafrag_add_compile_failure_test(emulator_volatile_in_header SOURCE misuse.hip DEFINES VOLATILE_IN_HEADER
  EMULATE gfx942 MESSAGE "Compile with mfmafrag-emulate|volatile_needs_mfmafrag_emulate")
mfmafrag_add_compile_failure_test(emulator_two_targets SOURCE misuse.hip DEFINES __gfx908__
  EMULATE gfx942 MESSAGE "define exactly one known target")
