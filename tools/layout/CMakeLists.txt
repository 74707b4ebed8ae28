find_package(nlohmann_json 3 REQUIRED)
include(embed.cmake)

add_executable(mfmafrag-layout main.cpp)
target_link_libraries(mfmafrag-layout PRIVATE mfmafrag_layout_sources CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(mfmafrag-layout PRIVATE "EXPLORER_VERSION=\"${PROJECT_VERSION}\"")
set_target_properties(mfmafrag-layout PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  # Optimising it takes far longer than the tests spend running it.
  target_compile_options(mfmafrag-layout PRIVATE -O0)
endif()

if(MFMAFRAG_INSTALL)
  install(TARGETS mfmafrag-layout)
endif()
