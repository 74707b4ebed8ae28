// The host's way through a composed output.
#pragma once

#include "../../chained_output.hpp"

namespace mfmafrag::detail {

/// The result that an output is asked for.
struct output_extent {
  int cols;
  long long stride;
};

/// Calls `visit(end, extent)` for each output that stores, D first, until one call returns a reason.
template <class Output, class Visit>
const char* for_each_end(const Output& output, output_extent extent, const Visit& visit) {
  return visit(output, extent);
}
template <class Second, class Next, class Visit>
const char* for_each_end(const chained_output<beside_step<Second>, Next>& output, output_extent extent,
                         const Visit& visit);

template <class Step, class Next, class Visit>
const char* for_each_end(const chained_output<Step, Next>& output, output_extent extent, const Visit& visit) {
  if (extent.cols % Step::narrowing != 0) return "n is odd, but a gated output takes its columns in pairs";
  return detail::for_each_end(output.next, {extent.cols / Step::narrowing, extent.stride}, visit);
}

template <class Second, class Next, class Visit>
const char* for_each_end(const chained_output<beside_step<Second>, Next>& output, output_extent extent,
                         const Visit& visit) {
  if (const char* reason = detail::for_each_end(output.next, extent, visit)) return reason;
  return detail::for_each_end(output.step.second, {extent.cols, output.step.stride}, visit);
}

/// The output that comes after all steps, and what they give it.
template <class Output>
struct last_output {
  using type = Output;
  static constexpr int narrowing = 1;

  static type of(const Output& output) { return output; }

  template <class Sums, class Place>
  static MFMAFRAG_DEVICE Sums values(const Output& /*output*/, const Sums& sums, const Place& /*at*/) {
    return sums;
  }
};
template <class Step, class Next>
struct last_output<chained_output<Step, Next>> {
  using rest = last_output<Next>;
  using type = typename rest::type;
  static constexpr int narrowing = Step::narrowing * rest::narrowing;

  static type of(const chained_output<Step, Next>& output) { return rest::of(output.next); }

  template <class Sums, class Place>
  static MFMAFRAG_DEVICE auto values(const chained_output<Step, Next>& output, const Sums& sums, const Place& at) {
    return rest::values(output.next, output.step(sums, at), detail::narrowed<Step::narrowing>(at));
  }
};

}  // namespace mfmafrag::detail
