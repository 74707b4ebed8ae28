mfmafrag_add_test(shared_tile_test CUDA
  EMULATE gfx942 gfx950 gfx1201 EXTENDED_EMULATE gfx908 gfx90a gfx1030 gfx1100 gfx1250 gfx1100-wave64 gfx1201-wave64
  HIP gfx950 EXTENDED_HIP gfx942 gfx1100 gfx1201 gfx1250)
