mfmafrag_add_test(catalogue_test HOST SOURCES catalogue_test.cpp TIER smoke)

# Between them these have every AMD entry.
set(gpus gfx90a gfx942 gfx950 gfx1100 gfx1100-wave64 gfx1201 gfx1201-wave64 gfx1250)
set(other_gpus gfx908 gfx9-4-generic gfx11-generic gfx12-generic)

mfmafrag_add_test(execute_test EMULATE ${gpus} HIP gfx1100 CUDA)
mfmafrag_add_test(execute_sweep SOURCES execute_test.hip DEFINES FIRST_DRAW=0 LAST_DRAW=12 TIER extended
  EMULATE ${gpus} ${other_gpus} gfx1170 gfx1170-wave64 gfx1251 CUDA)
mfmafrag_add_test(operands_test EMULATE gfx950 gfx1100 EXTENDED_EMULATE gfx1201-wave64 gfx1250
  HIP gfx950 EXTENDED_HIP gfx1100 gfx1201-wave64 gfx1250 EXTENDED_CUDA)

# Every entry's mnemonic and modifiers are in its own function's code.
function(add_encoding_tests name tier)
  mfmafrag_add_assembly_test(${name} SOURCE every_instruction.hip HIP ${ARGN} EXPECT "v_(mfma|wmma)_" TIER ${tier})
  foreach(gpu IN LISTS ARGN)
    if(TEST ${name}.assembly.${gpu})
      _mfmafrag_find_hip_executable(program ${name} ${gpu})
      mfmafrag_add_audit_script(${name}.encodings.${gpu} ${tier} ${CMAKE_CURRENT_SOURCE_DIR}/check_encodings.py
        $<TARGET_FILE:check_encodings> ${gpu} ${MFMAFRAG_LLVM_FOLDER} $<TARGET_OBJECTS:${program}>)
    endif()
  endforeach()
endfunction()

if(MFMAFRAG_RUNNER STREQUAL "hip")
  add_executable(check_encodings check_encodings.cpp)
  target_compile_options(check_encodings PRIVATE -xc++ -O0)
  target_link_libraries(check_encodings PRIVATE mfmafrag::mfmafrag)
  add_encoding_tests(every_instruction regression ${gpus})
  add_encoding_tests(every_instruction_elsewhere extended ${other_gpus})
endif()

mfmafrag_add_assembly_test(uniform_scales SOURCE uniform_scales.hip HIP gfx950 gfx1250 KERNEL _scales
  EXPECT "_scale_f32_16x16x128_f8f6f4 [^\n]*, v[0-9]+, v[0-9]+ ")
mfmafrag_add_compile_test(first_include SOURCE first_include.hip EMULATE gfx942)

set(messages "clamp need an iu8" "cbsz goes from" "abid goes from" "blgp goes from" "opsel and tied need"
  "negate_b need" "absolute_c need" "index_set needs" "b_scale_set need")
list(JOIN messages ".*" in_order)
mfmafrag_add_compile_failure_test(illegal_modifiers SOURCE misuse.hip DEFINES MODIFIERS EMULATE gfx942 HIP gfx942
  MESSAGE "${in_order}")
set(messages "only a sparse instruction" "target lacks this instruction" "takes its index"
  "operand's number format" "another wave size")
list(JOIN messages ".*" in_order)
mfmafrag_add_compile_failure_test(illegal_operands SOURCE misuse.hip DEFINES OPERANDS HIP gfx942
  MESSAGE "${in_order}")
