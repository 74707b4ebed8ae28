# The guards that any compiler needs around matrix instructions are in fragments/hazards.hip.
if(NOT MFMAFRAG_RUNNER STREQUAL "hip")
  return()
endif()

set(script ${CMAKE_CURRENT_SOURCE_DIR}/check_lane_moves.py ${CMAKE_CXX_COMPILER})
mfmafrag_add_audit_script(lane_moves.gfx1150 regression ${script} gfx1150)
foreach(gpu gfx1100 gfx11-generic)
  mfmafrag_add_audit_script(lane_moves.${gpu} extended ${script} ${gpu})
endforeach()

mfmafrag_add_assembly_test(short_branch SOURCE short_branch.hip HIP gfx90a gfx942 EXPECT v_mfma_f64 v_mfma_i32)
mfmafrag_add_assembly_test(omitted_waits PROGRAM short_branch KERNEL without_waits HIP gfx942 REJECT s_nop)

# The audit holds generic code to the wait states of gfx950, on which it also runs.
mfmafrag_add_assembly_test(generic_waits SOURCE generic.hip HIP gfx9-4-generic EXPECT v_mfma_f64 v_mfma_i32)

# The audit of other programs passes over these faults, since a compiler can put them in any kernel.
mfmafrag_add_assembly_test(exponential SOURCE exponential.hip HIP gfx1250 EXPECT v_exp_f32)
_mfmafrag_add_audit(exponential.overlap regression exponential.hip --only=trans-overlap --only=unclaused-start)

mfmafrag_add_assembly_test(own_kernels SOURCE own_kernels.hip HIP gfx1250 EXPECT v_wmma)
_mfmafrag_add_audit(own_kernels.start regression own_kernels.hip --only=unclaused-start)

# Clang 22 gives no code object for a kernel of gfx1250 that multiplies without having begun.
set(link ${CMAKE_CXX_COMPILER} -std=c++17 -O3 -I${PROJECT_SOURCE_DIR}/include --offload-arch=gfx1250
  --offload-device-only -c -o /dev/null ${CMAKE_CURRENT_SOURCE_DIR}/kernel_start.hip)
add_test(NAME kernel_start.begun COMMAND ${link} -DBEGUN)
add_test(NAME kernel_start.not_begun COMMAND ${link})
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 23.1)
  set_tests_properties(kernel_start.not_begun PROPERTIES PASS_REGULAR_EXPRESSION "error: .*this_wave::begin_kernel")
endif()
mfmafrag_label_test(kernel_start.begun regression)
mfmafrag_label_test(kernel_start.not_begun regression)

mfmafrag_add_assembly_test(bare_barriers SOURCE bare_barriers.hip HIP gfx942 gfx1100 gfx1201 EXPECT s_barrier)

mfmafrag_add_assembly_test(half_register SOURCE half_register.hip HIP gfx942 EXPECT v_cvt_f16_f32)
_mfmafrag_add_audit(half_register.forwarding regression half_register.hip --only=half-register)
