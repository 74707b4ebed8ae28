// A public header needs no other before it, and can be included twice.
#ifdef HEADER
#include HEADER
#endif
#ifdef HEADER
#include HEADER  // NOLINT(readability-duplicate-include)
#endif
