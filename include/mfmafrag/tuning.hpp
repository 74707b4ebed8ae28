/// @file
/// What suits each family of GPUs: its tiles for dense and quantised products, the order of its blocks, and its rates.
/// The numbers may change with any release.
#pragma once

#include "detail/isa/targets.hpp"

namespace mfmafrag {

/// Which of a family's tiles.
enum class tile_class {
  large,       ///< For products that fill the GPU.
  medium,      ///< About a quarter of that.
  small_side,  ///< 64 x 64 or so. A quantised product takes `medium` for it.
  thin,        ///< For 16 or 32 rows.
  deep,        ///< For narrow weights, few rows and a small layer: its waves share out K. Otherwise it is `thin`.
};

/// What one compute unit of a family's largest member does in a cycle, by the data sheets. On RDNA a unit is a
/// workgroup processor, as the runtime counts them.
struct unit_rates {
  int products;      ///< Of 16-bit elements.
  int lds_bytes;     ///< Read from LDS.
  int cache_bytes;   ///< From the L2 cache.
  int memory_bytes;  ///< Its share of the memory's bandwidth.
  int units_a_port;  ///< Those that share their way to memory.
};

namespace detail {

/// A workgroup's tile, the depth of a stage, a wave's tile, and the stages. A dense product's depth counts bytes.
struct tuned_tile {
  int m, n, depth, wave_m, wave_n, stages;
};

/// Those of NVIDIA's families fit the smallest chip, since their PTX runs on every later one.
struct large_tiles {
  tuned_tile of_8_bits, of_16_bits, of_xf32, of_f32, of_f64;
};

/// In any element type.
struct lesser_tiles {
  tuned_tile medium, small_side, thin;
};

/// By what becomes of B on its way out of LDS. A wave's tile is tall and narrow where it widens B, since each code then
/// serves many rows. It holds its sums twice where scales change along K.
struct quantized_tiles {
  tuned_tile unwidened, of_bytes, of_nibbles;
};

/// A stage is halved until the tile fits its share of LDS.
struct quantized_classes {
  quantized_tiles large, medium, thin;
  tuned_tile deep;  // It fills the chip with no second kernel, and no workspace.
};

/// See tile_order.hpp.
struct block_order {
  int band_height, chiplets;
};

struct tuning {
  large_tiles large;
  lesser_tiles lesser;
  quantized_classes quantized;
  unit_rates rates;
  block_order order;
};

MFMAFRAG_CONSTEXPR tuning tuning_for(instruction_set isa) {
  constexpr tuned_tile software = {64, 64, 64, 32, 32, 2};
  // Where registers are short, more waves share a copy.
  constexpr tuned_tile tall = {256, 128, 64, 64, 64, 2}, square = {128, 128, 64, 64, 64, 2};
  constexpr tuned_tile deep_square = {128, 128, 128, 64, 64, 2};
  // Two waves a SIMD, each with 128 registers of sums. A stage is whole cache lines deep, and takes 64 KiB of LDS.
  const int stages = isa == instruction_set::cdna4 ? 2 : 1;
  const tuned_tile turns = {256, 256, 128, 128, 64, stages};
  const large_tiles of_cdna = {turns, turns, turns, turns, {256, 128, 128, 64, 64, stages}};
  // These take 96 KiB. A packed copy of bytes needs registers.
  constexpr tuned_tile wide = {128, 256, 64, 64, 64, 4};
  constexpr large_tiles of_nvidia = {{128, 128, 128, 64, 32, 3}, wide, wide, software, {128, 64, 128, 32, 32, 4}};

  const int lesser_stages = isa == instruction_set::cdna4 ? 4 : 2;
  const lesser_tiles cdna_lesser = {{128, 128, 128, 64, 32, isa == instruction_set::cdna1 ? 2 : stages},
                                    {64, 64, 128, 32, 32, lesser_stages},
                                    {16, 64, 128, 16, 16, lesser_stages}};
  constexpr lesser_tiles rdna_lesser = {{128, 64, 64, 64, 32, 2}, {64, 64, 128, 32, 32, 2}, {16, 64, 128, 16, 16, 2}};
  constexpr lesser_tiles nvidia_lesser = {
      {128, 64, 128, 64, 32, 4}, {64, 64, 128, 32, 32, 4}, {32, 64, 256, 32, 16, 4}};

  constexpr tuned_tile modest = {128, 128, 128, 64, 32, 2}, low = {64, 128, 128, 32, 32, 2};
  constexpr tuned_tile upright = {64, 128, 128, 64, 32, 2}, thin = {16, 128, 256, 16, 32, 2};
  constexpr quantized_classes usual = {
      {modest, modest, modest}, {low, upright, upright}, {thin, thin, thin}, {16, 16, 1024, 16, 16, 2}};
  constexpr quantized_classes roomy = {
      {{256, 128, 256, 64, 64, 2}, modest, {128, 256, 128, 128, 32, 2}}, usual.medium, usual.thin, usual.deep};
  constexpr quantized_classes duplicated = {usual.large, {low, low, low}, usual.thin, usual.deep};
  // A multiprocessor holds four of the last thin one. Being small, they share a layer out evenly.
  constexpr quantized_classes nvidia = {usual.large, usual.medium, {thin, thin, {16, 32, 512, 16, 32, 2}}, usual.deep};

  const int lds = 4 * family_of(isa).lds.banks;
  // clang-format off
  switch (isa) {
    case instruction_set::cdna1:
      return {{tall, tall, tall, tall, software}, cdna_lesser, usual, {512, lds, 64, 7, 1}, {8, 1}};
    case instruction_set::cdna2:
      return {of_cdna, cdna_lesser, roomy, {512, lds, 64, 9, 1}, {8, 1}};
    case instruction_set::cdna_generic:
    case instruction_set::cdna3:
      return {of_cdna, cdna_lesser, roomy, {1024, lds, 64, 8, 1}, {4, 8}};
    case instruction_set::cdna4:
      return {of_cdna, cdna_lesser, roomy, {2048, lds, 64, 13, 1}, {4, 8}};
    case instruction_set::rdna3:
      return {{tall, tall, software, software, software}, rdna_lesser, duplicated, {512, lds, 64, 8, 1}, {8, 1}};
    case instruction_set::rdna4:
    case instruction_set::rdna4m:  // Its rates are taken to be gfx12's.
      return {{square, square, software, software, software}, rdna_lesser, usual, {1024, lds, 64, 7, 1}, {8, 1}};
    case instruction_set::gfx1250:
      return {{deep_square, deep_square, software, software, software}, rdna_lesser, usual, {4096, lds, 64, 24, 1}, {8, 1}};
    case instruction_set::sm80:
      return {of_nvidia, nvidia_lesser, nvidia, {1024, lds, 64, 16, 2}, {16, 1}};
    case instruction_set::sm89:
      return {of_nvidia, nvidia_lesser, nvidia, {256, lds, 32, 4, 2}, {16, 1}};
    case instruction_set::sm90:
      return {of_nvidia, nvidia_lesser, nvidia, {2048, lds, 66, 25, 2}, {16, 1}};
    case instruction_set::portable:
    case instruction_set::unknown: break;
  }
  return {{software, software, software, software, software},
          {software, {32, 64, 64, 16, 32, 2}, {16, 64, 64, 16, 16, 2}}, usual, {64, lds, 64, 8, 1}, {8, 1}};
  // clang-format on
}

}  // namespace detail

/// For a cost model, which need only rank its choices.
///
/// @param gpu  What `device_target` gave.
MFMAFRAG_CONSTEXPR unit_rates rates_of(target gpu) { return detail::tuning_for(gpu.isa).rates; }

}  // namespace mfmafrag
