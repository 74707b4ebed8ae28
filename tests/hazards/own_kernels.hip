// The library's kernels begin as gfx1250 needs, so no compiler has to be trusted with them.
#undef MFMAFRAG_TRUST_COMPILER
#include "../toolchains/launches.hip"  // NOLINT(bugprone-suspicious-include)
