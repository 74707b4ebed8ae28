// Timing of kernels with events.
#pragma once

#include <support/device.hpp>

namespace support {

class event {
 public:
  event() { check(hipEventCreate(&handle_)); }
  event(const event&) = delete;
  event& operator=(const event&) = delete;
  ~event() { static_cast<void>(hipEventDestroy(handle_)); }

  void record() { check(hipEventRecord(handle_, nullptr)); }

  /// Waits for this event.
  double seconds_since(const event& start) const {
    float milliseconds = 0;
    check(hipEventSynchronize(handle_));
    check(hipEventElapsedTime(&milliseconds, start.handle_, handle_));
    return milliseconds / 1e3;
  }

 private:
  hipEvent_t handle_{};
};

/// The mean time of `repeats` calls of `launch`, which puts work on the default stream, after one to warm up.
template <typename Launch>
double seconds_per_launch(int repeats, const Launch& launch) {
  event start;
  event stop;
  launch();
  synchronize();
  start.record();
  for (int i = 0; i < repeats; ++i) launch();
  stop.record();
  synchronize();
  return stop.seconds_since(start) / repeats;
}

}  // namespace support
