/// @file
/// The library's version. The CMake package reads its own from here.
#pragma once

/// Raised by a change that breaks users' code.
#define MFMAFRAG_VERSION_MAJOR 0
/// Raised when features are added.
#define MFMAFRAG_VERSION_MINOR 1
/// Raised by a release that only mends faults.
#define MFMAFRAG_VERSION_PATCH 0
