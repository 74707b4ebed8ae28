// Selects the vendor. Both folders define the same names, and amd/ says what each must do.
#pragma once

#include "../core/compiler.hpp"
#include "../isa/amd/kernel_start.hpp"

#ifdef MFMAFRAG_NVIDIA
#include "../isa/nvidia/absent_slice.hpp"
#include "../isa/nvidia/async_copy.hpp"
#include "../isa/nvidia/atomics.hpp"
#include "../isa/nvidia/lanes.hpp"
#include "../isa/nvidia/memory.hpp"
#include "../isa/nvidia/numbers.hpp"
#include "../isa/nvidia/scheduling.hpp"
#include "../isa/nvidia/storage.hpp"
#else
#include "../isa/amd/absent_slice.hpp"
#include "../isa/amd/async_copy.hpp"
#include "../isa/amd/atomics.hpp"
#include "../isa/amd/bare_barriers.hpp"
#include "../isa/amd/buffer.hpp"
#include "../isa/amd/lanes.hpp"
#include "../isa/amd/memory.hpp"
#include "../isa/amd/neighbours.hpp"
#include "../isa/amd/numbers.hpp"
#include "../isa/amd/scheduling.hpp"
#include "../isa/amd/storage.hpp"
#endif

#ifndef MFMAFRAG_RUNTIME_COMPILATION
#include "built_target.hpp"
#endif
