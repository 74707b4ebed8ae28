// Loads that transpose. Every lane reads one vector at its own address, and receives one element from each
// of as many vectors.
#pragma once

#include "accesses.hpp"
#include "wave.hpp"

namespace mfmafrag_emulator::detail {

struct transposing_load {
  const char* address;
  void* result;
  int element_bytes;
  int elements;  // In a vector.
};

// The lane whose vector fills `slot` of `lane`. The element taken from it is lane % elements.
constexpr int transposed_source(int lane, int slot, int element_bytes, int elements) {
  const int row = lane & ~15;
  const int part = lane % 16 / elements;
  // On gfx950, 16 lanes read a matrix of 16 columns in row-major order, and each receives a column.
  if (gfx9) return row + slot * (16 / elements) + part;
  // On gfx12, eight lanes transpose 8 x 8 elements. For bytes, two such groups alternate every four lanes.
  return element_bytes == 2 ? row + 8 * part + slot : row + slot / 4 * 8 + 4 * part + slot % 4;
}

inline void execute_transposing_load(lane_mask /*whole wave*/) {
  for (int lane = 0; lane < wave_size; ++lane) {
    const auto& load = request_of<transposing_load>(lane);
    if (gfx9 && reinterpret_cast<std::uintptr_t>(load.address) % 8 != 0) {
      stop(lane, "the transposing load at %s:%d needs an address that is a multiple of 8", lane_at(lane).site.file,
           lane_at(lane).site.line);
    }
    const std::ptrdiff_t bytes = load.element_bytes;
    for (int slot = 0; slot < load.elements; ++slot) {
      const char* source =
          request_of<transposing_load>(transposed_source(lane, slot, load.element_bytes, load.elements)).address;
      std::memcpy(static_cast<char*>(load.result) + slot * bytes, source + lane % load.elements * bytes,
                  static_cast<std::size_t>(bytes));
    }
  }
}

template <class Result>
Result load_transposed(const char* address, int element_bytes, call_site site) {
  static constexpr operation transpose{"a transposing load", needs::whole_wave, execute_transposing_load};
  note_access(address, sizeof(Result), touch::read);
  Result result;
  transposing_load load{address, &result, element_bytes, static_cast<int>(sizeof(Result)) / element_bytes};
  meet(transpose, &load, site);
  return result;
}

namespace global {

#define MFMAFRAG_EMULATOR_LOAD(name, exists, element_bytes, type, length)                             \
  template <class Pointer>                                                                            \
  vector<type, length> __builtin_amdgcn_##name(Pointer address, call_site site = call_site::here()) { \
    MFMAFRAG_EMULATOR_REQUIRE(exists, Pointer, #name);                                                \
    return load_transposed<vector<type, length>>(flat_address(address), element_bytes, site);         \
  }
#define MFMAFRAG_EMULATOR_LOADS_16(name, exists, length)                         \
  MFMAFRAG_EMULATOR_LOAD(name##_v##length##i16, exists, 2, short, length)        \
  MFMAFRAG_EMULATOR_LOAD(name##_v##length##f16, exists, 2, storage_half, length) \
  MFMAFRAG_EMULATOR_LOAD(name##_v##length##bf16, exists, 2, storage_bfloat16, length)

MFMAFRAG_EMULATOR_LOADS_16(ds_read_tr16_b64, gfx950, 4)
MFMAFRAG_EMULATOR_LOAD(ds_read_tr8_b64_v2i32, gfx950, 1, int, 2)
MFMAFRAG_EMULATOR_LOADS_16(global_load_tr_b128, (gfx12 || gfx1250) && wave_size == 32, 8)
MFMAFRAG_EMULATOR_LOAD(global_load_tr_b64_v2i32, (gfx12 || gfx1250) && wave_size == 32, 1, int, 2)
MFMAFRAG_EMULATOR_LOADS_16(global_load_tr16_b128, gfx1250, 8)
MFMAFRAG_EMULATOR_LOAD(global_load_tr8_b64_v2i32, gfx1250, 1, int, 2)
MFMAFRAG_EMULATOR_LOADS_16(ds_load_tr16_b128, gfx1250, 8)
MFMAFRAG_EMULATOR_LOAD(ds_load_tr8_b64_v2i32, gfx1250, 1, int, 2)
#undef MFMAFRAG_EMULATOR_LOADS_16
#undef MFMAFRAG_EMULATOR_LOAD

}  // namespace global
}  // namespace mfmafrag_emulator::detail
