include("${CMAKE_CURRENT_LIST_DIR}/mfmafrag-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/emulate.cmake")
