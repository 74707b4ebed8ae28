# A project that knows only rocWMMA. Its ROCm has rocWMMA's headers too, which must not be the ones that it gets.
cmake_minimum_required(VERSION 3.25)
project(rocwmma_user LANGUAGES CXX)

file(WRITE ${CMAKE_BINARY_DIR}/rocm/rocwmma/rocwmma.hpp "#error This is ROCm's own header")
add_library(hip::host INTERFACE IMPORTED)
target_include_directories(hip::host INTERFACE ${CMAKE_BINARY_DIR}/rocm)

find_package(rocwmma 3 QUIET)
if(rocwmma_FOUND)
  message(FATAL_ERROR "The version file accepted a request for version 3")
endif()
find_package(rocwmma 1.6 REQUIRED)
find_path(headers rocwmma/rocwmma_coop.hpp REQUIRED)

add_executable(consumer ../consumer/consumer.hip)
set_source_files_properties(../consumer/consumer.hip PROPERTIES LANGUAGE CXX)
target_link_libraries(consumer PRIVATE hip::host roc::rocwmma)
