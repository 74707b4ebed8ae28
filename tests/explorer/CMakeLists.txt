include(${PROJECT_SOURCE_DIR}/tools/layout/embed.cmake)

# Generated kernels. Each is for one GPU alone, so each GPU has a program of its own.
set(MFMAFRAG_HIP_TARGETS "")
add_executable(write_kernels EXCLUDE_FROM_ALL write_kernels.cpp)
target_compile_options(write_kernels PRIVATE -O0)
target_link_libraries(write_kernels PRIVATE mfmafrag_layout_sources)

# Tests the `sample` or `all` of a GPU's kernels. What follows are further arguments of mfmafrag_add_test.
function(add_kernel_test choice gpu)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${choice}_${gpu}.hip)
  add_custom_command(OUTPUT ${source} COMMAND write_kernels ${gpu} ${choice} ${source} DEPENDS write_kernels VERBATIM)
  mfmafrag_add_test(kernels_${choice}_${gpu} SOURCES ${source} ${ARGN})
endfunction()

if(MFMAFRAG_CARD)
  if(MFMAFRAG_CARD_HAS_MATRIX_CORES)
    add_kernel_test(all ${MFMAFRAG_CARD} HIP ${MFMAFRAG_CARD} CUDA)
  endif()
  if(MFMAFRAG_CARD MATCHES "^gfx(11|120)")
    add_kernel_test(all ${MFMAFRAG_CARD}-wave64 HIP ${MFMAFRAG_CARD}-wave64)
  endif()
  return()
endif()

add_kernel_test(sample gfx950 EMULATE gfx950 HIP gfx950)
add_kernel_test(sample gfx1201 EMULATE gfx1201 EXTENDED_HIP gfx1201)
add_kernel_test(sample gfx1100 EMULATE gfx1100 HIP gfx1100)
foreach(gpu gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1100-wave64 gfx1201 gfx1201-wave64 gfx1250)
  add_kernel_test(all ${gpu} EMULATE ${gpu} HIP ${gpu} TIER extended)
endforeach()
add_kernel_test(all gfx1170 EMULATE gfx1170 TIER extended)
add_kernel_test(all sm_90 CUDA TIER extended)

# The program itself, run as its users run it.
if(NOT MFMAFRAG_RUNNER STREQUAL "emulator")
  return()
endif()
find_package(Python3 3.10 COMPONENTS Interpreter)

function(has_playwright result python)
  execute_process(COMMAND ${python} -c "import playwright.sync_api" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(MFMAFRAG_PLAYWRIGHT_PYTHON python3 VALIDATOR has_playwright)

# Runs the tests in <name>.py, with the environment variables that follow.
function(add_python_test name tier)
  set(python ${Python3_EXECUTABLE})
  set(needs "Python 3.10")
  if(name MATCHES "^page_")
    set(python ${MFMAFRAG_PLAYWRIGHT_PYTHON})
    set(needs "a Python with Playwright")
  endif()
  if(NOT TARGET mfmafrag-layout OR NOT Python3_FOUND OR NOT python)
    mfmafrag_add_skipped_test(explorer_${name} ${tier} "needs MFMAFRAG_BUILD_TOOLS and ${needs}")
    return()
  endif()
  add_test(NAME explorer_${name} COMMAND ${python} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py)
  set_tests_properties(explorer_${name} PROPERTIES SKIP_RETURN_CODE ${MFMAFRAG_SKIPPED}
    ENVIRONMENT "MFMAFRAG_LAYOUT=$<TARGET_FILE:mfmafrag-layout>;MFMAFRAG_EXTENDED=$<BOOL:${MFMAFRAG_EXTENDED}>;${ARGN}")
  mfmafrag_label_test(explorer_${name} ${tier})
endfunction()

add_executable(print_fragments print_fragments.hip)
mfmafrag_emulate(print_fragments gfx942 PLAIN)
target_compile_options(print_fragments PRIVATE -O0)
add_executable(print_tiles print_tiles.hip)
mfmafrag_emulate(print_tiles gfx950 PLAIN)
target_compile_options(print_tiles PRIVATE -O0)

add_python_test(commands_test smoke)
add_python_test(layouts_test regression PRINT_FRAGMENTS=$<TARGET_FILE:print_fragments>
  PRINT_TILES=$<TARGET_FILE:print_tiles>)
add_python_test(amd_tables_test regression MFMAFRAG_AMD_LAYOUTS=${amd_tables})
add_python_test(page_test regression)
add_python_test(page_views_test regression)
