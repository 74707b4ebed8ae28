cmake_minimum_required(VERSION 3.25)

file(STRINGS include/mfmafrag/version.hpp mfmafrag_version REGEX "^#define MFMAFRAG_VERSION_(MAJOR|MINOR|PATCH) ")
string(REGEX MATCHALL "[0-9]+" mfmafrag_version "${mfmafrag_version}")
list(JOIN mfmafrag_version "." mfmafrag_version)
project(mfmafrag VERSION ${mfmafrag_version} DESCRIPTION "Matrix cores for HIP kernels" LANGUAGES CXX)

option(MFMAFRAG_BUILD_SAMPLES "Build the samples" ${PROJECT_IS_TOP_LEVEL})
option(MFMAFRAG_BUILD_TESTS "Build the tests (needs Catch2 3.3 or later, and nlohmann-json)" OFF)
option(MFMAFRAG_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(MFMAFRAG_BUILD_TOOLS "Build the command-line tools (needs CLI11 and nlohmann-json)" OFF)
option(MFMAFRAG_INSTALL "Install the headers and the CMake package" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)

# Defines mfmafrag::<name>, which puts include<folder> on the include path.
function(mfmafrag_add_header_library name folder)
  add_library(mfmafrag_${name} INTERFACE)
  add_library(mfmafrag::${name} ALIAS mfmafrag_${name})
  set_target_properties(mfmafrag_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(mfmafrag_${name} INTERFACE cxx_std_17)
  target_include_directories(mfmafrag_${name} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include${folder}>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}${folder}>)
endfunction()

mfmafrag_add_header_library(mfmafrag "")
mfmafrag_add_header_library(rocwmma /mfmafrag/compat)
mfmafrag_add_header_library(emulator /mfmafrag/emulator)
target_link_libraries(mfmafrag_rocwmma INTERFACE mfmafrag::mfmafrag)
target_link_libraries(mfmafrag_emulator INTERFACE mfmafrag::mfmafrag)
# Kernels say `#pragma unroll`, which g++ lacks, and pass vectors wider than the CPU's by value.
target_compile_options(mfmafrag_emulator INTERFACE
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:-Wno-unknown-pragmas;-Wno-psabi>")
include(cmake/emulate.cmake)

if(MFMAFRAG_INSTALL)
  include(cmake/install.cmake)
endif()

if(MFMAFRAG_BUILD_SAMPLES OR MFMAFRAG_BUILD_TESTS OR MFMAFRAG_BUILD_BENCHMARKS OR MFMAFRAG_BUILD_TOOLS)
  enable_testing()
  include(cmake/runner.cmake)
  include(cmake/precompile.cmake)
  include(cmake/programs.cmake)
  include(cmake/checks.cmake)
  if(MFMAFRAG_BUILD_TESTS)
    find_package(Catch2 3.3 REQUIRED)
  endif()
  add_subdirectory(support)
endif()
if(MFMAFRAG_BUILD_TOOLS AND EXISTS ${PROJECT_SOURCE_DIR}/tools/CMakeLists.txt)
  find_package(CLI11 2 REQUIRED)
  add_subdirectory(tools)
endif()
if(MFMAFRAG_BUILD_SAMPLES)
  add_subdirectory(samples)
endif()
if(MFMAFRAG_BUILD_BENCHMARKS AND EXISTS ${PROJECT_SOURCE_DIR}/benchmarks/CMakeLists.txt)
  add_subdirectory(benchmarks)
endif()
if(MFMAFRAG_BUILD_TESTS)
  add_subdirectory(tests)
endif()
