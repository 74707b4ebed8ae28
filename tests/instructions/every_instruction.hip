// Compiled for its assembly.
#include "every_instruction.hpp"
