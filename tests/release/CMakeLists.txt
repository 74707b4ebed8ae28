# Programs written against each release, in a folder named after it. Those folders are never edited: when one of
# these tests fails, a user's program fails too. A new release adds a folder, and its digest here.

# Fails if a file of <release> has been changed, added or removed.
function(add_frozen_test release digest)
  add_test(NAME release.${release}.frozen COMMAND ${CMAKE_COMMAND}
    -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/${release} -DDIGEST=${digest} -P ${CMAKE_CURRENT_SOURCE_DIR}/check_frozen.cmake)
  mfmafrag_label_test(release.${release}.frozen smoke)
endfunction()

# Each source includes only the header that gives its names.
foreach(source headers types fragments gemm narrow instructions rocwmma emulator)
  mfmafrag_add_compile_test(release.0.1.${source} SOURCE 0.1/${source}.hip EMULATE gfx950)
endforeach()
mfmafrag_add_compile_test(release.0.1.amd SOURCE 0.1/amd.hip EMULATE gfx1100 HIP gfx950 gfx1100)
mfmafrag_add_compile_test(release.0.1.portable SOURCE 0.1/portable.hip CUDA)

if(NOT MFMAFRAG_RUNNER STREQUAL "emulator")
  return()
endif()
add_frozen_test(0.1 2150cbcb4fcf880668e6afb924ea7f1ce9f0169b5d1090935e251777a15ac50a)

add_test(NAME release.0.1.package COMMAND ${CMAKE_COMMAND} -E env CXX=${CMAKE_CXX_COMPILER}
  "CMAKE_GENERATOR=${CMAKE_GENERATOR}" ${CMAKE_CURRENT_SOURCE_DIR}/0.1/consume ${PROJECT_SOURCE_DIR})
mfmafrag_label_test(release.0.1.package regression)

if(TARGET mfmafrag-layout)
  add_test(NAME release.0.1.explorer COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/0.1/explore $<TARGET_FILE:mfmafrag-layout>)
  mfmafrag_label_test(release.0.1.explorer regression)
else()
  mfmafrag_add_skipped_test(release.0.1.explorer regression "needs MFMAFRAG_BUILD_TOOLS")
endif()
