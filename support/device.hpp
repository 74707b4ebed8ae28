// The device, its errors and its memory.
#pragma once

#include <hip/hip_runtime.h>

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

#include <support/exit_code.hpp>

namespace support {

/// Throws if a HIP call failed, naming the caller's line.
inline void check(hipError_t status, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  if (status == hipSuccess) return;
  throw std::runtime_error(std::string(file) + ":" + std::to_string(line) + ": " + hipGetErrorString(status));
}

/// Waits for the kernels launched so far, and throws if one failed to start or to finish.
inline void synchronize(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  check(hipGetLastError(), file, line);
  check(hipDeviceSynchronize(), file, line);
}

struct device_info {
  std::string name;          ///< The card, or the emulator.
  std::string architecture;  ///< Such as gfx942 or sm_90, without feature suffixes.
  int wave_size;             ///< Of this program's kernels.
};

inline device_info current_device() {
  hipDeviceProp_t properties{};
  check(hipGetDeviceProperties(&properties, 0));
  const std::string target = properties.gcnArchName;
#ifdef MFMAFRAG_WAVE64
  properties.warpSize = 64;  // RDNA reports its default, whatever the kernels were compiled for.
#endif
  return {properties.name, target.substr(0, target.find(':')), properties.warpSize};
}

/// Why this program's kernels cannot run here; empty if they can.
inline std::string why_no_device() {
  int count = 0;
  if (hipGetDeviceCount(&count) != hipSuccess || count == 0) return "no GPU was found";
#ifdef SUPPORT_BUILT_FOR
  const std::string architecture = current_device().architecture;
  if (std::string(" " SUPPORT_BUILT_FOR " ").find(" " + architecture + " ") == std::string::npos) {
    return "built for " SUPPORT_BUILT_FOR "; configure with -DMFMAFRAG_HIP_TARGETS=" + architecture;
  }
#endif
  return "";
}

/// Prints what the program runs on and returns it. Exits as skipped if there is no device.
inline device_info device_or_exit() {
  const std::string reason = why_no_device();
  if (!reason.empty()) {
    std::printf("Skipped: %s\n", reason.c_str());
    std::exit(skipped);
  }
  device_info device = current_device();
  std::printf("Running on %s (%s, waves of %d)\n", device.name.c_str(), device.architecture.c_str(), device.wave_size);
  return device;
}

/// Owns an array in device memory.
template <typename T>
class device_buffer {
 public:
  /// Leaves the elements uninitialised.
  explicit device_buffer(std::size_t size) : size_(size) {
    void* memory = nullptr;
    check(hipMalloc(&memory, bytes()));
    data_ = static_cast<T*>(memory);
  }
  explicit device_buffer(const std::vector<T>& values) : device_buffer(values.size()) {
    check(hipMemcpy(data_, values.data(), bytes(), hipMemcpyHostToDevice));
  }
  device_buffer(const device_buffer&) = delete;
  device_buffer& operator=(const device_buffer&) = delete;
  ~device_buffer() { static_cast<void>(hipFree(data_)); }

  T* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::size_t bytes() const { return size_ * sizeof(T); }

  /// Waits for the kernels launched so far, and copies the array back.
  std::vector<T> to_host() const {
    synchronize();
    std::vector<T> values(size_);
    check(hipMemcpy(values.data(), data_, bytes(), hipMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_ = nullptr;
  std::size_t size_;
};

}  // namespace support
