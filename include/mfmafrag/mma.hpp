/// @file
/// The matrix product, and which types a target multiplies natively.
#pragma once

#include "arch/checks.hpp"
#include "arch/convert.hpp"
#include "arch/multiply.hpp"
#include "arch/software_multiply.hpp"
#include "fragment.hpp"

namespace mfmafrag {
namespace detail {

/// Whether such a product means anything, on any target.
MFMAFRAG_CONSTEXPR bool is_product(product_formats formats) {
  const number_format a = formats.a, b = formats.b, sum = formats.sum;
  if (is_integer(a)) return is_integer(b) && bits_of(a) == 8 && bits_of(b) == 8 && is_integer(sum);
  if (bits_of(a) == 8)
    return bits_of(b) == 8 && !is_integer(b) && (sum == number_format::f32 || sum == number_format::f16);
  return a == b && a != number_format::none && (sum == wide_sum_format(a) || (sum == a && bits_of(a) == 16));
}

#ifdef MFMAFRAG_SOFTWARE_FALLBACK
inline constexpr bool falls_back = true;
#else
inline constexpr bool falls_back = !device_pass || current_isa == instruction_set::portable;
#endif

template <class A, class B, class Accumulator>
inline constexpr bool target_has_instruction_for = false;

template <number_format A, number_format B, number_format Sum, int Height, int K>
inline constexpr int instruction_for =
    choose_instruction(dense_instructions(), {"", current_isa, wave_size}, {A, B, Sum}, Height, K);

/// A or B with zeros in its padding along K, where the user may have left anything, NaN included.
template <class Fragment>
MFMAFRAG_DEVICE Fragment without_padding(Fragment frag) {
  using map = map_of<Fragment>;
  constexpr axis depth = is_same<typename Fragment::use_type, matrix_a> ? axis::col : axis::row;
  if constexpr (map::value.extent(depth) != Fragment::k) {
    constexpr auto offsets = slot_offsets<map>();
    const int inside = static_cast<int>(Fragment::k) - detail::lane_origin<map>().on(depth);
    const auto zero = mfmafrag::convert_value<typename Fragment::element_type>(0.0F);
    MFMAFRAG_UNROLL
    for (int i = 0; i < Fragment::num_elements; ++i) {
      if (offsets[i].on(depth) >= inside) frag.x[i] = zero;
    }
  }
  return frag;
}

/// Between the accumulators' types and the type of the sum. Integers wrap.
template <class To, class From, int Count>
MFMAFRAG_DEVICE void convert_sum(To (&to)[Count], const From (&from)[Count]) {
  if constexpr (is_integer(format_of<To>)) {
    MFMAFRAG_UNROLL
    for (int i = 0; i < Count; ++i) to[i] = static_cast<To>(from[i]);  // NOLINT(bugprone-signed-char-misuse)
  } else {
    detail::convert_elements(to, from);
  }
}

template <class D, class A, class B, class C>
MFMAFRAG_DEVICE void multiply_add(D& d, const A& a, const B& b, const C& c) {
  using T = typename D::element_type;
  constexpr number_format input_a = format_of<typename A::element_type>,
                          input_b = format_of<typename B::element_type>;
  constexpr number_format wide = wide_sum_format(input_a);
  constexpr int height =
      tile_height({"", current_isa, wave_size}, D::schedule_type::template arranged<false>);
  constexpr int k = map_of<A>::value.extent(axis::col);

  // A 16-bit accumulator that no instruction takes is summed in f32 and rounded once.
  constexpr number_format own = format_of<T> == format_of<typename C::element_type> ? format_of<T> : wide;
  constexpr number_format summed = instruction_for<input_a, input_b, own, height, k> >= 0 ? own : wide;
  constexpr int index = instruction_for<input_a, input_b, summed, height, k>;
  using wide_type =
      conditional<is_integer(wide), unsigned, conditional<wide == number_format::f64, double, float>>;
  conditional<summed == wide, wide_type, T> sum[D::num_elements];
  detail::convert_sum(sum, c.x);

  if constexpr (index >= 0 && device_pass) {
    using options = sign_options<is_unsigned(input_a), is_unsigned(input_b)>;
    detail::multiply_tiles<typename list_item<index, dense_instructions>::type, options, map_of<D>>(
        sum, detail::to_words(a.x), detail::to_words(b.x));
  } else if constexpr (device_pass) {
#ifdef __amdgcn_processor__
#define MFMAFRAG_TARGET __amdgcn_processor__
#else
#define MFMAFRAG_TARGET "this NVIDIA target"
#endif
    static_assert(
        falls_back || target_has_instruction_for<typename A::element_type, typename B::element_type, T>,
        "mfmafrag: " MFMAFRAG_TARGET
        " has no matrix instruction for these element types. Use f16, "
        "bf16 or int8, which all matrix cores take; or choose types with is_native (fp8 is FNUZ on "
        "gfx942 and OCP elsewhere); or define MFMAFRAG_SOFTWARE_FALLBACK for a slow, exact path");
#undef MFMAFRAG_TARGET
    wide_type wide_a[A::num_elements], wide_b[B::num_elements];
    detail::convert_sum(wide_a, a.x);
    detail::convert_sum(wide_b, b.x);
    detail::multiply_in_software<map_of<A>, map_of<B>, map_of<D>>(sum, wide_a, wide_b);
  }
  detail::convert_sum(d.x, sum);
}

}  // namespace detail

/// Whether a target's matrix cores multiply `A` by `B` into an accumulator of type `Accumulator`.
///
/// Without an argument it answers for the target being compiled for, and so says no in the host pass.
template <class A, class B, class Accumulator>
MFMAFRAG_CONSTEXPR bool is_native(target gpu = current_target()) {
  constexpr number_format a = format_of<A>, b = format_of<B>;
  return detail::is_product({a, b, format_of<Accumulator>}) &&
         detail::choose_instruction(detail::dense_instructions(), gpu, {a, b, detail::wide_sum_format(a)}, 16,
                                    1) >= 0;
}

/// D = A B + C. D may be C.
///
/// Integer sums wrap. Where the target has no instruction for the types, this does not compile, unless the
/// target has no matrix cores at all or `MFMAFRAG_SOFTWARE_FALLBACK` is defined.
template <class D, class A, class B, class C>
MFMAFRAG_DEVICE void mma_sync(D& d, const A& a, const B& b, const C& c) {
  using detail::is_same;
  using schedule = typename D::schedule_type;
  constexpr bool uses = is_same<typename D::use_type, accumulator> &&
                        is_same<typename A::use_type, matrix_a> && is_same<typename B::use_type, matrix_b> &&
                        is_same<typename C::use_type, accumulator>;
  constexpr bool shapes = A::rows == D::rows && A::cols == B::rows && B::cols == D::cols &&
                          C::rows == D::rows && C::cols == D::cols;
  constexpr bool schedules = !schedule::cooperative && is_same<schedule, typename A::schedule_type> &&
                             is_same<schedule, typename B::schedule_type> &&
                             is_same<schedule, typename C::schedule_type>;
  constexpr number_format input_a = format_of<typename A::element_type>,
                          input_b = format_of<typename B::element_type>;
  constexpr bool types = detail::is_product({input_a, input_b, format_of<typename C::element_type>}) &&
                         detail::is_product({input_a, input_b, format_of<typename D::element_type>});
  static_assert(
      uses,
      "mfmafrag: mma_sync takes an accumulator, a matrix_a, a matrix_b and an accumulator, in that order");
  static_assert(!uses || shapes,
                "mfmafrag: mismatched shapes; give the fragments of a product the same M, N and K");
  static_assert(
      schedules,
      "mfmafrag: the fragments of a product need the same scheduler, and not a cooperative one; store "
      "a cooperative fragment to LDS and load each wave's operand from there");
  static_assert(
      types,
      "mfmafrag: these element types make no product. A and B have one type, or are both 8-bit integers "
      "or both 8-bit floats; the accumulator is float, their own 16-bit type, double for double, or "
      "int32_t for integers");
  if constexpr (uses && shapes && schedules && types) {
    detail::check_whole_wave();
    detail::multiply_add(d, detail::without_padding(a), detail::without_padding(b), c);
  }
}

}  // namespace mfmafrag
