# Programs that are one HIP source for all three runners.
#
#   mfmafrag_add_test(<name> ...)       a Catch2 program
#   mfmafrag_add_sample(<name> ...)     has its own main, and is run as a test too
#   mfmafrag_add_benchmark(<name> ...)  has its own main; run as a test only if ARGUMENTS are given
#
# Where it is built. Each runner reads its own keywords, and builds nothing if it finds none.
#   EMULATE <gpu>...           emulator: the program <name>.<gpu>
#   SANITIZE <gpu>...          emulator: <name>.<gpu>.sanitized, with ASan and UBSan
#   CLANG <gpu>...             emulator: <name>.<gpu>, under clang only
#   HOST                       emulator: <name>.host, plain C++ with no emulator
#   HIP <gpu>...               hipcc: <name>.hip for all of them; <name>.wave64 for those like gfx1100-wave64
#   CUDA                       nvcc: <name>.cuda
#   EXTENDED_EMULATE <gpu>...  further GPUs, in the extended tier only
#   EXTENDED_HIP <gpu>...
#   EXTENDED_CUDA
# How it is built and run:
#   SOURCES <file>...          <name>.hip unless given
#   TIER <tier>                smoke, regression (the default) or extended
#   DEFINES, OPTIONS, LIBRARIES, ARGUMENTS <value>...
#                              OPTIONS cost time: they turn the precompiled header off
#   REWRITTEN, STRICT          on the emulator, through mfmafrag-emulate or that with --strict
#   AUDIT_ALLOW <rule>[:<kernel regex>]...
#                              rules of docs/audit.md that its kernels may break; give the reason in a comment
#
# The build target <name> builds all of its programs, and each is a CTest test of the same name. For each that hipcc
# builds, the test <program>.audit audits its machine code. In a folder that sets MFMAFRAG_BOTH_ARITHMETICS, the test
# <program>.hardware runs an emulated one again, with its family's own rounding.

set(MFMAFRAG_SKIPPED 77)  # support::skipped
add_custom_target(clang_tests)

# Labels <test> with its tier and those above: `ctest -L regression` includes the smoke tests.
function(mfmafrag_label_test test tier)
  if(NOT "smoke;regression;extended" MATCHES "(^|;)(${tier}(;.*)?)$")
    message(FATAL_ERROR "${test}: the tier is '${tier}'; choose smoke, regression or extended")
  endif()
  set_property(TEST ${test} APPEND PROPERTY LABELS ${CMAKE_MATCH_2})
endfunction()

# Registers a test that CTest reports as skipped, with the reason as its output.
function(mfmafrag_add_skipped_test name tier reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped: ")
  mfmafrag_label_test(${name} ${tier})
endfunction()

# Parses the caller's arguments into arg_*, refuses unknown ones, and gives the tier its default.
macro(_mfmafrag_parse flags values lists)
  cmake_parse_arguments(arg "${flags}" "TIER;${values}" "${lists}" ${ARGN})
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${name}: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT arg_TIER)
    set(arg_TIER regression)
  endif()
endmacro()

# One executable of _mfmafrag_add_program, whose variables it reads, for the GPUs that follow.
function(_mfmafrag_add_executable suffix tier)
  set(program ${name}.${suffix})
  if(TARGET ${program} OR (tier STREQUAL "extended" AND NOT MFMAFRAG_EXTENDED))
    return()
  endif()
  if(kind STREQUAL "kernels")
    add_library(${program} OBJECT ${arg_SOURCES})
  else()
    add_executable(${program} ${arg_SOURCES})
  endif()
  add_dependencies(${name} ${program})
  set_target_properties(${program} PROPERTIES MFMAFRAG_GPUS "${ARGN}")
  target_compile_definitions(${program} PRIVATE ${arg_DEFINES})
  target_compile_options(${program} PRIVATE ${arg_OPTIONS})
  target_link_libraries(${program} PRIVATE ${arg_LIBRARIES})
  if(suffix STREQUAL "host")
    target_link_libraries(${program} PRIVATE mfmafrag::mfmafrag mfmafrag_support)
  else()
    mfmafrag_use_runner(${program} ${ARGN})
  endif()
  set(mode "")
  if(arg_STRICT)
    set(mode STRICT)
  endif()
  if(MFMAFRAG_RUNNER STREQUAL "emulator" AND (arg_REWRITTEN OR arg_STRICT))
    _mfmafrag_compile_through_driver(${program} ${mode})
  elseif(suffix MATCHES "sanitized$")
    target_compile_options(${program} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_link_options(${program} PRIVATE -fsanitize=address,undefined)
  elseif(NOT suffix STREQUAL "host" AND NOT kind STREQUAL "benchmark" AND NOT DEFINED arg_OPTIONS)
    mfmafrag_use_precompiled_header(${program} ${ARGN})
  endif()
  if(kind MATCHES "test|sample" OR DEFINED arg_ARGUMENTS)
    add_test(NAME ${program} COMMAND ${MFMAFRAG_LAUNCHER} $<TARGET_FILE:${program}> ${arg_ARGUMENTS})
    set_tests_properties(${program} PROPERTIES SKIP_RETURN_CODE ${MFMAFRAG_SKIPPED})
    mfmafrag_label_test(${program} ${tier})
  endif()
  if(MFMAFRAG_BOTH_ARITHMETICS AND MFMAFRAG_RUNNER STREQUAL "emulator" AND TEST ${program} AND suffix MATCHES "^gfx[^.]*$")
    add_test(NAME ${program}.hardware COMMAND ${program} ${arg_ARGUMENTS})
    set_tests_properties(${program}.hardware PROPERTIES
      SKIP_RETURN_CODE ${MFMAFRAG_SKIPPED} ENVIRONMENT MFMAFRAG_EMULATOR_ARITHMETIC=hardware)
    mfmafrag_label_test(${program}.hardware ${tier})
  endif()
  if(MFMAFRAG_RUNNER STREQUAL "hip")
    list(TRANSFORM arg_AUDIT_ALLOW PREPEND --allow=)
    _mfmafrag_add_audit(${program}.audit ${tier} ${program} ${arg_AUDIT_ALLOW})
    set_property(TEST ${program}.audit APPEND PROPERTY SKIP_REGULAR_EXPRESSION "found no GPU code")
  endif()
endfunction()

function(_mfmafrag_add_emulated_executables)
  if(arg_HOST)
    _mfmafrag_add_executable(host ${arg_TIER})
  endif()
  foreach(gpu IN LISTS arg_EMULATE)
    _mfmafrag_add_executable(${gpu} ${arg_TIER} ${gpu})
  endforeach()
  foreach(gpu IN LISTS arg_SANITIZE)
    _mfmafrag_add_executable(${gpu}.sanitized ${arg_TIER} ${gpu})
  endforeach()
  foreach(gpu IN LISTS arg_CLANG)
    if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
      _mfmafrag_add_executable(${gpu} ${arg_TIER} ${gpu})
    endif()
    if(CMAKE_CXX_COMPILER_ID MATCHES "Clang" AND TEST ${name}.${gpu})
      add_dependencies(clang_tests ${name}.${gpu})
      set_property(TEST ${name}.${gpu} APPEND PROPERTY LABELS clang)
    elseif(NOT gpu IN_LIST arg_EMULATE)
      mfmafrag_add_skipped_test(${name}.${gpu}.clang ${arg_TIER} "needs clang; the clang preset runs it")
    endif()
  endforeach()
  foreach(gpu IN LISTS arg_EXTENDED_EMULATE)
    _mfmafrag_add_executable(${gpu} extended ${gpu})
  endforeach()
endfunction()

function(_mfmafrag_add_hip_executables)
  set(gpus ${arg_HIP})
  if(MFMAFRAG_EXTENDED)
    list(APPEND gpus ${arg_EXTENDED_HIP})
  endif()
  if(arg_HIP)
    list(APPEND gpus ${MFMAFRAG_HIP_TARGETS})
  endif()
  list(REMOVE_DUPLICATES gpus)
  set(wave64_gpus ${gpus})
  list(FILTER gpus EXCLUDE REGEX "-wave64$")
  list(FILTER wave64_gpus INCLUDE REGEX "-wave64$")
  if(gpus)
    _mfmafrag_add_executable(hip ${arg_TIER} ${gpus})
  endif()
  if(wave64_gpus)
    _mfmafrag_add_executable(wave64 ${arg_TIER} ${wave64_gpus})
  endif()
endfunction()

function(_mfmafrag_add_program kind name)
  _mfmafrag_parse("HOST;CUDA;EXTENDED_CUDA;REWRITTEN;STRICT" ""
    "SOURCES;EMULATE;SANITIZE;CLANG;HIP;EXTENDED_EMULATE;EXTENDED_HIP;DEFINES;OPTIONS;LIBRARIES;ARGUMENTS;AUDIT_ALLOW"
    ${ARGN})
  if(NOT arg_SOURCES)
    set(arg_SOURCES ${name}.hip)
  endif()
  if(kind STREQUAL "test")
    list(APPEND arg_LIBRARIES mfmafrag_test_main)
  endif()
  add_custom_target(${name})
  set_target_properties(${name} PROPERTIES MFMAFRAG_LISTED_GPUS "${arg_HIP};${arg_EXTENDED_HIP}")
  if(MFMAFRAG_RUNNER STREQUAL "emulator")
    _mfmafrag_add_emulated_executables()
  elseif(MFMAFRAG_RUNNER STREQUAL "hip")
    _mfmafrag_add_hip_executables()
  elseif(arg_CUDA)
    _mfmafrag_add_executable(cuda ${arg_TIER})
  elseif(arg_EXTENDED_CUDA)
    _mfmafrag_add_executable(cuda extended)
  endif()
endfunction()

function(mfmafrag_add_test name)
  _mfmafrag_add_program(test ${name} ${ARGN})
endfunction()

function(mfmafrag_add_benchmark name)
  _mfmafrag_add_program(benchmark ${name} ${ARGN})
endfunction()

# Beside the sample, the build target <name>.assembly writes its AMD assembly or its PTX to samples/assembly/.
function(mfmafrag_add_sample name)
  _mfmafrag_add_program(sample ${name} ${ARGN})
  set(program ${name}.${MFMAFRAG_RUNNER})
  if(NOT TARGET ${program})
    return()
  endif()
  get_target_property(sources ${program} SOURCES)
  get_target_property(gpus ${program} MFMAFRAG_GPUS)
  list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  if(MFMAFRAG_RUNNER STREQUAL "hip")
    mfmafrag_hipcc_options(options ${gpus})
    set(compile ${CMAKE_CXX_COMPILER} -O3 --offload-device-only --no-gpu-bundle-output -S -w ${options})
  else()
    set(compile ${MFMAFRAG_NVCC_TO_PTX})
  endif()
  set(defines $<TARGET_PROPERTY:${program},COMPILE_DEFINITIONS>)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/assembly)
  file(MAKE_DIRECTORY ${folder})
  add_custom_target(${name}.assembly
    COMMAND ${compile} -std=c++17 -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include
      "$<$<BOOL:${defines}>:-D$<JOIN:${defines},;-D>>" ${sources}
    WORKING_DIRECTORY ${folder} COMMENT "Writing the assembly of ${name} to ${folder}" COMMAND_EXPAND_LISTS VERBATIM)
endfunction()
