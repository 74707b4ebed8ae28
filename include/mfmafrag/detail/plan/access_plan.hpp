// Which memory accesses move a fragment. `choose_access`, at the end, decides; the library carries its answer out,
// and the explorer prints it. Layouts here are oriented so that a row is adjacent in memory.
#pragma once

#include "../isa/targets.hpp"
#include "relayout_plan.hpp"

namespace mfmafrag::detail {

enum class access {
  plain,        // A lane gets the bytes that it addresses.
  matrix,       // ldmatrix: the lanes share out the rows that they address.
  transposing,  // ldmatrix.trans, ds_read_tr and ds_load_tr: they share out the columns.
};

struct access_plan {
  access kind = access::plain;
  int width = 1;               // Elements in one lane's access.
  layout addresses = {};       // Each `width` slots are one access.
  layout loaded = {};          // What the registers hold after loading. A short access takes a whole register.
  bool by_descriptor = false;  // Whether rows a constant distance apart are worth a buffer descriptor.
  int traded_bytes = 4;        // If fewer than 4, neighbouring lanes then trade pieces of this size; see `word_access`.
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

/// A descriptor costs a few scalar instructions, which pays once a lane has more rows than this.
inline constexpr int most_rows_by_pointer = 2;
/// The fragments of `word_access` are small, so a kernel loads many in a row. Their pointers differ by constants and
/// can share registers, while LLVM starts all of their buffer loads at once, and spills.
inline constexpr int most_traded_rows_by_pointer = 4;
/// A wave has about a hundred scalar registers, and A and B may each want this many for their rows.
inline constexpr int most_rows_by_scalar = 32;

/// A lane whose runs are a byte or two would spend a load and a register on each. Instead, the two or four lanes whose
/// runs share a word each load that word from a different row, and transpose the words among themselves.
MFMAFRAG_CONSTEXPR access_plan word_access(const layout& map, int bytes, int widest) {
  const access_plan direct = plain_access(map, bytes, widest);
  const int run_bytes = direct.width * bytes, sharers = 4 / run_bytes;
  const digits down = direct.addresses.element.only(axis::row);
  if (sharers < 2 || down.size() % sharers != 0) return direct;
  digits word = {cols(direct.width, 1)}, lanes;
  for (int mask = 1; mask < map.lane.size(); mask *= 2) {
    const bool trades = mask < sharers;
    if (trades && !(map.lane.bit(mask) == cols(2, direct.width * mask))) return direct;
    if (trades) word.append(down.bit(mask));
    lanes.append(trades ? down.bit(mask) : map.lane.bit(mask));
  }
  const layout addresses = {followed_by({cols(4 / bytes, 1)}, without_all(map.element, word)), lanes, map.wave};
  return {access::plain, 4 / bytes, addresses, {leading_with(word, map.element), map.lane, map.wave}, false, run_bytes};
}

/// Where lanes hold duplicates of such a small fragment, each loads half of the rows and gets the rest from its
/// partner. That halves the pointers, and the registers that wait for a load.
MFMAFRAG_CONSTEXPR access_plan strided_access(const layout& map, int bytes, int widest) {
  const access_plan whole = word_access(map, bytes, widest);
  const int partners = map.lane.mask_of(axis::none);
  const digit top = map.element.bit(even_part(map.element.size()) / 2);
  const bool then_fits = whole.addresses.element.size(axis::row) == 2 * most_traded_rows_by_pointer;
  if (whole.traded_bytes == 4 || !then_fits || partners != 16 || top.along != axis::row) return whole;
  layout half = {without(map.element, top), {}, map.wave};
  for (int mask = 1; mask < map.lane.size(); mask *= 2) half.lane.append(mask == partners ? top : map.lane.bit(mask));
  return word_access(half, bytes, widest);
}

/// NVIDIA's L1 cache takes a cycle for each line that an instruction touches, and the instruction's own
/// layout uses half a sector at most of each. Moving whole sectors and shuffling costs less.
MFMAFRAG_CONSTEXPR access_plan global_access(target gpu, const layout& map, int bytes, int widest) {
  const access_plan direct = plain_access(map, bytes, widest);
  const bool half_sectors = family_of(gpu.isa).global_memory == global_addressing::sectors &&
                            direct.width * bytes * map.lane.size(axis::col) < 32;
  const bool fits =
      widest >= 8 && map.wave.size() == 1 && map.extent(axis::col) * bytes % 32 == 0 && map.extent(axis::row) % 8 == 0;
  if (!half_sectors || !fits || !map.permutes_bits()) return direct;  // Shuffles can only permute bits.
  layout sectors = {{cols(8 / bytes, 1)}, {cols(4, 8 / bytes), rows(8, 1)}};
  cover(sectors, axis::col, map.extent(axis::col));
  cover(sectors, axis::row, map.extent(axis::row));
  return plain_access(sectors, bytes, widest);
}

/// ldmatrix loads one 8x8 matrix of 16-bit values for each register, from any 8 rows. Without transposing, four lanes
/// get each row. With it, they get each column: a word is a 16-bit value, or two bytes, from each of two rows.
MFMAFRAG_CONSTEXPR access_plan ldmatrix_access(const layout& map, int bytes, access kind) {
  const int per_word = 4 / bytes;
  const digits word = kind == access::matrix ? digits{cols(per_word, 1)} : digits{cols(2 / bytes, 1), rows(2, 1)};
  const digits lines = kind == access::matrix ? digits{map.lane.list[1]} : digits{rows(2, 1), map.lane.list[0]};
  digits matrices;  // Those of one load: one, two or four, so an odd factor of a digit cannot count them.
  const digits beyond_word = without_all(map.element, word);  // Named: a loop over a temporary crashes CUDA 12.0.
  for (const digit& each : beyond_word) {
    matrices.append({smaller(even_part(each.extent), 4 / matrices.size()), each.along, each.stride});
  }
  const digits one_load = followed_by(word, matrices);
  layout addresses = {followed_by({cols(4 * per_word, 1)}, without_all(map.element, one_load)),
                      followed_by(lines, matrices), map.wave};
  addresses.lane.append(copies(4 / matrices.size()));
  return {kind, 4 * per_word, addresses, {leading_with(one_load, map.element), map.lane, map.wave}};
}

/// Whether the family has AMD's transposing loads, and the compiler their builtins.
MFMAFRAG_CONSTEXPR bool has_transposing_loads(instruction_set isa) {
  const cross_lane_load kind = family_of(isa).lds_loads;
  const bool is_other = isa != current_isa;  // The compiler answers for its own target only.
  if (kind == cross_lane_load::read_tr) return is_other || MFMAFRAG_HAS_AMD_BUILTIN(ds_read_tr16_b64_v4i16);
  return kind == cross_lane_load::load_tr && (is_other || MFMAFRAG_HAS_AMD_BUILTIN(ds_load_tr16_b128_v8i16));
}

/// AMD's transposing loads: 16 lanes address the rows of a block 16 columns wide, and each gets a column.
/// ds_read_tr numbers the pieces of a row first. ds_load_tr numbers eight rows first, or four for bytes.
MFMAFRAG_CONSTEXPR access_plan read_tr_access(target gpu, const layout& map, int bytes, int width) {
  const int first_rows = family_of(gpu.isa).lds_loads == cross_lane_load::read_tr ? 1 : 4 * bytes;
  const digits column = {rows(width, 1)};
  layout addresses = {followed_by({cols(width, 1)}, without_all(map.element, column)),
                      {rows(first_rows, 1), cols(16 / width, width), rows(width / first_rows, first_rows)},
                      map.wave};
  for (int mask = 16; mask < map.lane.size(); mask *= 2) addresses.lane.append(map.lane.bit(mask));
  return {access::transposing, width, addresses, {leading_with(column, map.element), map.lane, map.wave}};
}

/// The best load from LDS whose rows start on 16-byte boundaries.
MFMAFRAG_CONSTEXPR access_plan shared_access(target gpu, const layout& map, int bytes) {
  if (family_of(gpu.isa).lds_loads == cross_lane_load::ldmatrix && bytes <= 4) {
    if (map.lane == digits{cols(4, 4 / bytes), rows(8, 1)} || map.lane == digits{cols(4, 4 / bytes), rows(8, 2)})
      return ldmatrix_access(map, bytes, access::matrix);
    if (bytes <= 2 && map.lane == digits{rows(4, 4 / bytes), cols(8, 2 / bytes)})
      return ldmatrix_access(map, bytes, access::transposing);
  }
  const digit low_lanes = map.lane.list[0];
  const bool column_per_lane = low_lanes.along == axis::col && low_lanes.stride == 1 && low_lanes.extent >= 16;
  const int width = family_of(gpu.isa).lds_loads == cross_lane_load::read_tr && bytes == 2 ? 4 : 8;
  if (has_transposing_loads(gpu.isa) && bytes <= 2 && column_per_lane && map.run(axis::row) % width == 0) {
    return read_tr_access(gpu, map, bytes, width);
  }
  return plain_access(map, bytes, 16);
}

enum class address_space {
  global,
  lds,
  tile,  // LDS in which a row's elements are adjacent only up to each multiple of the alignment.
};

enum class access_use {
  load,
  strided_load,  // A load from rows a constant distance apart, all of which exist.
  store,
  partial,  // A load or a store in which each access is checked against bounds.
};

/// The most bytes that a lane may move at once.
MFMAFRAG_CONSTEXPR int widest_access(instruction_set isa, address_space space, int alignment) {
  const bool must_align = space == address_space::tile || family_of(isa).global_memory == global_addressing::sectors;
  return must_align ? smaller(alignment, 16) : 16;
}

/// Memory of less alignment is accessed in one way wherever it is, so nobody need find out where that is.
inline constexpr int least_alignment_for_lds_plans = 16;

/// How a target moves `map`, whose elements have `bytes` each and whose rows start on multiples of `alignment`.
MFMAFRAG_CONSTEXPR access_plan choose_access(target gpu, const layout& map, int bytes, address_space space,
                                             int alignment, access_use use) {
  const int widest = widest_access(gpu.isa, space, alignment);
  const bool is_aligned = alignment >= least_alignment_for_lds_plans;
  if (use == access_use::partial) return plain_access(map, bytes, widest);
  const bool loads = use != access_use::store;
  if (space == address_space::tile || (space == address_space::lds && is_aligned)) {
    return loads && is_aligned ? shared_access(gpu, map, bytes) : plain_access(map, bytes, widest);
  }
  const global_addressing addressing = family_of(gpu.isa).global_memory;
  access_plan plan = use == access_use::strided_load && addressing != global_addressing::sectors
                         ? strided_access(map, bytes, widest)
                     : loads || is_aligned ? global_access(gpu, map, bytes, widest)
                                           : plain_access(map, bytes, widest);
  const int rows_accessed = plan.addresses.element.size(axis::row);
  plan.by_descriptor = space == address_space::global && addressing == global_addressing::descriptors &&
                       rows_accessed > (plan.traded_bytes < 4 ? most_traded_rows_by_pointer : most_rows_by_pointer);
  return plan;
}

}  // namespace mfmafrag::detail
