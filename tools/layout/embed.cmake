# Defines mfmafrag_layout_sources, for programs that include this folder's headers. It holds the strings that
# embedded.hpp declares.
include_guard(GLOBAL)

block()
  set(text "// Written by embed.cmake.\n#include <embedded.hpp>\n\nnamespace explorer::embedded {\n")
  foreach(file kernel.hip.in page/index.html page/style.css page/model.js page/drawing.js page/app.js)
    set(path ${CMAKE_CURRENT_LIST_DIR}/${file})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} content)
    string(MAKE_C_IDENTIFIER ${file} name)
    string(APPEND text "const char* const ${name} = R\"embedded(${content})embedded\";\n")
  endforeach()
  string(APPEND text "}\n")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded.cpp CONTENT "@text@" @ONLY)
endblock()

add_library(mfmafrag_layout_sources OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/embedded.cpp)
# hipcc would otherwise compile it for a GPU as well.
target_compile_options(mfmafrag_layout_sources PUBLIC -xc++)
target_include_directories(mfmafrag_layout_sources PUBLIC ${CMAKE_CURRENT_LIST_DIR})
target_link_libraries(mfmafrag_layout_sources PUBLIC mfmafrag::mfmafrag)
