# mfmafrag_emulate(<target> <gpu>)
#
# Builds a CMake target's HIP sources for the CPU emulator of one AMD GPU, such as gfx942, gfx11-generic or
# gfx1100-wave64. Call it after the target's .hip sources have been added.
function(mfmafrag_emulate target gpu)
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
