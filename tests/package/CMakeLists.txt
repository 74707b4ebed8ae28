# Each way of getting the library, tried by a project outside the checkout.
if(MFMAFRAG_RUNNER STREQUAL "hip")
  add_test(NAME package.hip_language COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/hip_consumer ${CMAKE_CURRENT_BINARY_DIR}/hip_consumer
    --build-generator ${CMAKE_GENERATOR}
    --build-options -DCMAKE_HIP_COMPILER=${MFMAFRAG_LLVM_FOLDER}/clang++ -DCMAKE_HIP_ARCHITECTURES=gfx90a)
  mfmafrag_label_test(package.hip_language regression)
endif()

if(NOT MFMAFRAG_RUNNER STREQUAL "emulator")
  return()
endif()
foreach(way install subdirectory fetch archive as_rocwmma)
  add_test(NAME package.${way} COMMAND ${CMAKE_COMMAND} -E env CXX=${CMAKE_CXX_COMPILER}
    "CMAKE_GENERATOR=${CMAKE_GENERATOR}" ${CMAKE_CURRENT_SOURCE_DIR}/consume ${way} ${PROJECT_VERSION})
  if(way MATCHES "fetch|archive")
    mfmafrag_label_test(package.${way} extended)
  else()
    mfmafrag_label_test(package.${way} regression)
  endif()
endforeach()
