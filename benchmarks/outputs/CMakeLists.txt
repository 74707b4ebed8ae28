mfmafrag_add_benchmark(outputs_benchmark TIER extended CUDA HIP gfx942 SOURCES main.hip)
