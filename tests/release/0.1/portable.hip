// Frozen: a program written against release 0.1. Never edit it; if it fails, mend the library.
// All that compiles for either vendor, in one translation unit.
#define MFMAFRAG_SOFTWARE_FALLBACK

#include "fragments.hip"
#include "gemm.hip"
#include "headers.hip"
#include "instructions.hip"
#include "narrow.hip"
#include "types.hip"
