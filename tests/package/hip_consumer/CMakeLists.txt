# A project whose only language is HIP.
cmake_minimum_required(VERSION 3.25)
project(hip_consumer LANGUAGES HIP)

add_subdirectory(../../.. mfmafrag)
add_library(kernel OBJECT ../../compat/rocwmma_kernel.hip)
target_link_libraries(kernel PRIVATE mfmafrag::rocwmma)
