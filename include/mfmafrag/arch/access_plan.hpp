// Which memory accesses move a fragment. Layouts here are oriented so that a row is adjacent in memory.
#pragma once

#include "../detail/relayout_plan.hpp"
#include "targets.hpp"

namespace mfmafrag::detail {

enum class access {
  plain,        // A lane gets the bytes that it addresses.
  matrix,       // ldmatrix: the lanes share out the rows that they address.
  transposing,  // ldmatrix.trans, ds_read_tr and ds_load_tr: they share out the columns.
};

struct access_plan {
  access kind = access::plain;
  int width = 1;          // Elements in one lane's access.
  layout addresses = {};  // Each `width` slots are one access.
  layout loaded = {};     // What the registers hold after loading. A short access takes a whole register.
};

MFMAFRAG_CONSTEXPR digits followed_by(digits first, const digits& second) {
  for (const digit& each : second) first.append(each);
  return first;
}

/// `list` without any of the bits of `taken`.
MFMAFRAG_CONSTEXPR digits without_all(digits list, const digits& taken) {
  for (int mask = 1; mask < taken.size(); mask *= 2) list = without(list, taken.bit(mask));
  return list;
}

/// `first`, then the rest of `list`.
MFMAFRAG_CONSTEXPR digits leading_with(const digits& first, const digits& list) {
  return followed_by(first, without_all(list, first));
}

/// Each lane accesses its own elements, as widely as its runs and `widest` bytes allow.
MFMAFRAG_CONSTEXPR access_plan plain_access(const layout& map, int bytes, int widest) {
  const int width = smaller(even_part(map.run(axis::col)), larger(widest / bytes, 1));
  const digits run = {cols(width, 1)};
  const layout addresses = {leading_with(run, map.element), map.lane, map.wave};
  const digits padded = {cols(width, 1), copies(larger(4 / (width * bytes), 1))};
  return {access::plain, width, addresses, {leading_with(padded, map.element), map.lane, map.wave}};
}

/// NVIDIA's L1 cache takes a cycle for each line that an instruction touches, and the instruction's own
/// layout uses half a sector at most of each. Moving whole sectors and shuffling costs less.
MFMAFRAG_CONSTEXPR access_plan global_access(target gpu, const layout& map, int bytes, int widest) {
  const access_plan direct = plain_access(map, bytes, widest);
  const bool half_sectors = is_nvidia(gpu.isa) && direct.width * bytes * map.lane.size(axis::col) < 32;
  const bool fits =
      widest >= 8 && map.wave.size() == 1 && map.extent(axis::col) * bytes % 32 == 0 && map.extent(axis::row) % 8 == 0;
  if (!half_sectors || !fits) return direct;
  layout sectors = {{cols(8 / bytes, 1)}, {cols(4, 8 / bytes), rows(8, 1)}};
  cover(sectors, axis::col, map.extent(axis::col));
  cover(sectors, axis::row, map.extent(axis::row));
  return plain_access(sectors, bytes, widest);
}

/// ldmatrix loads one 8x8 matrix of 16-bit values for each register, from rows that 8 lanes address.
MFMAFRAG_CONSTEXPR access_plan ldmatrix_access(const layout& map, int bytes, access kind) {
  const int per_word = 4 / bytes;
  const digits word = {kind == access::matrix ? cols(per_word, 1) : rows(2, 1)};
  digits matrices;  // Those of one load: one, two or four, so an odd factor of a digit cannot count them.
  const digits beyond_word = without_all(map.element, word);  // Named: a loop over a temporary crashes CUDA 12.0.
  for (const digit& each : beyond_word) {
    matrices.append({smaller(even_part(each.extent), 4 / matrices.size()), each.along, each.stride});
  }
  const digits one_load = followed_by(word, matrices);
  layout addresses = {followed_by({cols(4 * per_word, 1)}, without_all(map.element, one_load)),
                      followed_by({rows(8, 1)}, matrices), map.wave};
  addresses.lane.append(copies(4 / matrices.size()));
  return {kind, 4 * per_word, addresses, {leading_with(one_load, map.element), map.lane, map.wave}};
}

MFMAFRAG_CONSTEXPR bool has_transposing_loads(instruction_set isa) {
  constexpr bool in_compiler = current_isa == instruction_set::cdna4
                                   ? MFMAFRAG_HAS_AMD_BUILTIN(ds_read_tr16_b64_v4i16)
                                   : MFMAFRAG_HAS_AMD_BUILTIN(ds_load_tr16_b128_v8i16);
  return (isa == instruction_set::cdna4 || isa == instruction_set::gfx1250) && (in_compiler || isa != current_isa);
}

/// AMD's transposing loads: 16 lanes address the rows of a block 16 columns wide, and each gets a column.
/// gfx950 numbers the pieces of a row first. gfx1250 numbers eight rows first, or four for bytes.
MFMAFRAG_CONSTEXPR access_plan read_tr_access(target gpu, const layout& map, int bytes, int width) {
  const int first_rows = gpu.isa == instruction_set::cdna4 ? 1 : 4 * bytes;
  const digits column = {rows(width, 1)};
  layout addresses = {followed_by({cols(width, 1)}, without_all(map.element, column)),
                      {rows(first_rows, 1), cols(16 / width, width), rows(width / first_rows, first_rows)},
                      map.wave};
  for (int mask = 16; mask < map.lane.size(); mask *= 2) addresses.lane.append(map.lane.bit(mask));
  return {access::transposing, width, addresses, {leading_with(column, map.element), map.lane, map.wave}};
}

/// The best load from LDS whose rows start on 16-byte boundaries.
MFMAFRAG_CONSTEXPR access_plan shared_access(target gpu, const layout& map, int bytes) {
  if (is_nvidia(gpu.isa) && bytes <= 4) {
    if (map.lane == digits{cols(4, 4 / bytes), rows(8, 1)}) return ldmatrix_access(map, bytes, access::matrix);
    if (bytes == 2 && map.lane == digits{rows(4, 2), cols(8, 1)}) {
      return ldmatrix_access(map, bytes, access::transposing);
    }
  }
  const digit low_lanes = map.lane.list[0];
  const bool column_per_lane = low_lanes.along == axis::col && low_lanes.stride == 1 && low_lanes.extent >= 16;
  const int width = gpu.isa == instruction_set::cdna4 && bytes == 2 ? 4 : 8;
  if (has_transposing_loads(gpu.isa) && bytes <= 2 && column_per_lane && map.run(axis::row) % width == 0) {
    return read_tr_access(gpu, map, bytes, width);
  }
  return plain_access(map, bytes, 16);
}

}  // namespace mfmafrag::detail
