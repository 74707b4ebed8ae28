# Defines mfmafrag_layout_sources, for programs that include this folder's headers. It writes embedded.hpp, which
# holds the kernel's template and the web page's files as strings.
include_guard(GLOBAL)

block()
  set(text "// Written by embed.cmake.\n#pragma once\n\nnamespace explorer::embedded {\n")
  foreach(file kernel.hip.in page/index.html page/style.css page/model.js page/drawing.js page/app.js)
    set(path ${CMAKE_CURRENT_LIST_DIR}/${file})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} content)
    string(MAKE_C_IDENTIFIER ${file} name)
    string(APPEND text "inline constexpr const char* ${name} = R\"embedded(${content})embedded\";\n")
  endforeach()
  string(APPEND text "}\n")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/embedded.hpp CONTENT "@text@" @ONLY)
endblock()

add_library(mfmafrag_layout_sources INTERFACE)
target_include_directories(mfmafrag_layout_sources INTERFACE ${CMAKE_CURRENT_LIST_DIR} ${PROJECT_BINARY_DIR}/embedded)
target_link_libraries(mfmafrag_layout_sources INTERFACE mfmafrag::mfmafrag)
