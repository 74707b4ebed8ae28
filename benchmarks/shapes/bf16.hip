#include "contender.hpp"

benchmark::contender benchmark::bf16_contender() { return contender_for<mfmafrag::bfloat16_t, mfmafrag::bfloat16_t>(); }
