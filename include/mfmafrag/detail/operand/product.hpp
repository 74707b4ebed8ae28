// How fragments are multiplied: which instruction, in which type they are summed, and what is refused.
#pragma once

#include "../../fragment.hpp"
#include "../device/multiply.hpp"
#include "../device/software_multiply.hpp"
#include "conversion.hpp"

namespace mfmafrag::detail {

/// Whether such a product means anything, on any target.
MFMAFRAG_CONSTEXPR bool is_product(product_formats formats) {
  const number_format a = formats.a, b = formats.b, sum = formats.sum;
  if (is_integer(a)) return is_integer(b) && bits_of(a) == 8 && bits_of(b) == 8 && is_integer(sum);
  if (bits_of(a) == 8)
    return bits_of(b) == 8 && !is_integer(b) && (sum == number_format::f32 || sum == number_format::f16);
  return a == b && bits_of(a) > 8 && (sum == sum_format_of(a) || (sum == a && bits_of(a) == 16));
}

#ifdef MFMAFRAG_SOFTWARE_FALLBACK
inline constexpr bool falls_back = true;
#else
inline constexpr bool falls_back = current_family.unit == matrix_unit::none;
#endif

#ifdef __amdgcn_processor__
#define MFMAFRAG_TARGET_NAME __amdgcn_processor__
#define MFMAFRAG_UNKNOWN_TARGET \
  __amdgcn_processor__ " is not among the targets that this version knows. Update mfmafrag"
#else
#define MFMAFRAG_TARGET_NAME "this NVIDIA target"
#define MFMAFRAG_UNKNOWN_TARGET                                                                              \
  "this target is older than sm_80, as nvcc's default is, and the library has no instructions for it. Pass " \
  "-arch=sm_80 or later"
#endif

// `gemm` says these too, before it makes any kernel.
#define MFMAFRAG_COMPILER_TOO_OLD                                                                                     \
  "mfmafrag: this compiler is too old for the instruction that " MFMAFRAG_TARGET_NAME                                 \
  " has for these element types. fp8 needs CUDA 12.4, and docs/support.md has the clang that each AMD target needs. " \
  "Or ask is_native, or define MFMAFRAG_SOFTWARE_FALLBACK"
#define MFMAFRAG_NO_INSTRUCTION                                                                                        \
  "mfmafrag: " MFMAFRAG_TARGET_NAME                                                                                    \
  " has no matrix instruction for these element types. Use f16, bf16 or int8, which all matrix cores take; or choose " \
  "types with is_native (fp8 is FNUZ on gfx942 and OCP elsewhere); or define MFMAFRAG_SOFTWARE_FALLBACK for a slow, "  \
  "exact path"
#define MFMAFRAG_NO_SPARSE_INSTRUCTION                                                                              \
  "mfmafrag: " MFMAFRAG_TARGET_NAME                                                                                 \
  " has no sparse instruction for these element types. Choose types with is_native (fp8 is FNUZ on gfx942 and OCP " \
  "elsewhere, in both operands), or define MFMAFRAG_SOFTWARE_FALLBACK to multiply the dense matrix"

/// False. A failed assertion shows its arguments.
template <class... ElementTypes>
inline constexpr bool target_has_instruction_for = false;

/// The current target's choice from `List`, or -1, for fragments of a schedule that have a depth of `SizeK`.
template <class List, number_format FormatA, number_format FormatB, number_format Sum, class Schedule, int SizeK>
inline constexpr int instruction_for =
    choose_instruction(List(), {"", current_isa, wave_size}, {FormatA, FormatB, Sum},
                       tile_height({"", current_isa, wave_size}, Schedule::template arranged<false>), SizeK);

template <class List, number_format FormatA, number_format FormatB, class Schedule>
inline constexpr bool has_instruction =
    instruction_for<List, FormatA, FormatB, sum_format_of(FormatA), Schedule, 1> >= 0;

template <class List>
MFMAFRAG_CONSTEXPR bool lists_product(target gpu, number_format a, number_format b) {
  return choose_instruction(List(), gpu, {a, b, sum_format_of(a)}, 16, 1) >= 0;
}

/// Whether the target has an instruction of `List` for the formats, but the compiler can issue none.
template <class... Instructions>
MFMAFRAG_CONSTEXPR bool compiler_lacks(type_list<Instructions...> list, number_format a, number_format b) {
  instruction_info all[] = {Instructions::info...};
  for (instruction_info& info : all) {
    if (info.in_compiler || !takes(info.a, a) || !takes(info.b, b)) continue;
    info.in_compiler = true;
    if (info.runs_on(current_target())) return !lists_product<decltype(list)>(current_target(), a, b);
  }
  return false;
}

/// Refuses a product that is missing for a reason other than the hardware, and says whether it did.
template <class List, number_format FormatA, number_format FormatB>
MFMAFRAG_CONSTEXPR bool refused_for_toolchain() {
  constexpr bool unknown = current_family.unit == matrix_unit::unknown,
                 too_old = compiler_lacks(List(), FormatA, FormatB);
  static_assert(falls_back || !unknown,
                "mfmafrag: " MFMAFRAG_UNKNOWN_TARGET ", or define MFMAFRAG_SOFTWARE_FALLBACK for a slow, exact path");
  static_assert(falls_back || !too_old, MFMAFRAG_COMPILER_TOO_OLD);
  return unknown || too_old;
}

/// A or B with zeros in its padding along K, where the user may have left anything, NaN included. One without padding
/// is not copied: LLVM passes a small fragment element by element, and may then pack it again for every product.
template <class Fragment>
MFMAFRAG_DEVICE decltype(auto) without_padding(const Fragment& padded) {
  using map = map_of<Fragment>;
  constexpr axis depth = is_same<typename Fragment::use_type, matrix_a> ? axis::col : axis::row;
  if constexpr (map::value.extent(depth) == Fragment::k) {
    return padded;
  } else {
    constexpr auto offsets = slot_offsets<map>();
    const int inside = static_cast<int>(Fragment::k) - detail::lane_origin<map>().on(depth);
    const auto zero = mfmafrag::convert_value<typename Fragment::element_type>(0.0F);
    Fragment frag = padded;
    MFMAFRAG_UNROLL
    for (int i = 0; i < Fragment::num_elements; ++i) {
      if (offsets[i].on(depth) >= inside) frag.x[i] = zero;
    }
    return frag;
  }
}

/// Between the accumulators' types and the type of the sum. Integers wrap.
template <class To, class From, int Count>
MFMAFRAG_DEVICE void convert_sum(To (&to)[Count], const From (&from)[Count]) {
  if constexpr (is_same<To, From> && sizeof(To) == 2 && !current_target().is_nvidia()) {
    // As vectors. Otherwise LLVM takes the halves apart after every instruction, and joins them for the next.
    constexpr int size = smaller(even_part(sizeof(to)), 16);
    MFMAFRAG_UNROLL
    for (int i = 0; i < Count; i += size / 2) {
      const auto run = detail::load_bytes<size, 2>(from + i);
      detail::store_bytes<size, 2>(to + i, &run);
    }
  } else if constexpr (is_integer(format_of<To>)) {
    MFMAFRAG_UNROLL
    for (int i = 0; i < Count; ++i) to[i] = static_cast<To>(from[i]);  // NOLINT(bugprone-signed-char-misuse)
  } else {
    detail::convert_elements(to, from);
  }
}

/// Transposes a grid of tiles that has `Lines` of `Length` tiles each. This only renames registers.
template <int Lines, int Length, class T, int Count>
MFMAFRAG_DEVICE void transpose_tiles([[maybe_unused]] T (&slots)[Count]) {
  if constexpr (Lines > 1 && Length > 1) {
    constexpr int size = Count / (Lines * Length);
    words<size * sizeof(T) / 4> tiles[Lines * Length];
    MFMAFRAG_UNROLL
    for (int i = 0; i < Lines * Length; ++i) detail::copy_bytes(tiles + i, slots + i * size, sizeof(tiles[i]));
    MFMAFRAG_UNROLL
    for (int i = 0; i < Lines * Length; ++i) {
      detail::copy_bytes(slots + i * size, tiles + i % Lines * Length + i / Lines, sizeof(tiles[i]));
    }
  }
}

/// Integers are summed as `unsigned`, so that they wrap.
template <number_format Input>
using wide_sum = conditional<is_integer(Input), unsigned, sum_type_of<Input>>;

/// D = A B + C by an instruction of `List`. The other arguments are those of `multiply_tiles`.
template <class List, number_format FormatA, number_format FormatB, int SizeK, mixing Mixing, class MapSum,
          class FragmentD, class FragmentC, int WordsA, int WordsB, class... More>
MFMAFRAG_DEVICE void issue_product(FragmentD& d, const words<WordsA>& a, const words<WordsB>& b, const FragmentC& c,
                                   const More&... more) {
  using T = typename FragmentD::element_type;
  using schedule = typename FragmentD::schedule_type;

  // A 16-bit accumulator is summed in f32 and rounded once, unless it is f16 and an instruction takes that. The
  // instructions that sum in bf16 truncate after every few products, and so lose much of a long sum.
  constexpr number_format wide = sum_format_of(FormatA), half = number_format::f16;
  constexpr number_format own =
      format_of<T> == half && format_of<typename FragmentC::element_type> == half ? half : wide;
  constexpr number_format summed = instruction_for<List, FormatA, FormatB, own, schedule, SizeK> >= 0 ? own : wide;
  using instruction = typename list_item<instruction_for<List, FormatA, FormatB, summed, schedule, SizeK>, List>::type;
  conditional<summed == wide, wide_sum<FormatA>, T> sum[FragmentD::num_elements];
  detail::convert_sum(sum, c.x);

  // `multiply_tiles` takes the tiles column by column.
  constexpr int down = tiles_go_across(current_isa) ? MapSum::value.extent(axis::row) / instruction::info.m : 1;
  constexpr int across = MapSum::value.extent(axis::col) / instruction::info.n;
  detail::transpose_tiles<down, across>(sum);

  constexpr bool unsigned_a = is_unsigned(FormatA), unsigned_b = is_unsigned(FormatB);
  const kept_apart<instruction, Mixing> from_others;
  if constexpr ((unsigned_a || unsigned_b) && !register_counts<instruction>::selects_sign) {
    detail::multiply_as_signed<instruction, unsigned_a, unsigned_b, MapSum>(sum, a, b, more...);
  } else {
    detail::multiply_tiles<instruction, sign_options<unsigned_a, unsigned_b>, MapSum>(sum, a, b, more...);
  }
  detail::transpose_tiles<across, down>(sum);
  detail::convert_sum(d.x, sum);
  if constexpr (sizeof(T) < sizeof(sum[0])) detail::keep_beside_product(d.x);
}

/// As `issue_product`, for the transposed product where the scheduler has laid the fragments out for that.
template <class List, number_format FormatA, number_format FormatB, int SizeK, mixing Mixing, class FragmentD,
          class FragmentC, int WordsA, int WordsB, class... More>
MFMAFRAG_DEVICE void multiply_natively(FragmentD& d, const words<WordsA>& a, const words<WordsB>& b, const FragmentC& c,
                                       const More&... more) {
  if constexpr (is_swapped(FragmentD::schedule_type::template arranged<false>)) {
    static_assert(sizeof...(More) == 0,
                  "mfmafrag: scaled and sparse products cannot use a chained scheduler; use the default one");
    detail::issue_product<List, FormatB, FormatA, SizeK, Mixing, transposed_map<map_of<FragmentD>>>(d, b, a, c);
  } else {
    detail::issue_product<List, FormatA, FormatB, SizeK, Mixing, map_of<FragmentD>>(d, a, b, c, more...);
  }
}

/// How fragments of two element types are multiplied. packed.hpp, scaled.hpp and sparse.hpp add their own.
template <class ElementA, class ElementB>
struct product {
  static constexpr number_format input_a = format_of<ElementA>, input_b = format_of<ElementB>;

  static MFMAFRAG_CONSTEXPR bool sums_into(number_format sum) { return is_product({input_a, input_b, sum}); }
  static MFMAFRAG_CONSTEXPR bool is_native(target gpu) {
    return lists_product<dense_instructions>(gpu, input_a, input_b);
  }

  template <mixing Mixing, class FragmentD, class FragmentA, class FragmentB, class FragmentC>
  static MFMAFRAG_DEVICE void multiply_add(FragmentD& d, const FragmentA& padded_a, const FragmentB& padded_b,
                                           const FragmentC& c) {
    const FragmentA& a = detail::without_padding(padded_a);
    const FragmentB& b = detail::without_padding(padded_b);
    if constexpr (has_instruction<dense_instructions, input_a, input_b, typename FragmentD::schedule_type>) {
      constexpr int k = map_of<FragmentA>::value.extent(axis::col);
      detail::multiply_natively<dense_instructions, input_a, input_b, k, Mixing>(d, detail::to_words(a.x),
                                                                                 detail::to_words(b.x), c);
    } else {
      static_assert(
          falls_back || !has_instruction<dense_instructions, input_a, input_b, fragment_scheduler::default_schedule>,
          "mfmafrag: these element types have no 32x32 instruction; use the default scheduler");
      static_assert(falls_back || refused_for_toolchain<dense_instructions, input_a, input_b>() ||
                        target_has_instruction_for<ElementA, ElementB, typename FragmentD::element_type>,
                    MFMAFRAG_NO_INSTRUCTION);
      wide_sum<input_a> sum[FragmentD::num_elements], wide_a[FragmentA::num_elements], wide_b[FragmentB::num_elements];
      detail::convert_sum(sum, c.x);
      detail::convert_sum(wide_a, a.x);
      detail::convert_sum(wide_b, b.x);
      detail::multiply_in_software<map_of<FragmentA>, map_of<FragmentB>, map_of<FragmentD>>(sum, wide_a, wide_b);
      detail::convert_sum(d.x, sum);
    }
  }
};

template <class Fragment, class Schedule>
using with_schedule = fragment<typename Fragment::use_type, Fragment::m, Fragment::n, Fragment::k,
                               typename Fragment::element_type, typename Fragment::layout_type, Schedule>;

template <class To, class From>
MFMAFRAG_DEVICE void copy_matrix(To& to, const From& from) {
  detail::from_words(to.x, detail::relayout<map_of<From>, map_of<To>, bytes_of<From>>(detail::to_words(from.x)));
}

/// The same matrix in the order of another schedule of one wave.
template <class Schedule, class Fragment>
MFMAFRAG_DEVICE decltype(auto) in_order_of(const Fragment& frag) {
  if constexpr (is_same<typename Fragment::schedule_type, Schedule>) {
    return frag;
  } else {
    with_schedule<Fragment, Schedule> result;
    detail::copy_matrix(result, frag);
    return result;
  }
}

template <class Schedule, mixing Mixing, class Result, class Left, class Right, class Start>
MFMAFRAG_DEVICE void multiply_in_order_of(Result& d, const Left& a, const Right& b, const Start& c) {
  with_schedule<Result, Schedule> sum;
  product<typename Left::element_type, typename Right::element_type>::template multiply_add<Mixing>(
      sum, detail::in_order_of<Schedule>(a), detail::in_order_of<Schedule>(b), detail::in_order_of<Schedule>(c));
  detail::copy_matrix(d, sum);
}

template <class Schedule, class... Fragments>
inline constexpr bool all_have = (is_same<typename Fragments::schedule_type, Schedule> && ...);

/// `mma_sync`.
template <mixing Mixing, class FragmentD, class FragmentA, class FragmentB, class FragmentC>
MFMAFRAG_DEVICE void multiply_add(FragmentD& d, const FragmentA& a, const FragmentB& b, const FragmentC& c) {
  using schedule = native_schedule<FragmentD>;
  constexpr bool uses =
      is_same<typename FragmentD::use_type, accumulator> && is_same<typename FragmentA::use_type, matrix_a> &&
      is_same<typename FragmentB::use_type, matrix_b> && is_same<typename FragmentC::use_type, accumulator>;
  constexpr bool shapes = FragmentA::rows == FragmentD::rows && FragmentA::cols == FragmentB::rows &&
                          FragmentB::cols == FragmentD::cols && FragmentC::rows == FragmentD::rows &&
                          FragmentC::cols == FragmentD::cols;
  constexpr bool schedules = !schedule::cooperative && is_same<schedule, native_schedule<FragmentA>> &&
                             is_same<schedule, native_schedule<FragmentB>> &&
                             is_same<schedule, native_schedule<FragmentC>>;
  using multiplier = product<typename FragmentA::element_type, typename FragmentB::element_type>;
  constexpr bool types = multiplier::sums_into(format_of<typename FragmentC::element_type>) &&
                         multiplier::sums_into(format_of<typename FragmentD::element_type>);
  static_assert(uses,
                "mfmafrag: mma_sync takes an accumulator, a matrix_a, a matrix_b and an accumulator, in that order");
  static_assert(!uses || shapes, "mfmafrag: mismatched shapes; give the fragments of a product the same M, N and K");
  static_assert(schedules,
                "mfmafrag: the fragments of a product need the same scheduler, and not a cooperative one; store "
                "a cooperative fragment to LDS and load each wave's operand from there");
  static_assert(types,
                "mfmafrag: these element types make no product. A and B have one type, or are both "
                "integers of 4 or 8 bits, both 8-bit floats or both scaled; only A may be sparse; the "
                "accumulator is float, their own 16-bit type, double for double, or int32_t for integers");
  if constexpr (uses && shapes && schedules && types) {
    check_whole_wave();
    if constexpr (device_pass && all_have<schedule, FragmentD, FragmentA, FragmentB, FragmentC>) {
      multiplier::template multiply_add<Mixing>(d, a, b, c);
    } else if constexpr (device_pass && all_have<typename FragmentD::schedule_type, FragmentA, FragmentB, FragmentC>) {
      order_of<typename FragmentD::schedule_type>::template multiply_add<Mixing>(d, a, b, c);
    } else if constexpr (device_pass) {  // Some are in rocWMMA's order, and some in ours.
      detail::multiply_in_order_of<schedule, Mixing>(d, a, b, c);
    }
  }
}

template <class Fragment>
using integer_sums = fragment<typename Fragment::use_type, Fragment::m, Fragment::n, Fragment::k, int, void,
                              typename Fragment::schedule_type>;

}  // namespace mfmafrag::detail
