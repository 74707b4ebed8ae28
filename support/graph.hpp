// Launches captured in a graph, so that the host's time to make them is left out of their timing.
#pragma once

#include <support/timing.hpp>

namespace support {

class graph {
 public:
  /// Captures `launch(i, stream)` for each i below `count`.
  template <typename Launch>
  graph(int count, const Launch& launch) : count_(count) {
    hipStream_t stream = nullptr;
    hipGraph_t captured = nullptr;
    check(hipStreamCreate(&stream));
    check(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    for (int i = 0; i < count; ++i) launch(i, stream);
    check(hipStreamEndCapture(stream, &captured));
    check(hipGraphInstantiateWithFlags(&ready_, captured, 0));
    check(hipGraphDestroy(captured));
    check(hipStreamDestroy(stream));
  }
  graph(const graph&) = delete;
  graph& operator=(const graph&) = delete;
  ~graph() { static_cast<void>(hipGraphExecDestroy(ready_)); }

  void launch(hipStream_t stream = nullptr) const { check(hipGraphLaunch(ready_, stream)); }

  /// The mean time of one captured launch, over so many replays, after one to warm up.
  [[nodiscard]] double seconds_each(int replays) const {
    return seconds_per_launch(replays, [this] { launch(); }) / count_;
  }

 private:
  hipGraphExec_t ready_ = nullptr;
  int count_;
};

}  // namespace support
