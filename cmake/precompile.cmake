# support/precompiled.hpp, compiled once for each GPU and shared by the programs of a tree that builds tests.

# Makes <target>, which is built for the GPUs that follow, start from the precompiled header.
function(mfmafrag_use_precompiled_header target)
  if(NOT MFMAFRAG_BUILD_TESTS OR CMAKE_DISABLE_PRECOMPILE_HEADERS OR MFMAFRAG_KEEP_INTERMEDIATES)
    return()
  endif()
  if(MFMAFRAG_RUNNER STREQUAL "emulator")
    _mfmafrag_precompile_for_emulator(${ARGN})
    target_precompile_headers(${target} REUSE_FROM precompiled.${ARGN})
    target_link_libraries(${target} PRIVATE emulator_entries.${ARGN})
    target_include_directories(${target} SYSTEM PRIVATE $<TARGET_PROPERTY:Catch2::Catch2,INTERFACE_INCLUDE_DIRECTORIES>)
  elseif(MFMAFRAG_RUNNER STREQUAL "hip" AND NOT ARGN MATCHES "native|-wave64")
    # hipcc parses a source once for the host and once for each GPU, which CMake's own support does not know.
    # Only the kernels are worth optimising.
    target_compile_options(${target} PRIVATE "SHELL:-Xarch_host -O0")
    foreach(pass host ${ARGN})
      set(header ${PROJECT_BINARY_DIR}/precompiled/${pass}.pch)
      _mfmafrag_precompile_for_hipcc(${header} ${pass})
      add_dependencies(${target} precompiled.${pass})
      target_compile_options(${target} PRIVATE "SHELL:-Xarch_${pass} -Wp,-include-pch,'${header}'")
    endforeach()
  endif()
endfunction()

function(_mfmafrag_precompile_for_emulator gpu)
  if(TARGET precompiled.${gpu})
    return()
  endif()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled/empty.cpp CONTENT "")
  add_library(precompiled.${gpu} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/precompiled/empty.cpp)
  mfmafrag_emulate(precompiled.${gpu} ${gpu} PLAIN)
  target_link_libraries(precompiled.${gpu} PRIVATE Catch2::Catch2)
  target_precompile_headers(precompiled.${gpu} PRIVATE ${PROJECT_SOURCE_DIR}/support/precompiled.hpp)

  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled/entries.cpp CONTENT
    "#define MFMAFRAG_EMULATOR_ENTRY __attribute__((noinline))\n#include <hip/hip_runtime.h>\n")
  add_library(emulator_entries.${gpu} STATIC EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/precompiled/entries.cpp)
  mfmafrag_emulate(emulator_entries.${gpu} ${gpu} PLAIN)
  target_compile_options(emulator_entries.${gpu} PRIVATE -O1)
endfunction()

function(_mfmafrag_precompile_for_hipcc header pass)
  if(TARGET precompiled.${pass})
    return()
  endif()
  separate_arguments(options UNIX_COMMAND "${CMAKE_CXX_FLAGS}")
  if(pass STREQUAL "host")
    list(APPEND options --offload-host-only --offload-arch=gfx942 -O0)
  else()
    list(APPEND options --offload-device-only --offload-arch=${pass})
  endif()
  set(source ${PROJECT_SOURCE_DIR}/support/precompiled.hpp)
  set(catch2 $<TARGET_PROPERTY:Catch2::Catch2,INTERFACE_INCLUDE_DIRECTORIES>)
  # The Catch2 that is linked must win over the system's, but /usr/include must keep its place in the order.
  set(search $<IF:$<STREQUAL:${catch2},/usr/include>,-idirafter,-isystem>)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/precompiled)
  add_custom_command(OUTPUT ${header} DEPENDS ${source} ${CMAKE_CXX_COMPILER} VERBATIM
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 ${options} ${search} ${catch2} -w -S -Xclang -emit-pch
      -fpch-instantiate-templates -xhip ${source} -o ${header})
  add_custom_target(precompiled.${pass} DEPENDS ${header})
endfunction()
