# mfmafrag_emulate(<target> <gpu> [STRICT | PLAIN])
#
# Builds a CMake target's HIP sources for the CPU emulator of one AMD GPU, such as gfx942, gfx11-generic or
# gfx1100-wave64. Call it after the target's .hip sources have been added.
#
# They go through mfmafrag-emulate, which needs Python. STRICT is that program's --strict, and PLAIN does
# without it.
function(mfmafrag_emulate target gpu)
  if(NOT "${ARGN}" MATCHES "^(STRICT|PLAIN)?$")
    message(FATAL_ERROR "mfmafrag_emulate(${target} ${gpu} ${ARGN}): after the GPU, give STRICT, PLAIN or nothing")
  elseif(NOT "${ARGN}" STREQUAL "PLAIN")
    _mfmafrag_compile_through_driver(${target} ${ARGN})
  endif()
  get_target_property(sources ${target} SOURCES)
  get_target_property(folder ${target} SOURCE_DIR)
  list(FILTER sources INCLUDE REGEX "\\.hip$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${folder}")
    set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CXX)
  endforeach()
  _mfmafrag_emulator_definitions(definitions ${gpu})
  target_compile_definitions(${target} PRIVATE ${definitions})
  target_link_libraries(${target} PRIVATE mfmafrag::emulator)
endfunction()

# The macros that select <gpu>: the one its real compiler defines, and the wave size where there is a choice.
function(_mfmafrag_emulator_definitions result gpu)
  if(NOT gpu MATCHES "^(gfx[0-9a-f]+|gfx[0-9-]+generic)(-wave64)?$")
    message(FATAL_ERROR "Cannot emulate '${gpu}': name an AMD GPU such as gfx942, gfx1201 or gfx1100-wave64")
  endif()
  string(MAKE_C_IDENTIFIER "__${CMAKE_MATCH_1}__" definitions)
  if(CMAKE_MATCH_2)
    list(APPEND definitions MFMAFRAG_WAVE64)
  endif()
  set(${result} ${definitions} PARENT_SCOPE)
endfunction()

function(_mfmafrag_compile_through_driver target)
  find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
  if(NOT Python3_FOUND)
    message(FATAL_ERROR "${target}: mfmafrag-emulate needs Python 3.10 or later. Install it, or give mfmafrag_emulate "
      "the option PLAIN, with which the emulator sees less")
  endif()
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})  # In a checkout, or where the package is installed.
  find_file(_mfmafrag_driver mfmafrag-emulate PATHS ${here}/../tools/emulate ${here}/../../mfmafrag
    NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE REQUIRED)
  set(launcher ${Python3_EXECUTABLE} -B ${_mfmafrag_driver})
  if(ARGN)
    list(APPEND launcher --strict)
    target_link_options(${target} PRIVATE LINKER:--wrap=memcpy,--wrap=memmove,--wrap=memset)
  endif()
  get_property(others TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER)
  set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER ${launcher} ${others})
endfunction()
