# Defines mfmafrag_layout_sources, for programs that include this folder's headers. It holds the strings that
# embedded.hpp declares.
include_guard(GLOBAL)

block()
  set(kernel_hip_in kernel.hip.in)
  set(page_index_html page/index.html)
  set(page_style_css page/style.css)
  set(page_script model targets controls drawing pointing kernel instruction list fragment tile app)
  list(TRANSFORM page_script REPLACE ".+" "page/\\0.js")

  set(text "// Written by embed.cmake.\n#include <embedded.hpp>\n\nnamespace explorer::embedded {\n")
  foreach(name kernel_hip_in page_index_html page_style_css page_script)
    string(APPEND text "const char* const ${name} = R\"embedded(")
    foreach(file IN LISTS ${name})
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/${file})
      file(READ ${CMAKE_CURRENT_LIST_DIR}/${file} content)
      string(APPEND text "${content}")
    endforeach()
    string(APPEND text ")embedded\";\n")
  endforeach()
  string(APPEND text "}\n")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded.cpp CONTENT "@text@" @ONLY)
endblock()

add_library(mfmafrag_layout_sources OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/embedded.cpp)
# hipcc would otherwise compile it for a GPU as well.
target_compile_options(mfmafrag_layout_sources PUBLIC -xc++)
target_include_directories(mfmafrag_layout_sources PUBLIC ${CMAKE_CURRENT_LIST_DIR})
target_link_libraries(mfmafrag_layout_sources PUBLIC mfmafrag::mfmafrag)
