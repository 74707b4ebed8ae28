mfmafrag_compile_manual("" ${PROJECT_SOURCE_DIR})
