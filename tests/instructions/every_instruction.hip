// Compiled for its assembly, with one function for each entry.
#define LAST_DRAW 1
#include "every_instruction.hpp"
