// Selects the vendor. Both folders define the same names, and amd/ says what each must do.
#pragma once

#include "../core/compiler.hpp"

#ifdef MFMAFRAG_NVIDIA
#include "../isa/nvidia/async_copy.hpp"
#include "../isa/nvidia/lanes.hpp"
#include "../isa/nvidia/memory.hpp"
#include "../isa/nvidia/numbers.hpp"
#include "../isa/nvidia/scheduling.hpp"
#ifndef MFMAFRAG_RUNTIME_COMPILATION
#include "../isa/nvidia/launch.hpp"
#endif
#else
#include "../isa/amd/async_copy.hpp"
#include "../isa/amd/buffer.hpp"
#include "../isa/amd/lanes.hpp"
#include "../isa/amd/memory.hpp"
#include "../isa/amd/numbers.hpp"
#include "../isa/amd/scheduling.hpp"
#ifndef MFMAFRAG_RUNTIME_COMPILATION
#include "../isa/amd/launch.hpp"
#endif
#endif
