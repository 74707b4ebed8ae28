# What users may rely on from the last release: its manual's examples, and what they stored. docs/stability.md has the
# promise. The examples come from git's history, so that nobody can edit them to suit the library.
set(released 6d343ef)
set(folder ${CMAKE_CURRENT_BINARY_DIR}/manual)

mfmafrag_add_test(release_stored_test SOURCES stored_test.hip EMULATE gfx950 EXTENDED_EMULATE gfx942 gfx1100 EXTENDED_CUDA)

execute_process(COMMAND git archive --output=${folder}.tar ${released} README.md docs
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} RESULT_VARIABLE lacks_history OUTPUT_QUIET ERROR_QUIET)
if(lacks_history)
  mfmafrag_add_skipped_test(release.manual regression "needs git, and the project's history")
else()
  file(ARCHIVE_EXTRACT INPUT ${folder}.tar DESTINATION ${folder})
  mfmafrag_compile_manual(release. ${folder})
endif()

if(TARGET mfmafrag-layout)
  add_test(NAME release.explorer COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/explore $<TARGET_FILE:mfmafrag-layout>)
  mfmafrag_label_test(release.explorer regression)
elseif(MFMAFRAG_RUNNER STREQUAL "emulator")
  mfmafrag_add_skipped_test(release.explorer regression "needs MFMAFRAG_BUILD_TOOLS")
endif()
