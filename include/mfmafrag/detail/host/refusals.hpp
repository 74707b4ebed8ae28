// Which types and tiles make a product. They are judged before anything is made of them, so that the compiler has one
// thing to say: a function here finds the first misuse and asserts nothing, and `refuse` words it.
#pragma once

#include <type_traits>

#include <mfmafrag/kernels/gemm/tiles.hpp>
#include "../../chained_output.hpp"

namespace mfmafrag::detail {

enum class misuse {
  none,
  already_said,  // By a type of ours, when the user made it.
  not_views,
  missing_header,
  no_product,
  unknown_target,
  old_compiler,
  no_instruction,
  grouped_layout,
  not_tiles,
  tile_shape,
  tile_waves,
  tile_stages,
  tile_too_large,
  tile_narrower_than_run,
  run_too_wide_for_lds,
  not_an_output,
  unwritable,
  output_run,
  not_copyable,
  not_a_gate,
  not_an_epilogue,
  result_of_epilogue,
  k_across_memory,
  wider_b,
  zero_points,
  mx_by_f16,
  scales_depth,
  quantized_tile_shape,
  no_sparse_instruction,
};

/// Returns a `Result` that nobody will see.
template <misuse Found, class Result>
Result refuse() {
  using is = misuse;
  static_assert(Found != is::not_views,
                "mfmafrag: A and B are matrix_view types, such as matrix_view<const float16_t, row_major>(a, ld), or "
                "what with_scales returns");
  static_assert(Found != is::missing_header,
                "mfmafrag: for operands that are packed, scaled or sparse, or a B narrower than A, include "
                "<mfmafrag/quantized_gemm.hpp>");
  static_assert(Found != is::no_product,
                "mfmafrag: these element types make no product. A and B have one floating type, or are both integers "
                "of 4 or 8 bits, both 8-bit floats or both scaled; or A has 16 bits and B is narrower. Only A may be "
                "sparse");
  static_assert(Found != is::unknown_target,
                "mfmafrag: " MFMAFRAG_UNKNOWN_TARGET ", or define MFMAFRAG_SOFTWARE_FALLBACK for a slow, exact path");
  static_assert(Found != is::old_compiler, MFMAFRAG_COMPILER_TOO_OLD);
  static_assert(Found != is::no_instruction, MFMAFRAG_NO_INSTRUCTION);
  static_assert(Found != is::no_sparse_instruction, MFMAFRAG_NO_SPARSE_INSTRUCTION);
  static_assert(Found != is::grouped_layout,
                "mfmafrag: groups are runs of rows, so grouped_gemm needs a row_major A and D");
  static_assert(Found != is::not_tiles,
                "mfmafrag: Tiles is default_tiles, wave_level_tiles, a tuned_tiles or a fixed_tiles");
  static_assert(Found != is::tile_shape, MFMAFRAG_WRONG_DENSE_TILE);
  static_assert(Found != is::tile_waves,
                "mfmafrag: the waves of a tile, M / WaveM * N / WaveN, must be a power of two, with 1024 threads at "
                "most");
  static_assert(Found != is::tile_stages,
                "mfmafrag: these tiles need at least two stages, one to read and one to fill");
  static_assert(Found != is::tile_too_large,
                "mfmafrag: the stages of these tiles do not fit this target's LDS; use a smaller K or fewer stages");
  static_assert(Found != is::tile_narrower_than_run,
                "mfmafrag: the tile's N must be a multiple of the output's run, which a gate doubles; use a larger N, "
                "or default_tiles");
  static_assert(Found != is::run_too_wide_for_lds,
                "mfmafrag: this target's LDS cannot hold these operands for a tile as wide as the output's run; "
                "use shorter blocks or runs");
  static_assert(Found != is::not_an_output,
                "mfmafrag: D is a matrix_view or an output: a type with `static constexpr int run`, and a const "
                "`store(sums, place)` that is a template in both");
  static_assert(Found != is::unwritable, MFMAFRAG_UNWRITABLE_RESULT);
  static_assert(Found != is::output_run,
                "mfmafrag: an output's run is a power of two, up to 256; a gate doubles that of the output after it");
  static_assert(Found != is::not_copyable,
                "mfmafrag: an output or an epilogue is copied to the device, so it must be trivially copyable; give "
                "it pointers, not containers");
  static_assert(Found != is::not_a_gate,
                "mfmafrag: gated takes an object with a const operator() of (gate) or (gate, value), such as "
                "silu_gate()");
  static_assert(Found != is::not_an_epilogue,
                "mfmafrag: an epilogue has a const template operator()(Sums& sums, int row, int col, bounds part). "
                "To pass only a stream after D, put gemm_options() before it");
  static_assert(Found != is::result_of_epilogue, MFMAFRAG_WRONG_RESULT_OF_EPILOGUE);
  static_assert(Found != is::k_across_memory,
                "mfmafrag: a quantised product has K along memory, so A is row_major and B is col_major");
  static_assert(Found != is::wider_b,
                "mfmafrag: in a quantised product A has 16 bits or fewer, and B is the narrower; for narrow weights as "
                "A, compute the transposed product into a col_major D");
  static_assert(Found != is::zero_points,
                "mfmafrag: zero points are for a B that is narrower than A; otherwise take them off the sums in an "
                "epilogue");
  static_assert(Found != is::mx_by_f16,
                "mfmafrag: MX weights have a wider range than float16_t; multiply them by bfloat16_t");
  static_assert(Found != is::scales_depth,
                "mfmafrag: gemm takes blocks of scales that are 32 to 256 long in K, or whole_side");
  static_assert(Found != is::quantized_tile_shape, MFMAFRAG_WRONG_QUANTIZED_TILE);
  return {};
}

constexpr misuse first_of(misuse one, misuse other) { return one != misuse::none ? one : other; }

// The operands.

template <class View, class = void>
inline constexpr bool is_operand = false;
template <class T, class Layout>
inline constexpr bool is_operand<matrix_view<T, Layout>> = true;
template <class WithScales>
inline constexpr bool is_operand<WithScales, decltype(void(WithScales::layout), void(&WithScales::codes))> = true;

/// `absent` is the misuse if the hardware has none of `List` for the formats.
template <class List, number_format FormatA, number_format FormatB>
constexpr misuse misuse_of_target([[maybe_unused]] misuse absent) {
  if constexpr (!device_pass || falls_back) {
    return misuse::none;
  } else if constexpr (has_instruction<List, FormatA, FormatB, fragment_scheduler::default_schedule>) {
    return misuse::none;
  } else {
    return current_family.unit == matrix_unit::unknown ? misuse::unknown_target
           : compiler_lacks(List(), FormatA, FormatB)  ? misuse::old_compiler
                                                       : absent;
  }
}

// The tiles.

template <class Tiles, class = void>
inline constexpr bool is_tiles = false;
template <class Tiles>
inline constexpr bool is_tiles<Tiles, decltype(void(Tiles::sizes(current_target(), number_format::f16).waves()))> =
    true;

/// NVIDIA's LDS is asked for at the launch, of a card that may have more than its target promises.
constexpr bool fits_lds(int bytes) {
  return !device_pass || current_target().is_nvidia() || bytes <= current_target().lds_bytes();
}

/// For a user's tile of whole waves.
constexpr misuse misuse_of_size(tile_sizes sizes, int lds_bytes, int run) {
  if (sizes.waves() != even_part(sizes.waves()) || (device_pass && sizes.waves() * wave_size > 1024))
    return misuse::tile_waves;
  if (!fits_lds(lds_bytes)) return misuse::tile_too_large;
  return device_pass && sizes.n % run != 0 ? misuse::tile_narrower_than_run : misuse::none;
}

constexpr misuse misuse_of_dense_tile(tile_sizes sizes, number_format format, int run) {
  if (!is_dense_tile(sizes, format)) return misuse::tile_shape;
  const int down = sizes.wave_m / smaller(even_part(sizes.wave_m), largest_sums(current_target(), format).row);
  const bool takes_turns = down % 2 == 0 && can_take_turns(sizes.waves() * wave_size, sizes.stages, 2);
  if (sizes.stages < (takes_turns || !device_pass ? 1 : 2)) return misuse::tile_stages;
  return misuse_of_size(sizes, stage_bytes(sizes, format) * sizes.stages, run);
}

/// The rules for a kind of operands. quantized_refusals.hpp has those for products that are not dense.
template <class ViewA, class ViewB, bool Dense = is_dense_product<ViewA, ViewB>>
struct operand_rules {
  template <class Tiles, int Run>
  static constexpr misuse find() {
    return misuse::missing_header;
  }
};
template <class ViewA, class ViewB>
struct operand_rules<ViewA, ViewB, true> {
  static constexpr number_format a = format_of<typename ViewA::element_type>,
                                 b = format_of<typename ViewB::element_type>;
  using sum_type = sum_type_of<a>;

  template <class Tiles, int Run>
  static constexpr misuse find() {
    if constexpr (!is_product({a, b, sum_format_of(a)})) {
      return misuse::no_product;
    } else if constexpr (Run * sizeof(sum_type) > longest_run * sizeof(float)) {
      return misuse::run_too_wide_for_lds;
    } else {
      return first_of(misuse_of_target<dense_instructions, a, b>(misuse::no_instruction),
                      library_kernels::leaves_choice<Tiles>
                          ? misuse::none
                          : misuse_of_dense_tile(Tiles::sizes(current_target(), a), a, Run));
    }
  }
};

// The output.

template <class Output, class = void>
inline constexpr bool has_run = false;
template <class Output>
inline constexpr bool has_run<Output, decltype(void(Output::run))> = true;

template <class Output, class Sums, class Place, class = void>
inline constexpr bool has_store = false;
template <class Output, class Sums, class Place>
inline constexpr bool has_store<Output, Sums, Place,
                                decltype(void(pointer_to<const Output>()->store(*pointer_to<const Sums>(),
                                                                                *pointer_to<const Place>())))> = true;

/// What an output will be given: sums of `T`, at a `Place`, in fragments of which the largest has sides of `Side` at
/// least.
template <class T, class Place, int Side>
struct given_sums {
  template <int Rows, int Cols = Rows>
  using sums = fragment<accumulator, Rows, Cols, 16, T>;
  using place = Place;
  using element = T;
  static constexpr int side = Side;
  template <class Other>
  using of = given_sums<Other, Place, Side>;
};

/// Only the device pass can ask about device functions.
template <class Output, class Given>
struct output_rules {
  static constexpr misuse find() {
    if constexpr (!has_run<Output>) {
      return misuse::not_an_output;
    } else if constexpr (!is_valid_part<Output>) {
      return misuse::already_said;
    } else if constexpr (!is_run(Output::run)) {
      return misuse::output_run;
    } else if constexpr (device_pass) {
      using sums = typename Given::template sums<16, larger(Output::run, 16)>;
      return has_store<Output, sums, typename Given::place> ? misuse::none : misuse::not_an_output;
    } else {
      return misuse::none;
    }
  }
};

template <class View, class Given>
struct output_rules<view_output<View>, Given> {
  static constexpr misuse find() { return is_writable<View> ? misuse::none : misuse::unwritable; }
};

template <class Second, class Next, class Given>
struct output_rules<chained_output<beside_step<Second>, Next>, Given> {
  static constexpr misuse find() {
    return first_of(output_rules<Next, Given>::find(), output_rules<Second, Given>::find());
  }
};

template <class Function, class Next, class Given>
struct output_rules<chained_output<gate_step<Function>, Next>, Given> {
  using real = real_for<typename Given::element>;

  static constexpr misuse find() {
    if constexpr (device_pass) {
      if (!std::is_class_v<Function> ||
          !(takes_only<void, const Function, real> || takes_only<void, const Function, real, real>))
        return misuse::not_a_gate;
    }
    return output_rules<Next, typename Given::template of<real>>::find();
  }
};

template <class Epilogue, class Next, class Given>
struct output_rules<chained_output<epilogue_step<Epilogue>, Next>, Given> {
  using least = typename Given::template sums<16>;
  using most = typename Given::template sums<Given::side>;

  static constexpr misuse find() {
    if constexpr (!device_pass) {
      return output_rules<Next, Given>::find();
    } else if constexpr (!takes_only<void, const Epilogue, least, int, int, bounds> &&
                         !takes_only<void, const Epilogue, least, int, int, bounds, int>) {
      return misuse::not_an_epilogue;
    } else if constexpr (is_same<result_of_epilogue<Epilogue, least>, void>) {
      return output_rules<Next, Given>::find();
    } else if constexpr (!can_stand_for<result_of_epilogue<Epilogue, least>, least>()) {
      return misuse::result_of_epilogue;
    } else if constexpr (!can_stand_for<result_of_epilogue<Epilogue, most>, most>()) {
      return misuse::result_of_epilogue;
    } else {
      using element = typename result_of_epilogue<Epilogue, least>::element_type;
      return output_rules<Next, typename Given::template of<element>>::find();
    }
  }
};

// A whole call.

template <class View>
inline constexpr bool is_col_major_view = false;
template <class T>
inline constexpr bool is_col_major_view<matrix_view<T, col_major>> = true;

template <class Tiles, class ViewA, class ViewB, class Output>
constexpr misuse misuse_of_operands() {
  if constexpr (!is_operand<ViewA> || !is_operand<ViewB>) {
    return misuse::not_views;
  } else if constexpr (!is_tiles<Tiles>) {
    return misuse::not_tiles;
  } else if constexpr (!is_valid_part<Output>) {
    return misuse::already_said;
  } else if constexpr (!is_run(run_of<Output>)) {
    return misuse::output_run;
  } else {
    return operand_rules<ViewA, ViewB>::template find<Tiles, run_of<Output>>();
  }
}

template <class Tiles, class ViewA, class ViewB, class ViewD>
constexpr misuse misuse_in_question() {
  using output = as_output<remove_const<ViewD>>;
  return has_run<output> ? misuse_of_operands<Tiles, remove_const<ViewA>, remove_const<ViewB>, output>()
                         : misuse::not_an_output;
}

template <class Tiles, class ViewA, class ViewB, class ViewD, class Epilogue, bool Grouped>
constexpr misuse misuse_in_call() {
  using output = conditional<is_same<Epilogue, no_epilogue>, as_output<ViewD>,
                             chained_output<epilogue_step<Epilogue>, as_output<ViewD>>>;
  constexpr misuse of_operands = misuse_of_operands<Tiles, ViewA, ViewB, as_output<ViewD>>();
  if constexpr (of_operands != misuse::none) {
    return of_operands;
  } else if constexpr (Grouped && (ViewA::layout == mem_col_major || is_col_major_view<ViewD>)) {
    return misuse::grouped_layout;
  } else if constexpr (device_pass && !std::is_trivially_destructible_v<output>) {
    return misuse::not_copyable;
  } else {
    using rules = operand_rules<ViewA, ViewB>;
    constexpr tile_sizes sizes = Tiles::sizes(current_target(), rules::a);
    constexpr int side = sizes.wave_m % 32 == 0 && sizes.wave_n % 32 == 0 ? 32 : 16;
    return output_rules<output, given_sums<typename rules::sum_type, basic_output_place<Grouped>, side>>::find();
  }
}

}  // namespace mfmafrag::detail
