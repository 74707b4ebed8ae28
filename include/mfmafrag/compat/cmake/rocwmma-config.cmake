# Answers find_package(rocwmma) with mfmafrag's compatibility headers. CMake looks here only if this folder's parent is
# named in CMAKE_PREFIX_PATH or rocwmma_ROOT, so installing mfmafrag hides no real rocWMMA.
get_filename_component(rocwmma_INCLUDE_DIR "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
get_filename_component(_mfmafrag_include_folder "${rocwmma_INCLUDE_DIR}/../.." ABSOLUTE)
set(rocwmma_INCLUDE_DIRS "${rocwmma_INCLUDE_DIR}" "${_mfmafrag_include_folder}")
set(rocwmma_LIBRARIES roc::rocwmma)
set(ROCWMMA_INCLUDE_DIR "${rocwmma_INCLUDE_DIR}")
set(ROCWMMA_INCLUDE_DIRS "${rocwmma_INCLUDE_DIRS}")
set(ROCWMMA_LIBRARIES roc::rocwmma)
unset(_mfmafrag_include_folder)

if(NOT TARGET roc::rocwmma)
  add_library(roc::rocwmma INTERFACE IMPORTED)
  # As system folders, ours could come after ROCm's, which has the real headers.
  set_target_properties(roc::rocwmma PROPERTIES
    SYSTEM OFF
    IMPORTED_NO_SYSTEM ON
    INTERFACE_COMPILE_FEATURES cxx_std_17
    INTERFACE_INCLUDE_DIRECTORIES "${rocwmma_INCLUDE_DIRS}"
    INTERFACE_LINK_LIBRARIES "$<TARGET_NAME_IF_EXISTS:hip::device>;$<TARGET_NAME_IF_EXISTS:hip::host>")
  if(NOT rocwmma_FIND_QUIETLY)
    message(STATUS "rocwmma: using mfmafrag's compatibility headers in ${rocwmma_INCLUDE_DIR}")
  endif()
endif()
