// What a test that launches kernels includes.
#pragma once

#include <catch2/catch_test_macros.hpp>

#include <support/device.hpp>
#include <support/device_matrix.hpp>
#include <support/matrix.hpp>
#include <support/summing_error.hpp>

namespace support {

/// The device, for a test case that launches kernels. Skips the case if there is none.
/// Call it first: Catch2 counts a skip inside an assertion as a failure.
inline device_info device_or_skip() {
  const std::string reason = why_no_device();
  if (!reason.empty()) SKIP(reason);
  return current_device();
}

}  // namespace support
