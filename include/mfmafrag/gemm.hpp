/// @file
/// Whole matrix products with a fused epilogue or output, launched from the host. Not for hipRTC, where a kernel of
/// your own uses workgroup.hpp.
///
/// No call allocates or synchronises, so all work in a captured graph and on several streams at once. The same call on
/// the same kind of GPU gives the same result, bit for bit.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "detail/host/front.hpp"
#include "gemm_options.hpp"
#include "output.hpp"
#include "target.hpp"
#include "workgroup.hpp"

namespace mfmafrag {

/// Launches D = epilogue(A B) on the current device, where A is m x k and B is k x n.
///
/// Any sizes work; operands whose rows or columns start on multiples of 16 bytes are fastest.
/// The sums have `workgroup_product::sum_type`, and are converted to D's as by `convert_value`.
///
/// These are invalid values, and the status gives the reason: a size that is negative or does not fit an `int`; a null
/// or misaligned pointer to a matrix that has elements; a leading dimension that is too small, or makes a tile's lines
/// (256 at least) span more than 4 GiB; a D that shares an element's bytes with an input; a workspace that is too
/// small, misaligned or within a matrix; a choice that does not exist or cannot take these operands; 2^31 tiles. An
/// error that the runtime still holds from an earlier call is returned, with nothing launched. Errors of the kernel
/// itself appear at the next synchronisation.
///
/// @tparam Tiles    default_tiles, wave_level_tiles, tuned_tiles or fixed_tiles.
/// @tparam ViewA, ViewB  matrix_view types. quantized_gemm.hpp adds other kinds of A and B.
/// @tparam ViewD    A matrix_view type, or an output. Each matrix that an output writes is checked as D is.
/// @tparam Epilogue A trivially copyable type like no_epilogue.
/// @tparam File     Leave it out, as for `device_target`.
/// @param m, n, k   The sizes.
/// @param a, b, d   The matrices, in device memory.
/// @param epilogue  Sees each whole sum once, before it is stored.
/// @param stream    Where the kernels are launched.
/// @param options   A workspace, which makes products with few tiles much faster, and a choice of your own.
template <class Tiles = default_tiles, class ViewA, class ViewB, class ViewD, class Epilogue = no_epilogue,
          class File = detail::this_file>
gemm_status gemm(detail::matrix_extent m, detail::matrix_extent n, detail::matrix_extent k, ViewA a, ViewB b, ViewD d,
                 const Epilogue& epilogue = {}, detail::stream_type stream = nullptr,
                 const gemm_options& options = {}) {
  return detail::start_gemm<Tiles, File, true>(
      detail::gemm_problem<ViewA, ViewB, ViewD, false>{{m, n, k, 1, false}, a, b, d}, epilogue, stream, options);
}

/// The same with `options` and no epilogue, or one that is part of the output: `with_epilogue(epilogue, d)`.
template <class Tiles = default_tiles, class ViewA, class ViewB, class ViewD, class File = detail::this_file>
gemm_status gemm(detail::matrix_extent m, detail::matrix_extent n, detail::matrix_extent k, ViewA a, ViewB b, ViewD d,
                 const gemm_options& options, detail::stream_type stream = nullptr) {
  return mfmafrag::gemm<Tiles, ViewA, ViewB, ViewD, no_epilogue, File>(m, n, k, a, b, d, {}, stream, options);
}

/// Launches a batch of products as one. `a`, `b` and `d` are the first matrices, and the rest is as for `gemm`. A
/// negative count or stride is invalid, and so are Ds that share bytes.
///
/// @tparam Tiles, File               As for `gemm`.
/// @param batches                    Their count, and the distances between their matrices.
/// @param m, n, k, a, b, d           As for `gemm`.
/// @param epilogue, stream, options  As for `gemm`.
template <class Tiles = default_tiles, class ViewA, class ViewB, class ViewD, class Epilogue = no_epilogue,
          class File = detail::this_file>
gemm_status batched_gemm(const strided_batches& batches, detail::matrix_extent m, detail::matrix_extent n,
                         detail::matrix_extent k, ViewA a, ViewB b, ViewD d, const Epilogue& epilogue = {},
                         detail::stream_type stream = nullptr, const gemm_options& options = {}) {
  const detail::gemm_problem<ViewA, ViewB, ViewD, false> problem = {
      {m, n, k, batches.count, false}, a, b, d, batches.a_stride, batches.b_stride, batches.d_stride};
  return detail::start_gemm<Tiles, File, false>(problem, epilogue, stream, options);
}

/// The same with `options` and no epilogue.
template <class Tiles = default_tiles, class ViewA, class ViewB, class ViewD, class File = detail::this_file>
gemm_status batched_gemm(const strided_batches& batches, detail::matrix_extent m, detail::matrix_extent n,
                         detail::matrix_extent k, ViewA a, ViewB b, ViewD d, const gemm_options& options,
                         detail::stream_type stream = nullptr) {
  return mfmafrag::batched_gemm<Tiles, ViewA, ViewB, ViewD, no_epilogue, File>(batches, m, n, k, a, b, d, {}, stream,
                                                                               options);
}

/// Launches a product whose rows form groups, each with its own B: a layer of experts. `m` is the rows of all groups
/// together, or more; `b` is the first group's. A and D are row-major. The rest is as for `gemm`.
///
/// @param groups  Their count and sizes, the distance between their Bs, and any gather or scatter.
template <class Tiles = default_tiles, class ViewA, class ViewB, class ViewD, class Epilogue = no_epilogue,
          class File = detail::this_file>
gemm_status grouped_gemm(const row_groups& groups, detail::matrix_extent m, detail::matrix_extent n,
                         detail::matrix_extent k, ViewA a, ViewB b, ViewD d, const Epilogue& epilogue = {},
                         detail::stream_type stream = nullptr, const gemm_options& options = {}) {
  const detail::gemm_problem<ViewA, ViewB, ViewD, true> problem = {
      {m, n, k, groups.count, true}, a, b, d, 0, groups.b_stride, 0, groups.sizes, groups.gather, groups.scatter};
  return detail::start_gemm<Tiles, File, false>(problem, epilogue, stream, options);
}

/// The same with `options` and no epilogue.
template <class Tiles = default_tiles, class ViewA, class ViewB, class ViewD, class File = detail::this_file>
gemm_status grouped_gemm(const row_groups& groups, detail::matrix_extent m, detail::matrix_extent n,
                         detail::matrix_extent k, ViewA a, ViewB b, ViewD d, const gemm_options& options,
                         detail::stream_type stream = nullptr) {
  return mfmafrag::grouped_gemm<Tiles, ViewA, ViewB, ViewD, no_epilogue, File>(groups, m, n, k, a, b, d, {}, stream,
                                                                               options);
}

/// The sizes of a product, for the questions below.
class gemm_sizes {
 public:
  /// The `m`, `n` and `k` of a call of `gemm`.
  gemm_sizes(detail::matrix_extent m, detail::matrix_extent n, detail::matrix_extent k) : shape_{m, n, k, 1, false} {}
  /// Those of a call of `batched_gemm`, with its `batches`.
  gemm_sizes(const strided_batches& batches, detail::matrix_extent m, detail::matrix_extent n, detail::matrix_extent k)
      : shape_{m, n, k, batches.count, false} {}
  /// Those of a call of `grouped_gemm`, with its `groups`.
  gemm_sizes(const row_groups& groups, detail::matrix_extent m, detail::matrix_extent n, detail::matrix_extent k)
      : shape_{m, n, k, groups.count, true}, gathers_(groups.gather.index != nullptr) {}

  /// @private
  operator detail::gemm_shape() const { return shape_; }
  /// @private
  [[nodiscard]] bool gathers() const { return gathers_; }

 private:
  detail::gemm_shape shape_;
  bool gathers_ = false;
};

namespace detail {

template <class Loops, class Output, class File>
size_t workspace_size(gemm_shape shape, const gemm_choice& choice) {
  const library_kernels::gemm_setting setting = setting_for<Loops, Output, File>(shape);
  return shape.has_work() && setting.units > 0 ? Loops::decide(setting, choice, true).workspace_bytes() : 0;
}

template <class Loops, class Output, class File>
std::vector<gemm_choice> list_choices(const gemm_sizes& sizes) {
  const library_kernels::gemm_setting setting = setting_for<Loops, Output, File>(sizes);
  if (!setting.shape.has_work() || setting.units == 0) return {};
  std::vector<gemm_choice> choices;
  std::vector<float> times;
  const auto list = [&](const library_kernels::tile_offer& offer) {
    library_kernels::for_each_division(setting, offer, true, [&](const library_kernels::division& cut, float cycles) {
      const auto later = std::upper_bound(times.begin(), times.end(), cycles);
      choices.insert(choices.end() - (times.end() - later), offer.choice(cut.splits));
      times.insert(later, cycles);
    });
  };
  if (!sizes.gathers()) Loops::preferred::for_each(setting, list);
  times.clear();  // The other loop's choices all come behind these.
  Loops::wave::for_each(setting, list);
  return choices;
}

/// In place of the output, where a question names none.
using any_view = matrix_view<float, row_major>;

template <class Tiles, class ViewA, class ViewB, class ViewD>
using loops_asked = loops_for<Tiles, remove_const<ViewA>, remove_const<ViewB>, as_output<remove_const<ViewD>>>;

}  // namespace detail

/// The bytes of workspace that a product needs on the current device, if it is given one. It may be 0. That much also
/// serves every product that is no larger in any size, with the same choice.
///
/// @tparam ViewA, ViewB, Tiles  As in the call.
/// @tparam ViewD  The call's output. It matters only with a choice, and if its run is more than 16.
/// @tparam File   Leave it out.
/// @param sizes   `{m, n, k}`, `{batches, m, n, k}` or `{groups, m, n, k}`.
/// @param choice  The call's choice, if it has one.
template <class ViewA, class ViewB, class Tiles = default_tiles, class ViewD = detail::any_view,
          class File = detail::this_file>
detail::size_t gemm_workspace_size([[maybe_unused]] const gemm_sizes& sizes,
                                   [[maybe_unused]] const gemm_choice& choice = {}) {
  constexpr detail::misuse found = detail::misuse_in_question<Tiles, ViewA, ViewB, ViewD>();
  if constexpr (found != detail::misuse::none) {
    return detail::refuse<found, detail::size_t>();
  } else {
    return detail::workspace_size<detail::loops_asked<Tiles, ViewA, ViewB, ViewD>, detail::remove_const<ViewD>, File>(
        sizes, choice);
  }
}

/// The same, with the types taken from views.
///
/// @param a, b  The call's views. Only their types matter.
template <class Tiles = default_tiles, class ViewA, class ViewB, class File = detail::this_file>
detail::size_t gemm_workspace_size(const gemm_sizes& sizes, [[maybe_unused]] ViewA a, [[maybe_unused]] ViewB b,
                                   const gemm_choice& choice = {}) {
  return mfmafrag::gemm_workspace_size<ViewA, ViewB, Tiles, detail::any_view, File>(sizes, choice);
}

/// The choices that are worth timing on the current device, in the order of `gemm`'s own estimates. Hopper's come
/// before the wave-level ones, and `gemm` refuses them if the operands are not aligned or the code is not for `sm_90a`.
///
/// @tparam ViewA, ViewB, Tiles  As in the call.
/// @tparam ViewD  The call's output. One whose run is more than 16 has choices of its own.
/// @tparam File   Leave it out.
/// @param sizes   As for `gemm_workspace_size`.
template <class ViewA, class ViewB, class Tiles = default_tiles, class ViewD = detail::any_view,
          class File = detail::this_file>
std::vector<gemm_choice> gemm_choices([[maybe_unused]] const gemm_sizes& sizes) {
  constexpr detail::misuse found = detail::misuse_in_question<Tiles, ViewA, ViewB, ViewD>();
  if constexpr (found != detail::misuse::none) {
    return detail::refuse<found, std::vector<gemm_choice>>();
  } else {
    return detail::list_choices<detail::loops_asked<Tiles, ViewA, ViewB, ViewD>, detail::remove_const<ViewD>, File>(
        sizes);
  }
}

/// The same, with the types taken from views.
///
/// @param a, b  The call's views. Only their types matter.
template <class Tiles = default_tiles, class ViewA, class ViewB, class File = detail::this_file>
std::vector<gemm_choice> gemm_choices(const gemm_sizes& sizes, [[maybe_unused]] ViewA a, [[maybe_unused]] ViewB b) {
  return mfmafrag::gemm_choices<ViewA, ViewB, Tiles, detail::any_view, File>(sizes);
}

}  // namespace mfmafrag
