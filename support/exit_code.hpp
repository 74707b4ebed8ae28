#pragma once

namespace support {

/// The exit code of a program that could not run here. CTest reports it as skipped.
inline constexpr int skipped = 77;

}  // namespace support
