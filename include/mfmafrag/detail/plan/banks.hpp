// How LDS serves a wave. It is a row of 32 or 64 banks, each 4 bytes wide, repeated over and over. The lanes of a wave
// are served in groups, called phases. A phase takes one turn if its lanes want different banks. Lanes that want
// different words of one bank take a turn each, which is a conflict.
#pragma once

#include "../isa/targets.hpp"

namespace mfmafrag::detail {

inline constexpr int chunk_bytes = 16;

enum class lds_use { read, write };

/// The bytes that LDS serves in a turn. Only reads have been measured, so writes count on no more than 32 banks.
MFMAFRAG_CONSTEXPR int bank_row_bytes(instruction_set isa, lds_use use = lds_use::read) {
  return 4 * (use == lds_use::read ? family_of(isa).lds.banks : 32);
}

/// The lanes of a phase, when each accesses `bytes`, as masks: lanes are served together if their ids differ by an XOR
/// of some of them. {1, 2, 4} is 8 neighbours, and {1, 2, 20} is lanes 0 to 3 with 20 to 23.
MFMAFRAG_CONSTEXPR array<int, 6> lanes_in_phase(instruction_set isa, int bytes, lds_use use = lds_use::read) {
  const array<int, 4> widest = family_of(isa).lds.served_together;
  if (bytes == chunk_bytes && use == lds_use::read) return {{widest[0], widest[1], widest[2], widest[3]}};
  array<int, 6> masks = {};  // All else serves as many neighbours as fill the banks.
  const int row = bank_row_bytes(isa, use);
  for (int i = 0; larger(bytes, 4) << i < row; ++i) masks[i] = 1 << i;
  return masks;
}

/// Each lane's address in one access.
using lane_offsets = array<int, 64>;

struct bank_turns {
  int worst = 1;  // Of one phase: the conflict's degree.
  int extra = 0;  // What conflicts add, over all phases.
};

/// The turns that a wave's access takes. Each offset is a multiple of `bytes`, so a lane's first word speaks for all.
MFMAFRAG_CONSTEXPR bank_turns count_turns(target gpu, const lane_offsets& offsets, int bytes,
                                          lds_use use = lds_use::read) {
  const array<int, 6> masks = lanes_in_phase(gpu.isa, bytes, use);
  const int banks = bank_row_bytes(gpu.isa, use) / 4;
  int phase[64] = {}, size = 1;  // That of lane 0.
  for (const int mask : masks.items) {
    if (mask == 0 || mask >= gpu.wave_size) continue;
    for (int i = 0; i < size; ++i) phase[size + i] = phase[i] ^ mask;
    size *= 2;
  }

  bank_turns result;
  bool was_served[64] = {};
  for (int first = 0; first < gpu.wave_size; ++first) {
    if (was_served[first]) continue;
    int wanted[64] = {}, words_in_bank[64] = {}, turns = 1;
    for (int i = 0; i < size; ++i) {
      was_served[first ^ phase[i]] = true;
      wanted[i] = offsets[first ^ phase[i]] / 4;
      int& count = words_in_bank[wanted[i] % banks];
      int same = count == 0 ? i : 0;
      while (wanted[same] != wanted[i]) ++same;
      if (same == i) turns = larger(turns, ++count);
    }
    result = {larger(result.worst, turns), result.extra + turns - 1};
  }
  return result;
}

}  // namespace mfmafrag::detail
