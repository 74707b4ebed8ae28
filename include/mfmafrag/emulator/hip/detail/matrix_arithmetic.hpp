// How each family's matrix unit adds products to an accumulator. docs/emulator.md names the measurements.
//
// An instruction takes its products along K in steps, and rounds the accumulator after each. Within a step
// most units use a fixed-point adder: they choose a grid from the largest exponent, and cut every term to
// it. A product counts with the sum of its factors' exponents, as if it were not normalised, so 1.5 * 6
// counts as 1 * 4, and a grid 24 bits down has a spacing of 4 * 2^-24.
#pragma once

#include <cstddef>

#include "reals.hpp"

namespace mfmafrag_emulator::detail {

enum class adder : std::uint8_t {
  ideal,     // Sums in double. Exact for integers, and the stand-in where nobody has measured the hardware.
  fused,     // One IEEE fused multiply-add after another.
  measured,  // The target's own, for floating-point inputs of at most 19 bits.
};

struct summation {
  adder kind;
  int step;  // Products between two roundings.
  number_format result;
  bool bytes = false;     // The inputs are fp8 or bf8.
  bool saturate = false;  // An integer sum is clamped after each step.
  bool ordinary = true;   // No operand is infinite or NaN, and no product overflows f32.
};

// An input as a dense array. `weight` is 2 to the stored exponent, and 0 for a zero.
struct factors {
  const double* value;
  const double* weight;
};

// The products of one step, for one row of A and four adjacent columns of B.
struct step_products {
  factors a, b;
  const int* b_offset;  // Of the row of B that each element of A multiplies.
  int count;

  [[nodiscard]] MFMAFRAG_EMULATOR_INLINE reals value(int index) const {
    return a.value[index] * load_four(b.value + b_offset[index]);
  }
  [[nodiscard]] MFMAFRAG_EMULATOR_INLINE reals weight(int index) const {
    return a.weight[index] * load_four(b.weight + b_offset[index]);
  }
};

// Stands in for the weight of nothing but zeros: below any product's, and still with an inverse.
inline constexpr double no_weight = 0x1p-400;

struct aligned_sum {
  reals value, weight;
};

// Adds `count` products, `stride` apart, on a grid 24 bits below the heaviest.
template <direction Direction>
MFMAFRAG_EMULATOR_INLINE aligned_sum align_products(const step_products& products, int first, int count, int stride) {
  const int end = first + count * stride;
  reals weight = all(no_weight);
  for (int index = first; index != end; index += stride) weight = greater(weight, products.weight(index));
  const reals grid = weight * 0x1p-24;
  const reals scale = inverse_of_power(grid);
  reals units{};
  for (int index = first; index != end; index += stride) {
    const reals scaled = products.value(index) * scale;
    units += Direction == direction::down ? whole_below(scaled) : whole_toward_zero(scaled);
  }
  return {units * grid, weight};
}

MFMAFRAG_EMULATOR_INLINE reals cut_down(const reals& x, const reals& grid) {
  return whole_below(x * inverse_of_power(grid)) * grid;
}

MFMAFRAG_EMULATOR_INLINE bool is_half(const number_format& format) { return format.mantissa_bits == 10; }
MFMAFRAG_EMULATOR_INLINE bool is_bfloat(const number_format& format) { return format.mantissa_bits == 7; }

// RDNA's grid is 24 bits below the products or 26 below the accumulator, whichever is coarser.
MFMAFRAG_EMULATOR_INLINE reals rdna_grid(const reals& product_weight, const reals& c, double least_c_weight) {
  return greater(product_weight * 0x1p-24, greater(leading_bit(c), all(least_c_weight)) * 0x1p-26);
}

// RDNA3 subtracts by inverting bits and never adds the carry. So each product whose sign is not the
// accumulator's, a zero too, pulls the sum one unit further its way: -1 + 3 * 8 + 8 * 4 is 55.0000038.
MFMAFRAG_EMULATOR_INLINE reals rdna3_step(const summation& rule, const step_products& products, const reals& c) {
  const reals first = products.value(0), second = products.value(1);
  const reals grid =
      rdna_grid(greater(products.weight(0), products.weight(1)), c, is_half(rule.result) ? 0x1p-14 : no_weight);
  const reals scale = inverse_of_power(grid);
  const reals lost_carries = only_where((bits_of(first) ^ bits_of(c)) < 0, with_sign_of(all(1), first)) +
                             only_where((bits_of(second) ^ bits_of(c)) < 0, with_sign_of(all(1), second));
  const reals sum = (whole_toward_zero(first * scale) + whole_toward_zero(second * scale) + lost_carries +
                     whole_toward_zero(c * scale)) *
                    grid;
  if (is_half(rule.result)) return without_negative_zero(round_to(half_precision, sum));
  // It rounds as if the exponent had no lower bound, and flushes afterwards.
  const reals rounded = round_to({23, 0, 0x1p128}, sum);
  const reals flushed = only_where(magnitude_of(rounded) >= 0x1p-126, rounded);
  return is_bfloat(rule.result) ? round_to<direction::toward_zero>(bfloat_precision, flushed) : flushed;
}

// RDNA4 sums each half of a step on a grid of its own. Every cut rounds down, as shifts in two's complement
// do, except that an accumulator which a coarse grid would shift out whole is dropped.
MFMAFRAG_EMULATOR_INLINE reals rdna4_step(const summation& rule, const step_products& products, const reals& c) {
  const int half = products.count / 2;
  const aligned_sum first = align_products<direction::down>(products, 0, half, 1);
  const aligned_sum second = align_products<direction::down>(products, half, half, 1);
  const precision kept = is_half(rule.result) ? half_precision : single_precision;
  const reals grid = rdna_grid(greater(first.weight, second.weight), c, kept.smallest_normal);
  const reals counted_c = only_where((magnitude_of(c) >= grid) | (grid <= kept.smallest_normal), c);
  const reals sum = cut_down(first.value, grid) + cut_down(second.value, grid) + cut_down(counted_c, grid);
  const reals rounded = without_negative_zero(round_to(kept, sum));
  return is_bfloat(rule.result) ? round_to<direction::toward_zero>(bfloat_precision, rounded) : rounded;
}

// CDNA3 cuts products toward zero and everything after them down. Bytes go through two adders, one for the
// even positions along K and one for the odd.
MFMAFRAG_EMULATOR_INLINE reals cdna3_step(const summation& rule, const step_products& products, const reals& c) {
  const int adders = rule.bytes ? 2 : 1;
  aligned_sum dot = align_products<direction::toward_zero>(products, 0, products.count / adders, adders);
  if (rule.bytes) {
    const aligned_sum odd = align_products<direction::toward_zero>(products, 1, products.count / 2, 2);
    dot.weight = greater(dot.weight, odd.weight);
    dot.value = cut_down(dot.value, dot.weight * 0x1p-24) + cut_down(odd.value, dot.weight * 0x1p-24);
  }
  const reals c_weight = greater(leading_bit(c), all(0x1p-126));
  const reals weight = greater(dot.weight, c_weight);
  const reals counted_c = rule.bytes ? only_where(c_weight >= weight * 0x1p-25, c) : c;
  // The products keep 32 bits below the leader, which loses nothing until they are shifted by more than 8.
  const reals kept_dot = dot.weight * 0x1p8 >= weight ? dot.value : cut_down(dot.value, weight * 0x1p-32);
  const reals sum = kept_dot + cut_down(counted_c, weight * 0x1p-24);
  const reals normalised = round_to<direction::down>({31, 0x1p-126, 0x1p1000}, sum);
  return round_to(single_precision, normalised);
}

// CDNA2 has f32 multipliers and a tree of f32 adders, all of which flush subnormal results.
MFMAFRAG_EMULATOR_INLINE reals flushed_single(const reals& x) {
  const reals rounded = round_to(single_precision, x);
  return is_special(x) ? x : with_sign_of(only_where(magnitude_of(rounded) >= 0x1p-126, rounded), x);
}
// It reads every zero in A, B and C as positive, so only an underflow on the way leads to a result of -0.
MFMAFRAG_EMULATOR_INLINE reals cdna2_product(const step_products& products, int index) {
  const reals a = all(products.a.value[index]), b = load_four(products.b.value + products.b_offset[index]);
  return flushed_single(without_negative_zero(a) * without_negative_zero(b));
}
MFMAFRAG_EMULATOR_INLINE reals cdna2_step(const step_products& products, const reals& c) {
  reals dot{};
  for (int index = 0; index < products.count; index += 2) {
    const reals pair = flushed_single(cdna2_product(products, index) + cdna2_product(products, index + 1));
    dot = index == 0 ? pair : flushed_single(dot + pair);
  }
  return flushed_single(c + dot);
}

// A sum of finite terms that rounds to f32 as the exact one does. Digits of 24 bits hold it from 2^-288 up.
inline double sum_without_loss(const double* terms, int count) {
  constexpr int digit_count = 24;
  constexpr std::int64_t base = 1 << 24;
  const auto unit = [](int digit) { return power_of_two(24 * digit - 288); };
  std::int64_t digits[digit_count + 1] = {};
  for (int index = 0; index < count; ++index) {
    double rest = terms[index];
    for (int digit = digit_count - 1; rest != 0; --digit) {
      const auto part = static_cast<std::int64_t>(rest / unit(digit));
      digits[digit] += part;
      rest -= static_cast<double>(part) * unit(digit);
    }
  }
  // Takes leading digits until the rest can only break a tie, and then lets its sign do that.
  for (int digit = 0; digit < digit_count; ++digit) {
    digits[digit + 1] += digits[digit] / base;
    digits[digit] %= base;
  }
  int digit = digit_count;
  std::int64_t head = digits[digit];
  while (digit > 0 && head < 8 * base && head > -8 * base) head = head * base + digits[--digit];
  int below = digit - 1;
  while (below >= 0 && digits[below] == 0) --below;
  const int nudge = below < 0 ? 0 : digits[below] > 0 ? 1 : -1;
  return static_cast<double>(2 * head + nudge) * unit(digit) / 2;
}

// CDNA1 rounds the exact sum. A double holds that unless the terms lie far apart.
MFMAFRAG_EMULATOR_INLINE reals cdna1_step(const step_products& products, const reals& c) {
  reals sum = c, heaviest = leading_bit(c), lightest = heaviest;
  for (int index = 0; index < products.count; ++index) {
    const reals weight = products.weight(index);
    sum += products.value(index);
    heaviest = greater(heaviest, weight);
    lightest = (lightest == 0) | ((weight != 0) & (weight < lightest)) ? weight : lightest;
  }
  const real_bits doubtful =
      ((heaviest > lightest * 0x1p24) | (lightest < 0x1p-150)) & (heaviest != 0) & ~is_special(sum);
  for (int column = 0; column < real_lanes; ++column) {
    if (doubtful[column] == 0) continue;
    double terms[5] = {c[column]};
    for (int index = 0; index < products.count; ++index) terms[index + 1] = products.value(index)[column];
    sum[column] = sum_without_loss(terms, products.count + 1);
  }
  return is_special(sum) ? sum : round_to(single_precision, without_negative_zero(sum));
}

inline bool is_infinite(double x) { return (__builtin_bit_cast(std::int64_t, x) & ~sign_field) == exponent_field; }

// What a fixed-point adder gives for one column when a term is infinite or NaN, or else `finite`.
inline double special_result(const summation& rule, step_products products, int column, double c, double finite) {
  // A negative quiet NaN. RDNA marks the one that a NaN among the inputs causes.
  const auto nan = [&](std::uint64_t payload) {
    return __builtin_bit_cast(double, 0xfff8000000000000 | payload << (52 - rule.result.mantissa_bits));
  };
  const double marked = nan(gfx9 ? 0 : rule.result.bits == 32 ? 0xa3d : 0x3d);
  const double invalid = rule.bytes ? marked : nan(0);
  bool infinity[2] = {}, zero_times_infinity = false;
  for (int index = 0; index < products.count; ++index) {
    const double a = products.a.value[index], b = products.b.value[products.b_offset[index] + column];
    if (is_nan(a) || is_nan(b)) return marked;
    const bool infinite = is_infinite(a) || is_infinite(b);
    zero_times_infinity |= infinite && (a == 0 || b == 0);
    infinity[(a < 0) != (b < 0)] |= infinite || (gfx9 && __builtin_fabs(a * b) >= 0x1p128);
  }
  if (zero_times_infinity || (infinity[0] && infinity[1])) return invalid;
  if (is_nan(c)) return gfx9 ? invalid : c;
  infinity[c < 0] |= is_infinite(c);
  if (infinity[0] && infinity[1]) return invalid;
  if (!infinity[0] && !infinity[1]) return finite;
  return __builtin_bit_cast(double, exponent_field | (infinity[1] ? sign_field : 0));
}

MFMAFRAG_EMULATOR_INLINE reals measured_step(const summation& rule, const step_products& products, const reals& c) {
  if constexpr (gfx908) {
    return cdna1_step(products, c);
  } else if constexpr (gfx90a) {
    return cdna2_step(products, c);
  } else {
    reals next{};
    if constexpr (rdna3) next = rdna3_step(rule, products, c);
    if constexpr (rdna4) next = rdna4_step(rule, products, c);
    if constexpr (from_cdna3 && !gfx950) next = cdna3_step(rule, products, c);
    if (rule.ordinary) return is_special(c) ? c : next;  // An earlier step may have overflowed.
    for (int column = 0; column < real_lanes; ++column)
      next[column] = special_result(rule, products, column, c[column], next[column]);
    return next;
  }
}

MFMAFRAG_EMULATOR_INLINE reals fused_step(const summation& rule, const step_products& products, const reals& c) {
  reals sum = c;
  for (int index = 0; index < products.count; ++index) {
    for (int column = 0; column < real_lanes; ++column) {
      const double a = products.a.value[index], b = products.b.value[products.b_offset[index] + column];
      sum[column] = rule.result.bits == 64
                        ? __builtin_fma(a, b, sum[column])
                        : __builtin_fmaf(static_cast<float>(a), static_cast<float>(b), static_cast<float>(sum[column]));
    }
  }
  return sum;
}

// The result's encoding does the one rounding.
MFMAFRAG_EMULATOR_INLINE reals ideal_step(const summation& rule, const step_products& products, const reals& c) {
  reals sum = c;
  for (int index = 0; index < products.count; ++index) sum += products.value(index);
  return rule.saturate ? -greater(-greater(sum, all(INT32_MIN)), all(-INT32_MAX)) : sum;
}

// One product of m x k by k x n, all row-major. `b_offsets` has a row for each of a sparse A, or else one.
struct block_product {
  int m, n, k;
  factors a, b;
  const int* b_offsets;
  int offsets_pitch;
  double* c;
};

// The common case of `multiply_block<adder::ideal>`, in the same order of sums: a dense A, and one step.
MFMAFRAG_EMULATOR_INLINE void multiply_by_sixteen_columns(const block_product block) {
  for (std::ptrdiff_t row = 0; row < block.m; row += 2) {
    for (int column = 0; column < block.n; column += 16) {
      double *const upper = block.c + row * block.n + column, *const lower = upper + block.n;
      reals u0 = load_four(upper), u1 = load_four(upper + 4), u2 = load_four(upper + 8), u3 = load_four(upper + 12);
      reals l0 = load_four(lower), l1 = load_four(lower + 4), l2 = load_four(lower + 8), l3 = load_four(lower + 12);
      const double *a = block.a.value + row * block.k, *b = block.b.value + column;
      for (int k = 0; k < block.k; ++k, b += block.n) {
        const reals b0 = load_four(b), b1 = load_four(b + 4), b2 = load_four(b + 8), b3 = load_four(b + 12);
        const reals above = all(a[k]), below = all(a[block.k + k]);
        u0 += above * b0, u1 += above * b1, u2 += above * b2, u3 += above * b3;
        l0 += below * b0, l1 += below * b1, l2 += below * b2, l3 += below * b3;
      }
      store_four(upper, u0), store_four(upper + 4, u1), store_four(upper + 8, u2), store_four(upper + 12, u3);
      store_four(lower, l0), store_four(lower + 4, l1), store_four(lower + 8, l2), store_four(lower + 12, l3);
    }
  }
}

// Steps of one accumulator wait for one another, so the inner loops go over accumulators.
template <adder Kind>
MFMAFRAG_EMULATOR_INLINE void multiply_block(const summation rule, const block_product block) {
  for (int first = 0; first < block.k; first += rule.step) {
    double* c = block.c;
    for (std::ptrdiff_t row = 0; row < block.m; ++row) {
      const std::ptrdiff_t in_a = row * block.k + first;
      for (int column = 0; column < block.n; column += real_lanes, c += real_lanes) {
        const step_products products{{block.a.value + in_a, block.a.weight + in_a},
                                     {block.b.value + column, block.b.weight + column},
                                     block.b_offsets + row * block.offsets_pitch + first,
                                     rule.step};
        if (gfx90a && Kind == adder::measured && first == 0) store_four(c, without_negative_zero(load_four(c)));
        if constexpr (Kind == adder::measured) store_four(c, measured_step(rule, products, load_four(c)));
        if constexpr (Kind == adder::fused) store_four(c, fused_step(rule, products, load_four(c)));
        if constexpr (Kind == adder::ideal) store_four(c, ideal_step(rule, products, load_four(c)));
      }
    }
  }
}

}  // namespace mfmafrag_emulator::detail
