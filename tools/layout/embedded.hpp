// The text of kernel.hip.in and of the files in page/. embed.cmake writes the definitions.
#pragma once

namespace explorer::embedded {

extern const char* const kernel_hip_in;
extern const char* const page_index_html;
extern const char* const page_style_css;
extern const char* const page_script;

}  // namespace explorer::embedded
