/// @file
/// The library's version. The CMake package reads its own from here.
#pragma once

/// A CMake request for an earlier version is accepted if this is the same.
#define MFMAFRAG_VERSION_MAJOR 0
/// Raised when features are added.
#define MFMAFRAG_VERSION_MINOR 2
/// Raised by a release that only mends faults.
#define MFMAFRAG_VERSION_PATCH 0
