/// @file
/// What a stream is told at compile time, and what it tells your functions.
#pragma once

#include "detail/isa/targets.hpp"

namespace mfmafrag {

/// How freely a stream may schedule a workgroup's waves.
enum class waves_run {
  /// Your functions may read a stage's tiles anywhere, and may call `synchronize_tiles`. They need that for LDS of
  /// their own, since not every schedule has a barrier between steps.
  together,
  /// Each in its own time, which is faster. `read` takes all that is needed from the tiles, and does nothing else,
  /// since it may be called for the last stage again. `compute` does not look at them. Neither has a barrier.
  apart,
};

/// The shape of a stream.
///
/// @tparam Threads  The block's size: whole waves, and a power of two.
/// @tparam Depth    How much of K a stage holds.
/// @tparam Stages   How many stages LDS holds: at least two.
/// @tparam Slices   How many times your functions are called for a stage. Reading a slice at a time saves registers.
/// @tparam Waves    See `waves_run`.
template <int Threads, int Depth, int Stages, int Slices = 1, waves_run Waves = waves_run::together>
struct stream_plan {
  static constexpr int threads = Threads;    ///< The block's size.
  static constexpr int depth = Depth;        ///< A stage's length along K.
  static constexpr int stages = Stages;      ///< The stages in LDS.
  static constexpr int slices = Slices;      ///< The calls for each stage.
  static constexpr waves_run waves = Waves;  ///< How the waves may be scheduled.

  /// A plan that derives from this one may say 2. A stage then holds two of the first tile, side by side across K, and
  /// your functions are called for each. Where waves run apart, the other tiles may be read only with the first part.
  /// CDNA can then refill each tile as soon as it has been read, and makes do with one stage.
  static constexpr int parts = 1;

  /// A plan that derives from this one may say true, as a hint for waves that run together. The first and the last
  /// stage then get code of their own, so the loop pays nothing for asking `step.k > 0` or `step.k + depth < length`.
  static constexpr bool peels_ends = false;

  /// @private The registers in which the tail may hold a stage.
  static constexpr int spare_registers = 48;
  /// @private Whether the tail must unroll its slices, since they index registers.
  static constexpr bool needs_constant_slices = true;
  /// @private Whether `compute` leaves Hopper's products running, so that the stream had better wait a stage later.
  static constexpr bool leaves_products = false;
};

/// A `stream_plan` for so many waves, whatever their size. Launch code takes the block's size from `threads_on`, since
/// `threads` is that of the target being compiled for.
///
/// @tparam Count                         The block's waves: a power of two.
/// @tparam Depth, Stages, Slices, Waves  As for `stream_plan`.
template <int Count, int Depth, int Stages, int Slices = 1, waves_run Waves = waves_run::together>
struct plan_for_waves : stream_plan<Count * detail::wave_size, Depth, Stages, Slices, Waves> {
  /// For launch code: the block's size on a target.
  ///
  /// @param gpu  What `device_target` gave.
  static MFMAFRAG_CONSTEXPR int threads_on(target gpu) { return Count * gpu.wave_size; }
};

/// Where a stream is. Your functions get it first, so declare that parameter `auto`.
///
/// @tparam Immediate  Whether `compute` follows `read` at once, while the tiles still hold this stage.
/// @tparam Part       0, unless the plan has two parts.
template <bool Immediate, int Part = 0>
struct stream_step {
  static constexpr bool is_immediate = Immediate;  ///< The template's first argument.
  static constexpr int part = Part;                ///< Its second.

  int k;                         ///< Where the stage starts along K.
  int depth;                     ///< How much of it exists: the plan's depth, or less in the last stage.
  int slice;                     ///< From 0. The compiler knows it, so it may index registers.
  bool* left_running = nullptr;  ///< @private If this is not null, set it to leave Hopper's products to the stream.
};

}  // namespace mfmafrag
