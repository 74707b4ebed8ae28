// Parsing these takes most of a small test's compile time. Neither the library nor a header that reads a
// test's own macros belongs here.
#pragma once

// Programs link the emulator's larger functions from cmake/precompile.cmake's library, and do not compile them.
#define MFMAFRAG_EMULATOR_ENTRY __attribute__((noinline, gnu_inline)) extern inline

#include <hip/hip_runtime.h>
#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>
