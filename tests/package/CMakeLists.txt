# Each way of getting the library, tried by a project outside the checkout.
if(NOT MFMAFRAG_RUNNER STREQUAL "emulator")
  return()
endif()
foreach(way install subdirectory fetch archive)
  add_test(NAME package.${way} COMMAND ${CMAKE_COMMAND} -E env CXX=${CMAKE_CXX_COMPILER}
    "CMAKE_GENERATOR=${CMAKE_GENERATOR}" ${CMAKE_CURRENT_SOURCE_DIR}/consume ${way} ${PROJECT_VERSION})
  mfmafrag_label_test(package.${way} regression)
endforeach()
