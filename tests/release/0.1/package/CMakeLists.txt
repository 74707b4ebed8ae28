# Frozen: a project written against release 0.1. Never edit it; if it fails, mend the library.
cmake_minimum_required(VERSION 3.25)
project(written_for_0_1 LANGUAGES CXX)

find_package(mfmafrag 0.1.0 REQUIRED)
find_package(mfmafrag 0.1 REQUIRED)

add_executable(catalogue catalogue.cpp)
target_link_libraries(catalogue PRIVATE mfmafrag::mfmafrag)

add_executable(stored stored.hip)
mfmafrag_emulate(stored gfx950)

file(CONFIGURE OUTPUT paths.cpp CONTENT [[
#if !__has_include(<rocwmma/rocwmma.hpp>) || !__has_include(<mfmafrag/mfmafrag.hpp>)
#error "mfmafrag::rocwmma gives both include paths"
#endif
#if !__has_include(<hip/hip_runtime.h>) || !defined(__gfx1100__) || !defined(MFMAFRAG_WAVE64)
#error "mfmafrag_emulate gives the emulator and its target"
#endif
]])
add_library(paths OBJECT ${PROJECT_BINARY_DIR}/paths.cpp)
target_link_libraries(paths PRIVATE mfmafrag::rocwmma mfmafrag::emulator)
mfmafrag_emulate(paths gfx1100-wave64)
