set(others gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1201 gfx1250 gfx1100-wave64 gfx1201-wave64)

mfmafrag_add_test(elementwise_test EMULATE gfx942 EXTENDED_EMULATE ${others} EXTENDED_HIP gfx942 gfx1100 CUDA)
# As floats, with gfx11's duplicates, the largest A of reduce_test and of parts_test is more than a wave's registers.
mfmafrag_add_test(reduce_test EMULATE gfx950 gfx1100 EXTENDED_EMULATE ${others}
  EXTENDED_HIP gfx942 gfx1100 EXTENDED_CUDA AUDIT_ALLOW scratch:matrix_aELj20ELj16ELj40E)
mfmafrag_add_test(runs_test EMULATE gfx942 EXTENDED_EMULATE ${others} EXTENDED_HIP gfx950 gfx1201 EXTENDED_CUDA)
mfmafrag_add_test(fast_math_test EMULATE gfx942 CLANG gfx942 OPTIONS -O2 -ffast-math)
mfmafrag_add_test(parts_test EMULATE gfx1100 EXTENDED_EMULATE ${others} EXTENDED_HIP gfx942 gfx1100 EXTENDED_CUDA
  AUDIT_ALLOW scratch:matrix_aELj32ELj16ELj64E)
mfmafrag_add_test(bounds_test SANITIZE gfx942 EXTENDED_EMULATE ${others} EXTENDED_HIP gfx942 gfx1100 EXTENDED_CUDA)
mfmafrag_add_test(convert_test EMULATE gfx942 gfx1201 EXTENDED_EMULATE ${others}
  EXTENDED_HIP gfx950 gfx1201 EXTENDED_CUDA)
mfmafrag_add_test(chain_test HOST SOURCES chain_test.cpp)

set(gpus gfx942 gfx950 gfx1100 gfx1201)
set(lds_unit "[ \t]ds_")
set(any_lane_move ${lds_unit} _dpp permlane readlane)
function(expect_of kernel)
  mfmafrag_add_assembly_test(${kernel}_${ARGV1} PROGRAM element_instructions KERNEL ^${kernel} HIP ${ARGN})
endfunction()

mfmafrag_add_assembly_test(element_instructions SOURCE instructions.hip HIP ${gpus} KERNEL ^local_ REJECT ${any_lane_move})
expect_of(chain gfx942 gfx950 gfx1201 EXPECT "v_(mfma|wmma)" REJECT ${any_lane_move} v_perm_b32)
expect_of(chain gfx1100 EXPECT v_wmma v_permlanex16 REJECT ${lds_unit} _dpp)
expect_of(reduce_each_row ${gpus} EXPECT _dpp REJECT ${lds_unit} permlane)
expect_of(reduce_each_col gfx950 EXPECT v_permlane16_swap v_permlane32_swap REJECT ${lds_unit})
expect_of(reduce_each_col gfx1100 gfx1201 EXPECT v_permlanex16 REJECT ${lds_unit})
expect_of(convert gfx942 gfx1201 EXPECT v_cvt_pk_fp8_f32)
expect_of(convert gfx950 EXPECT v_cvt_pk_fp8_f32 v_cvt_pk_f16_f32 v_cvt_pk_bf16_f32)
expect_of(load_within_bounds ${gpus} EXPECT "load_(dwordx4|b128)")

function(expect_refusal mistake message)
  string(TOLOWER ${mistake} name)
  mfmafrag_add_compile_failure_test(elements_${name} SOURCE misuse.hip DEFINES ${mistake} EMULATE gfx942
    MESSAGE ${message})
endfunction()
expect_refusal(OTHER_SHAPE "shapes differ")
expect_refusal(UNREDUCED "reduce partial results")
expect_refusal(ODD_SLICE "a power of two")
expect_refusal(COOPERATIVE_SUM "one wave holds")
expect_refusal(PACKED_OPERAND "only multiplied")

# Only the optimiser sees that a slice's place is a constant, so these generate code.
if(MFMAFRAG_RUNNER STREQUAL "hip")
  set(generate ${CMAKE_CXX_COMPILER} -O3 --offload-arch=gfx942 --offload-device-only -S)
  set(refusal "error: .*there is no such slice")
elseif(MFMAFRAG_RUNNER STREQUAL "cuda")
  set(generate ${CMAKE_CUDA_COMPILER} -arch=sm_80 --cubin -x cu)
  set(refusal "error *: Barrier number '404002'")
endif()
if(NOT MFMAFRAG_RUNNER STREQUAL "emulator")
  foreach(count 2 3)
    add_test(NAME ${count}_slices_of_2 COMMAND ${generate} -std=c++17 -I${PROJECT_SOURCE_DIR}/include -DSLICES=${count}
      -o /dev/null ${CMAKE_CURRENT_SOURCE_DIR}/absent_slice.hip)
    mfmafrag_label_test(${count}_slices_of_2 regression)
  endforeach()
  set_tests_properties(3_slices_of_2 PROPERTIES PASS_REGULAR_EXPRESSION ${refusal})
endif()
