// Frozen: a program written against release 0.1. Never edit it; if it fails, mend the library.
// All that compiles for an AMD GPU, in one translation unit. rocWMMA's headers must come first.
#include "rocwmma.hip"

#include "portable.hip"
