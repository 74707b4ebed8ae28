# Tests that read AMD machine code with tools/audit. They are skipped on a machine without Python.
if(MFMAFRAG_BUILD_TESTS OR MFMAFRAG_RUNNER STREQUAL "hip")
  find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
endif()

# mfmafrag_add_audit_script(<name> <tier> <script> [<argument>...])
#
# Runs a Python script, which can import mfmafrag_audit, as the test <name>.
function(mfmafrag_add_audit_script name tier)
  if(tier STREQUAL "extended" AND NOT MFMAFRAG_EXTENDED)
    return()
  elseif(NOT Python3_FOUND)
    mfmafrag_add_skipped_test(${name} ${tier} "the audit needs Python 3.9")
    return()
  endif()
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} ${ARGN} COMMAND_EXPAND_LISTS)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE ${MFMAFRAG_SKIPPED}
    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tools/audit)
  mfmafrag_label_test(${name} ${tier})
  set_property(TEST ${name} APPEND PROPERTY LABELS audit)
endfunction()

# Runs mfmafrag-audit on the objects of the target <program>, with the options that follow. What the compiler breaks in
# any kernel is checked only where an --only asks for it.
function(_mfmafrag_add_audit name tier program)
  if(NOT "${ARGN}" MATCHES "--only")
    list(APPEND ARGN --allow=compilers-own)
  endif()
  mfmafrag_add_audit_script(${name} ${tier} ${PROJECT_SOURCE_DIR}/tools/audit/mfmafrag-audit
    --llvm=${MFMAFRAG_LLVM_FOLDER} ${ARGN} $<TARGET_OBJECTS:${program}>)
endfunction()
