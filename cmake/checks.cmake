# Tests that look at what a compiler makes of a source, and run no kernel.

# mfmafrag_add_assembly_test(<name> HIP <gpu>... EXPECT <regex>... [REJECT <regex>...] [KERNEL <regex>]
#                            [LOOP <bound>...] [ALLOW_SCRATCH] [TIER <tier>]
#                            [PROGRAM <program> | SOURCE <file> [DEFINES <define>...] [AUDIT_ALLOW <rule>...]])
#
# Tests, as <name>.assembly.<gpu>, that hipcc's assembly matches every EXPECT and no REJECT, and that no kernel
# uses scratch memory. With KERNEL, each kernel whose mangled name matches is held to that on its own.
# Each kernel's main loop must keep every bound after LOOP, such as early_waits==0; docs/audit.md lists the figures.
# The code is disassembled from the test or sample <program> (<name> unless given), so nothing is compiled twice.
# A SOURCE holds only kernels: it is compiled and audited, and neither linked nor run.
function(mfmafrag_add_assembly_test name)
  _mfmafrag_parse(ALLOW_SCRATCH "PROGRAM;SOURCE;KERNEL" "HIP;EXPECT;REJECT;LOOP;DEFINES;AUDIT_ALLOW" ${ARGN})
  if(NOT MFMAFRAG_RUNNER STREQUAL "hip" OR (arg_TIER STREQUAL "extended" AND NOT MFMAFRAG_EXTENDED))
    return()
  endif()
  if(NOT arg_PROGRAM)
    set(arg_PROGRAM ${name})
  endif()
  # The program's own audit checks the other rules.
  set(options --only=host-name)
  if(arg_ALLOW_SCRATCH)
    list(APPEND arg_AUDIT_ALLOW scratch)
  else()
    list(APPEND options --only=scratch)
  endif()
  if(arg_KERNEL)
    list(APPEND options --kernel=${arg_KERNEL})
  endif()
  list(TRANSFORM arg_EXPECT PREPEND --expect=)
  list(TRANSFORM arg_REJECT PREPEND --reject=)
  list(TRANSFORM arg_LOOP PREPEND --require=)
  if(arg_SOURCE)
    _mfmafrag_add_program(kernels ${name} SOURCES ${arg_SOURCE} HIP ${arg_HIP} DEFINES ${arg_DEFINES} TIER ${arg_TIER}
      AUDIT_ALLOW ${arg_AUDIT_ALLOW})
  endif()
  foreach(gpu IN LISTS arg_HIP)
    _mfmafrag_find_hip_executable(program ${arg_PROGRAM} ${gpu})
    string(REPLACE "-wave64" "" processor ${gpu})
    if(program)
      _mfmafrag_add_audit(${name}.assembly.${gpu} ${arg_TIER} ${program} --gpu=${processor} ${options}
        ${arg_EXPECT} ${arg_REJECT} ${arg_LOOP})
    endif()
  endforeach()
endfunction()

# The executable of <name> that holds code for <gpu>; empty if only the extended tier has one.
function(_mfmafrag_find_hip_executable result name gpu)
  get_target_property(listed ${name} MFMAFRAG_LISTED_GPUS)
  if(NOT gpu IN_LIST listed)
    message(FATAL_ERROR "${name} has no assembly for ${gpu}: list it after HIP or EXTENDED_HIP")
  endif()
  set(${result} "" PARENT_SCOPE)
  foreach(program ${name}.hip ${name}.wave64)
    if(TARGET ${program})
      get_target_property(gpus ${program} MFMAFRAG_GPUS)
      if(gpu IN_LIST gpus)
        set(${result} ${program} PARENT_SCOPE)
      endif()
    endif()
  endforeach()
endfunction()

# mfmafrag_add_compile_test(<name> SOURCE <file> [EMULATE <gpu>...] [HIP <gpu>...] [CUDA]
#                           [DEFINES <define>...] [OPTIONS <option>...] [TIER <tier>])
#
# Tests, as <name>.<gpu>, that the device pass accepts the source without a warning. No code is generated.
function(mfmafrag_add_compile_test name)
  _mfmafrag_parse(CUDA "SOURCE;MESSAGE" "EMULATE;HIP;DEFINES;OPTIONS" ${ARGN})
  if(arg_TIER STREQUAL "extended" AND NOT MFMAFRAG_EXTENDED)
    return()
  endif()
  set(gpus "")
  if(MFMAFRAG_RUNNER STREQUAL "emulator")
    set(gpus ${arg_EMULATE})
  elseif(MFMAFRAG_RUNNER STREQUAL "hip")
    set(gpus ${arg_HIP})
  elseif(arg_CUDA)
    set(gpus cuda)
  endif()
  cmake_path(ABSOLUTE_PATH arg_SOURCE)
  list(TRANSFORM arg_DEFINES PREPEND -D)
  foreach(gpu IN LISTS gpus)
    _mfmafrag_syntax_check_command(command ${gpu})
    add_test(NAME ${name}.${gpu} COMMAND ${command} ${arg_DEFINES} ${arg_OPTIONS} ${arg_SOURCE})
    mfmafrag_label_test(${name}.${gpu} ${arg_TIER})
    if(arg_MESSAGE)
      set_tests_properties(${name}.${gpu} PROPERTIES PASS_REGULAR_EXPRESSION "error: [^\n]*(${arg_MESSAGE})")
    endif()
  endforeach()
endfunction()

# mfmafrag_add_compile_failure_test(<name> MESSAGE <regex> ...)
#
# As mfmafrag_add_compile_test, but the compiler must stop with an error that matches MESSAGE.
function(mfmafrag_add_compile_failure_test name)
  if(NOT "MESSAGE" IN_LIST ARGN)
    message(FATAL_ERROR "${name}: a compile-failure test needs the MESSAGE that it expects")
  endif()
  mfmafrag_add_compile_test(${name} ${ARGN})
endfunction()

function(_mfmafrag_syntax_check_command result gpu)
  set(root ${PROJECT_SOURCE_DIR})
  set(common -std=c++17 -I${root}/include -I${root}/include/mfmafrag/compat -I${root})
  set(syntax_only ${CMAKE_CXX_COMPILER} ${common} -fsyntax-only -Wall -Wextra -Werror)
  if(MFMAFRAG_RUNNER STREQUAL "emulator")
    _mfmafrag_emulator_definitions(options ${gpu})
    list(TRANSFORM options PREPEND -D)
    set(${result} ${syntax_only} -I${root}/include/mfmafrag/emulator ${options} -Wno-unknown-pragmas -Wno-psabi
      -xc++ PARENT_SCOPE)
  elseif(MFMAFRAG_RUNNER STREQUAL "hip")
    mfmafrag_hipcc_options(options ${gpu})
    set(${result} ${syntax_only} -c -Wno-unused-command-line-argument --offload-device-only ${options} PARENT_SCOPE)
  else()
    set(${result} ${MFMAFRAG_NVCC_TO_PTX} ${common} --Werror=all-warnings -o /dev/null PARENT_SCOPE)
  endif()
endfunction()
