# The tree of scripts/check-gpu: programs for the one GPU that MFMAFRAG_CARD names, whichever GPUs they list.
# The target `card_programs` builds the tests and samples that match MFMAFRAG_CARD_ONLY, and they have the label `card`.
set(MFMAFRAG_CARD_ONLY "." CACHE STRING "A regular expression for the programs to run on MFMAFRAG_CARD")
add_custom_target(card_programs)

if(MFMAFRAG_CARD MATCHES "^(gfx(908|90a|9[45].|1[12]..)|sm_.*)$")
  set(MFMAFRAG_CARD_HAS_MATRIX_CORES TRUE)
endif()

# Takes the place of the choice in programs.cmake. What nvcc can compile does not depend on the emulator.
function(_mfmafrag_add_hip_executables)
  set(calls_builtins course_4 emulator_builtin_gemm)  # Those of gfx908 to gfx1201.
  set(needs_matrix_cores ${calls_builtins} execute_test execute_sweep native_test)
  if((name IN_LIST needs_matrix_cores AND NOT MFMAFRAG_CARD_HAS_MATRIX_CORES) OR
     (name IN_LIST calls_builtins AND MFMAFRAG_CARD MATCHES "^gfx(117|125)"))
    return()
  endif()
  set(listed ${arg_HIP} ${arg_EXTENDED_HIP})
  if(listed MATCHES "-wave64" AND MFMAFRAG_CARD MATCHES "^gfx(10|11|120)")
    _mfmafrag_add_executable(wave64 ${arg_TIER} ${MFMAFRAG_CARD}-wave64)
  endif()
  list(FILTER listed EXCLUDE REGEX "-wave64$")
  if(listed OR arg_CUDA OR arg_EXTENDED_CUDA)
    _mfmafrag_add_executable(hip ${arg_TIER} ${MFMAFRAG_CARD})
  endif()
endfunction()

# Called at the end of <program>'s folder, when its test has been added if it has one.
function(_mfmafrag_run_on_card program)
  if(TEST ${program} AND program MATCHES "${MFMAFRAG_CARD_ONLY}")
    add_dependencies(card_programs ${program})
    set_property(TEST ${program} APPEND PROPERTY LABELS card)
  endif()
endfunction()
