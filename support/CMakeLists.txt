# Host helpers of the samples, tests and benchmarks, included as <support/device.hpp>. They are not installed.
add_library(mfmafrag_support INTERFACE)
target_include_directories(mfmafrag_support INTERFACE ${PROJECT_SOURCE_DIR})

if(MFMAFRAG_BUILD_TESTS)
  add_library(mfmafrag_test_main OBJECT test_main.cpp)
  target_link_libraries(mfmafrag_test_main PUBLIC Catch2::Catch2 mfmafrag_support)
  # hipcc would otherwise compile it for a GPU as well.
  target_compile_options(mfmafrag_test_main PRIVATE -xc++ -O0)
  # conda-forge's Catch2 is a shared library that brings a newer libstdc++ than the linker may see.
  target_link_options(mfmafrag_test_main INTERFACE $<$<PLATFORM_ID:Linux>:LINKER:--allow-shlib-undefined>)
endif()
