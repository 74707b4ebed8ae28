mfmafrag_add_benchmark(emulator_benchmark SOURCES main.hip TIER extended EMULATE gfx942 gfx1100 OPTIONS -O2)
