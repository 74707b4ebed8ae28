# Catch2 3 for the tests: an installed one, or else a pinned release, fetched into the build tree.
# Offline, -DFETCHCONTENT_SOURCE_DIR_CATCH2=<folder> names its sources.
include(FetchContent)
FetchContent_Declare(Catch2
  URL https://github.com/catchorg/Catch2/archive/refs/tags/v3.7.1.tar.gz
  URL_HASH SHA256=c991b247a1a0d7bb9c39aa35faf0fe9e19764213f28ffba3109388e62ee0269c
  SYSTEM FIND_PACKAGE_ARGS 3.3)
FetchContent_MakeAvailable(Catch2)

get_target_property(catch2_is_installed Catch2::Catch2 IMPORTED)
if(NOT catch2_is_installed)
  set_target_properties(Catch2 Catch2WithMain PROPERTIES
    EXCLUDE_FROM_ALL ON COMPILE_WARNING_AS_ERROR OFF EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  # hipcc would otherwise compile it for a GPU as well.
  target_compile_options(Catch2 PRIVATE -xc++ -O0)
  if(MFMAFRAG_RUNNER STREQUAL "hip")
    set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)  # precompile.cmake takes Catch2's headers from one folder.
  endif()
endif()
